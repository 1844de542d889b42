#include "base/limits.h"
#include "readers/dat/layout.h"

static guint64 count_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? g_ascii_strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The top buffer's statistics come first; a line "Buffer: NAME" starts each instance's. */
static void read_stats(WlDatFile *layout, char *text)
{
    text = g_strstrip(text);
    if (g_str_has_prefix(text, "Buffer: ")) {
        char *name = text + strlen("Buffer: ");
        *strchrnul(name, '\n') = '\0';
        layout->stats_buffer = g_string_chunk_insert_const(layout->strings, name);
    } else if (g_str_has_prefix(text, "CPU: ") && layout->stats->len < WL_MAX_STREAMS) {
        WlDatStats stats = {
            .buffer = layout->stats_buffer,
            .cpu = count_after(text, "CPU: "),
            .events = count_after(text, "\nentries: ") + count_after(text, "\nread events: "),
            .overwritten = count_after(text, "\noverrun: "),
            .dropped =
                count_after(text, "\ndropped events: ") + count_after(text, "\ncommit overrun: "),
        };
        g_array_append_val(layout->stats, stats);
    }
}

/* "local [mono] boot". Version 6 leaves this empty, and puts the text after its CPU table. */
static void read_clock(WlDatFile *layout, char *text)
{
    char *name = strchr(text, '[');
    name = name ? name + 1 : text;
    name[strcspn(name, "]\n")] = '\0';
    if (!layout->clock_name || !*layout->clock_name)
        layout->clock_name = g_string_chunk_insert_const(layout->strings, name);
}

static void keep_thread_option(WlDatFile *layout, guint id, WlScanner payload)
{
    layout->thread_options_size += payload.left + sizeof(WlDatThreadOption);
    if (layout->thread_options_size > WL_MAX_BLOCK_SIZE) {
        layout->index_damaged = TRUE;
        return;
    }
    WlDatThreadOption option = {
        id,
        g_string_chunk_insert_len(layout->strings, (const char *)payload.at, (gssize)payload.left),
        payload.left};
    g_array_append_val(layout->thread_options, option);
}

/* "BUFFER:" and then the kernel's file, which has no addresses if the buffer is in use again. */
static void read_last_boot_info(WlDatFile *layout, WlScanner payload)
{
    if (layout->last_boot_info ||
        !g_strstr_len((const char *)payload.at, (gssize)payload.left, "\t[kernel]"))
        return;
    char *text =
        g_string_chunk_insert_len(layout->strings, (const char *)payload.at, (gssize)payload.left);
    layout->last_boot_buffer = strsep(&text, ":");
    layout->last_boot_info = text;
}

void wl_dat_read_option(WlDatFile *layout, guint id, WlScanner payload)
{
    if (payload.overrun)
        return;
    g_autofree char *text = g_strndup((const char *)payload.at, MIN(payload.left, 4096));
    switch (id) {
    case WL_DAT_OPTION_DATE:
        layout->clock.offset += (guint64)g_ascii_strtoll(text, NULL, 0) * 1000;
        break;
    case WL_DAT_OPTION_OFFSET:
        layout->clock.offset += (guint64)g_ascii_strtoll(text, NULL, 0);
        break;
    case WL_DAT_OPTION_CPU_STATS:
        read_stats(layout, text);
        break;
    case WL_DAT_OPTION_TRACE_CLOCK:
        read_clock(layout, text);
        break;
    case WL_DAT_OPTION_UNAME:
        layout->kernel = g_string_chunk_insert_const(layout->strings, g_strstrip(text));
        break;
    case WL_DAT_OPTION_CPU_COUNT:
        /* gpuvis's trace-cmd used this id for a list of process ids. */
        if (payload.left == 4 && wl_load32(payload.at, layout->swap) <= WL_MAX_CPUS)
            layout->n_cpus = MAX(layout->n_cpus, wl_load32(payload.at, layout->swap));
        break;
    case WL_DAT_OPTION_TIME_SHIFT:
        layout->index_damaged |= !wl_dat_clock_read_shift(&layout->clock, payload);
        break;
    case WL_DAT_OPTION_TSC2NSEC:
        layout->index_damaged |= !wl_dat_clock_read_scale(&layout->clock, payload);
        break;
    case WL_DAT_OPTION_TRACE_ID:
    case WL_DAT_OPTION_GUEST:
    case WL_DAT_OPTION_TGIDS:
        keep_thread_option(layout, id, payload);
        break;
    case WL_DAT_OPTION_LAST_BOOT_INFO:
        read_last_boot_info(layout, payload);
        break;
    case WL_DAT_OPTION_SETTINGS:
        if (!layout->settings)
            layout->settings = g_string_chunk_insert_len(layout->strings, (const char *)payload.at,
                                                         (gssize)payload.left);
        break;
    default:
        break;
    }
}

/* Lines of "THREAD PROCESS". */
static gboolean read_process_ids(WlTrace *trace, const char *text)
{
    while (*text) {
        char *middle, *end;
        gint64 thread = g_ascii_strtoll(text, &middle, 10);
        gint64 process = g_ascii_strtoll(middle, &end, 10);
        if (*middle != ' ' || *end != '\n')
            return FALSE;
        wl_trace_note_process(trace, thread, process);
        text = end + 1;
    }
    return TRUE;
}

/* The guest's name, its trace's id and a count; then pairs of a vCPU and its thread on the host. */
static gboolean read_guest(WlTrace *trace, WlScanner option)
{
    wl_scan_string(&option);
    guint64 guest = wl_scan_number(&option, 8);
    for (guint64 left = wl_scan_number(&option, 4); left > 0 && !option.overrun; left--) {
        guint64 number = wl_scan_number(&option, 4), pid = wl_scan_number(&option, 4);
        /* The thread is -1 for a vCPU that the recorder did not find. */
        if (number < WL_MAX_CPUS && pid > 0 && pid <= WL_MAX_PID)
            g_hash_table_insert(
                trace->vcpu_threads, GINT_TO_POINTER(pid),
                g_memdup2(&(WlVcpuThread){guest, (int)number}, sizeof(WlVcpuThread)));
    }
    return !option.overrun;
}

gboolean wl_dat_describe_threads(const WlDatFile *layout, WlTrace *trace)
{
    gboolean is_sound = TRUE, has_own_threads = wl_dat_boots(layout) != WL_DAT_EARLIER_BOOT;
    for (guint i = 0; i < layout->thread_options->len; i++) {
        WlDatThreadOption option = g_array_index(layout->thread_options, WlDatThreadOption, i);
        WlScanner payload = {(const guint8 *)option.payload, option.size, layout->swap, FALSE};
        if (option.id == WL_DAT_OPTION_TRACE_ID)
            trace->recording_id = wl_scan_number(&payload, 8);
        else if (option.id == WL_DAT_OPTION_GUEST)
            is_sound &= read_guest(trace, payload);
        else if (has_own_threads)
            is_sound &= read_process_ids(trace, option.payload);
    }
    return is_sound;
}
