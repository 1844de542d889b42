#include "base/limits.h"
#include "readers/dat/layout.h"

static guint64 count_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? g_ascii_strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The top buffer's statistics come first; a line "Buffer: NAME" starts each instance's. */
static void read_stats(WlDatLayout *layout, char *text)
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
static void read_clock(WlDatLayout *layout, char *text)
{
    char *name = strchr(text, '[');
    name = name ? name + 1 : text;
    name[strcspn(name, "]\n")] = '\0';
    if (!layout->clock_name || !*layout->clock_name)
        layout->clock_name = g_string_chunk_insert_const(layout->strings, name);
}

void wl_dat_read_option(WlDatLayout *layout, guint id, WlScanner payload)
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
    case WL_DAT_OPTION_CLOCK:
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
    default:
        break;
    }
}
