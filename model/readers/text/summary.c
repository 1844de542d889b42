/* What is said of a text once it has been read: its warnings, and what kind of trace it is. */
#include <glib/gi18n-lib.h>

#include "base/limits.h"
#include "base/text.h"
#include "readers/perf/names.h"
#include "readers/text/reading.h"

void wl_text_warn(const WlTextReading *reading)
{
    const WlRejects *rejects = &reading->rejects;
    WlBuilder *builder = reading->builder;
    if (rejects->count > 0) {
        g_autofree char *first = wl_printable(rejects->first);
        wl_builder_warn(
            builder,
            g_dngettext(GETTEXT_PACKAGE, "%s line could not be read. It is line %s: “%s”.",
                        "%s lines could not be read. The first is line %s: “%s”.", rejects->count),
            wl_format_count(rejects->count).text, wl_format_count(rejects->first_number).text,
            first);
    }
    if (rejects->too_long > 0)
        wl_builder_warn(builder, _("A line may be at most %u bytes long. Longer lines: %s."),
                        WL_MAX_LINE_SIZE - 1, wl_format_count(rejects->too_long).text);
    if (reading->n_too_deep > 0)
        wl_builder_warn(builder,
                        _("Calls nested deeper than %d are shown at that depth. Events: %s."),
                        WL_MAX_NESTING, wl_format_count(reading->n_too_deep).text);
    if (reading->promised > reading->n_events + rejects->count)
        wl_builder_warn(builder,
                        _("The header counts %s events, but the text holds %s, so it was cut off "
                          "or filtered."),
                        wl_format_count(reading->promised).text,
                        wl_format_count(reading->n_events).text);
    else if (wl_lines_end_abruptly(&reading->lines) && !rejects->ends_in_prompt)
        wl_builder_warn(builder, _("The text ends in the middle of a line, so it may be cut off."));
    if (reading->n_console_drops > 0)
        wl_builder_warn(builder, _("The console dropped some lines of the trace."));
    if (reading->n_without_time > 0)
        wl_builder_warn(builder, _("The lines have no times, so only their order and the calls’ "
                                   "own durations are known. The funcgraph-abstime option adds "
                                   "times."));
    wl_warn_of_missing_cpus(builder, reading->n_without_cpu);
    wl_perf_switches_finish(&reading->switches, builder);
}

static char *take_worst_case(const WlTextReading *reading, WlTrace *trace)
{
    if (!reading->worst_case || !reading->worst_task || g_str_equal(reading->worst_case, "0"))
        return NULL;
    guint64 microseconds = g_ascii_strtoull(reading->worst_case, NULL, 10);
    const char *dash = strrchr(reading->worst_task, '-');
    if (dash && microseconds < (guint64)(WL_TIME_MAX / WL_SECOND)) {
        trace->worst_case = (WlTime)microseconds * WL_MICROSECOND;
        trace->worst_case_pid = (int)MIN(g_ascii_strtoull(dash + 1, NULL, 10), G_MAXINT);
        /* The lines have only the first eight letters of its name. */
        wl_builder_name_task(reading->builder, trace->worst_case_pid, reading->worst_task,
                             dash - reading->worst_task);
    }
    return g_strdup_printf(_("worst case %s µs for %s"), reading->worst_case, reading->worst_task);
}

void wl_text_describe(const WlTextReading *reading, WlTrace *trace)
{
    g_autofree char *container = trace->format_detail;
    g_autofree char *worst = take_worst_case(reading, trace);
    const char *parts[] = {container,
                           reading->lines.page       ? "systrace"
                           : reading->is_log         ? "kernel log"
                           : reading->from_trace_cmd ? "trace-cmd report"
                                                     : NULL,
                           g_strcmp0(reading->tracer, "nop") != 0 ? reading->tracer : NULL, worst};
    GString *detail = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_string_append(g_string_append(detail, detail->len ? ", " : ""), parts[i]);
    trace->format_detail = g_string_free(detail, detail->len == 0);
}
