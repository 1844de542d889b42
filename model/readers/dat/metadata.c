#include "readers/dat/metadata.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "readers/dat/blk.h"

static char *fetch_kallsyms(gpointer layout)
{
    return wl_dat_load_kallsyms(layout);
}

/* A 32-bit recorder can run on a 64-bit kernel, so only the page header knows the word size. */
static guint read_long_size(const WlDatFile *layout)
{
    g_autofree char *header =
        wl_dat_load_text(layout, WL_DAT_PART_HEADERS, sizeof "header_page" + 8);
    guint size = header ? wl_ftrace_field_attribute(header, "commit", "size:") : 0;
    return size == 4 || size == 8 ? size : layout->long_size;
}

static void read_formats(WlDatSource *source, WlBuilder *builder, WlDatPartId part)
{
    const WlDatFile *layout = &source->layout;
    if (!layout->parts[part].offset)
        return;
    gsize size = 0;
    g_autofree guint8 *bytes = wl_dat_load(layout, layout->parts[part], &size);
    WlScanner scanner = {bytes, size, layout->swap, !bytes};
    if (part == WL_DAT_PART_FTRACE_FORMATS)
        wl_ftrace_add_system(source->ftrace, builder, "ftrace", &scanner);
    else
        wl_ftrace_add_systems(source->ftrace, builder, &scanner);
    source->ftrace->n_damaged += scanner.overrun;
}

/* Lines of "PID NAME". */
static gboolean read_task_names(const WlDatFile *layout, WlBuilder *builder)
{
    g_autofree char *text = wl_dat_load_text(layout, WL_DAT_PART_CMDLINES, 8);
    for (char *rest = text; rest;) {
        char *name;
        guint64 pid = g_ascii_strtoull(strsep(&rest, "\n"), &name, 10);
        if (*name == ' ' && pid <= G_MAXINT)
            wl_builder_name_task(builder, (int)pid, name + 1, strlen(name + 1));
    }
    return text || !layout->parts[WL_DAT_PART_CMDLINES].offset;
}

static void describe_trace(const WlDatFile *layout, WlTrace *trace)
{
    static const char *const counting_clocks[] = {"counter", "uptime", "x86-tsc", "ppc-tb", NULL};
    trace->format = g_strdup("trace.dat");
    trace->format_detail =
        g_strdup_printf("version %u, %s", layout->version,
                        layout->codec == WL_CODEC_NONE ? "plain" : wl_codec_name(layout->codec));
    trace->n_cpus = layout->n_cpus;
    if (layout->kernel)
        trace->kernel = wl_printable(layout->kernel);
    if (layout->clock_name && *layout->clock_name) {
        trace->clock = wl_printable(layout->clock_name);
        trace->timeless =
            g_strv_contains(counting_clocks, trace->clock) && !layout->clock.multiplier;
    }
}

void wl_dat_read_metadata(WlDatSource *source, WlBuilder *builder)
{
    WlDatFile *layout = &source->layout;
    describe_trace(layout, builder->trace);
    if (!wl_dat_describe_threads(layout, builder->trace))
        wl_builder_warn(builder, _("The file’s list of processes or guests is damaged."));
    if (layout->settings && !(builder->trace->settings = wl_settings_parse(layout->settings)))
        wl_builder_warn(builder, _("What the file says of how it was recorded is damaged, or needs "
                                   "a newer Wakeline."));
    gint64 lost_stacks = wl_settings_number(
        wl_settings_get(builder->trace->settings, WL_ABOUT_RECORDING, "", "lost_stacks"), 0);
    if (lost_stacks > 0)
        wl_builder_warn(builder, _("User stacks were lost while recording. Stacks: %s."),
                        wl_format_count(lost_stacks).text);
    for (guint i = 0; i < wl_settings_count(builder->trace->settings, WL_ABOUT_TASK); i++) {
        const WlSettings *settings = builder->trace->settings;
        const char *const *pairs, *task = wl_settings_nth(settings, WL_ABOUT_TASK, i, &pairs);
        wl_trace_note_process(
            builder->trace, wl_settings_number(task, -1),
            wl_settings_number(wl_settings_get(settings, WL_ABOUT_TASK, task, "process"), -1));
    }
    source->symbols = builder->trace->symbols = wl_symbols_new(fetch_kallsyms, layout);
    source->unknown_type = wl_builder_add_type(builder, wl_event_type_new("", "unknown"));
    source->ftrace = wl_ftrace_new(layout->big_endian, read_long_size(layout));
    read_formats(source, builder, WL_DAT_PART_FTRACE_FORMATS);
    read_formats(source, builder, WL_DAT_PART_EVENT_FORMATS);
    wl_blk_add_format(source->ftrace, builder);
    if (source->ftrace->n_damaged > 0)
        wl_builder_warn(builder, _("Some of the file’s event formats are damaged."));

    source->ftrace->printk_formats = wl_dat_load_printk_formats(layout);
    if (!source->ftrace->printk_formats && layout->parts[WL_DAT_PART_PRINTK].offset)
        wl_builder_warn(builder, _("The file’s trace_printk formats are damaged, so such messages "
                                   "have no text."));
    WlDatBoots boots = wl_dat_boots(layout);
    if (boots == WL_DAT_BOTH_BOOTS) {
        g_autofree char *buffer = wl_printable(layout->last_boot_buffer);
        wl_builder_warn(
            builder,
            _("The buffer “%s” is from an earlier boot than the others, so its times, tasks "
              "and function names are wrong here. Extract it by itself."),
            buffer);
    }
    /* The saved names are those of whoever has the same pids after the reboot. */
    if (boots != WL_DAT_EARLIER_BOOT && !read_task_names(layout, builder))
        wl_builder_warn(builder, _("The file’s list of task names is damaged, so some tasks may "
                                   "have no name."));
}
