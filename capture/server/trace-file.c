#include "server/trace-file.h"

#include "common/channel.h"

#include <string.h>
#include <sys/utsname.h>

#define COUNT_LABEL "# entries-in-buffer/entries-written: "

static WlTraceFile *new_file(const WlRequest *request, const char *tracefs, WlFormats *formats)
{
    WlTraceFile *file = g_new(WlTraceFile, 1);
    *file = (WlTraceFile){.request = request,
                          .tracefs = g_strdup(tracefs),
                          .clock = wl_kernel_read_choice(formats->dir, "trace_clock"),
                          .n_cpus = wl_kernel_count_cpus(formats->dir),
                          .formats = formats,
                          .settings = wl_settings_new()};
    const WlDatLayout layout = {G_BYTE_ORDER == G_BIG_ENDIAN, file->formats->long_size,
                                file->formats->page_size};
    file->writer = wl_dat_writer_new(&layout, request->scratch);
    wl_usage_init(&file->usage);
    return file;
}

WlTraceFile *wl_trace_file_new(const WlRequest *request, const char *tracefs,
                               const char *buffer_dir, const GPtrArray *events)
{
    WlTraceFile *file = new_file(request, tracefs, wl_formats_new(buffer_dir, events));
    file->symbols = g_new0(WlKernelSymbols, 1);
    return file;
}

WlTraceFile *wl_trace_file_new_sibling(const WlTraceFile *first, const WlRequest *request)
{
    WlTraceFile *file = new_file(request, first->tracefs, first->formats);
    file->symbols = first->symbols;
    file->is_sibling = TRUE;
    return file;
}

void wl_trace_file_free(WlTraceFile *file)
{
    wl_usage_clear(&file->usage);
    wl_dat_writer_free(file->writer);
    wl_settings_free(file->settings);
    if (!file->is_sibling) {
        wl_formats_free(file->formats);
        wl_kernel_symbols_clear(file->symbols);
        g_free(file->symbols);
    }
    g_free(file->clock);
    g_free(file->tracefs);
    g_free(file);
}

/* Whatever its name in the kernel, it is the file's top-level buffer, which every viewer shows. */
WlDatBuffer *wl_trace_file_add_pages(WlTraceFile *file)
{
    return wl_dat_writer_add_buffer(file->writer, "", file->clock, file->formats->page_size,
                                    file->n_cpus);
}

/* The kernel prints the name of whoever has that thread id now. */
static void forget_name(char *line, gsize size)
{
    static const char unknown[16] = "           <...>";
    if (size > sizeof unknown + 2 && line[sizeof unknown] == '-' && line[sizeof unknown + 1] != '0')
        memcpy(line, unknown, sizeof unknown);
}

gboolean wl_trace_file_add_text(WlTraceFile *file, guint64 max_events, GError **error)
{
    g_autofree char *path = g_build_filename(file->formats->dir, "trace", NULL);
    FILE *text = fopen(path, "re");
    if (!text)
        return wl_fail_errno(error, _("cannot read %s"), path);
    WlDatBuffer *buffer =
        wl_dat_writer_add_text_buffer(file->writer, "", file->clock, file->n_cpus);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, text)) > 0;) {
        /* Readers check the text against its header's count, so stop after that many events. */
        if (max_events != G_MAXUINT64 && g_str_has_prefix(line, COUNT_LABEL))
            max_events = g_ascii_strtoull(line + strlen(COUNT_LABEL), NULL, 10);
        gboolean is_event = !strchr("#\n", *line) && !g_str_has_prefix(line, " =>");
        if (is_event && file->usage.n_events == max_events)
            break;
        file->usage.n_events += is_event;
        if (is_event && file->formats->last_boot)
            forget_name(line, size);
        /* If the scratch file is full the text stays in memory, and saving shows whether it fits.
         */
        wl_dat_buffer_append(buffer, 0, line, size, NULL);
    }
    fclose(text);
    return TRUE;
}

static void add_text_option(WlTraceFile *file, guint16 id, const char *text)
{
    wl_dat_writer_add_option(file->writer, id, text, strlen(text) + 1);
}

/* Events that left our own ring count as overrun, like those that leave the kernel's. */
static void add_cpu_stats(WlTraceFile *file, guint cpu, guint64 n_evicted)
{
    g_autofree char *name = g_strdup_printf("per_cpu/cpu%u/stats", cpu);
    g_auto(GStrv) lines = wl_kernel_read_lines(file->formats->dir, name);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "CPU: %u\n", cpu);
    for (GStrv line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "overrun:"))
            g_string_append_printf(text, "overrun: %" G_GUINT64_FORMAT "\n",
                                   g_ascii_strtoull(*line + strlen("overrun:"), NULL, 10) +
                                       n_evicted);
        else
            g_string_append_printf(text, "%s\n", *line);
    }
    add_text_option(file, WL_DAT_OPTION_CPU_STATS, text->str);
}

/* The kernel's figures are of the whole recording. */
static void add_stats_of_part(WlTraceFile *file, guint cpu, const WlReader *part)
{
    g_autofree char *text =
        g_strdup_printf("CPU: %u\noverrun: %ju\ndropped events: %ju\n", cpu,
                        wl_reader_count_evicted(part, cpu), wl_reader_count_dropped(part, cpu));
    add_text_option(file, WL_DAT_OPTION_CPU_STATS, text);
}

static void add_options(WlTraceFile *file, const WlReader *reader)
{
    for (guint cpu = 0; cpu < file->n_cpus; cpu++)
        if (file->is_sibling)
            add_stats_of_part(file, cpu, reader);
        else
            add_cpu_stats(file, cpu, reader ? wl_reader_count_evicted(reader, cpu) : 0);

    g_autofree char *clocks = wl_kernel_read(file->formats->dir, "trace_clock");
    add_text_option(file, WL_DAT_OPTION_TRACE_CLOCK, clocks);

    struct utsname system;
    uname(&system);
    g_autofree char *description =
        g_strjoin(" ", system.sysname, system.nodename, system.release, system.machine, NULL);
    add_text_option(file, WL_DAT_OPTION_UNAME, description);
    add_text_option(file, WL_DAT_OPTION_VERSION, "wakeline " WL_VERSION);
    g_autofree char *settings = wl_settings_to_text(file->settings);
    add_text_option(file, WL_DAT_OPTION_SETTINGS, settings);
}

gboolean wl_trace_file_write(WlTraceFile *file, const WlReader *reader, GError **error)
{
    const WlRequest *request = file->request;
    const WlLastBoot *last_boot = file->formats->last_boot;
    g_autofree char *strings =
        wl_last_boot_move(last_boot, wl_kernel_read(file->tracefs, "printk_formats"));
    wl_dat_writer_set_blob(file->writer, WL_DAT_PRINTK_FORMATS, strings, strlen(strings));
    wl_formats_save(file->formats, file->writer);
    if (last_boot)
        wl_usage_save_switched_tasks(&file->usage, file->writer);
    else
        wl_usage_save_tasks(&file->usage, file->tracefs, request->setup->tgids, file->writer);
    wl_kernel_symbols_save(file->symbols, &file->usage, last_boot, file->writer, &request->report);
    add_options(file, reader);
    if (!wl_dat_writer_finish(file->writer, request->output, error)) {
        g_prefix_error(error, _("cannot write %s: "), request->setup->output);
        return FALSE;
    }
    return TRUE;
}

gboolean wl_trace_file_save(WlTraceFile *file, const WlReader *reader, GError **error)
{
    if (!wl_trace_file_write(file, reader, error))
        return FALSE;
    wl_channel_send(file->request->channel, WL_MESSAGE_SAVED, "", -1);
    return TRUE;
}
