#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "json.h"
#include "latency/gate.h"
#include "table.h"

/* Below this, the difference between the halves of a trace is noise. */
#define NOTABLE_DRIFT (20 * WL_MICROSECOND)

static void print_json(const WlRequest *request, const GArray *rows)
{
    g_autoptr(WlJson) json = wl_json_new();
    wl_json_text(json, "kind", wl_latency_kind_name(request->kind));
    wl_json_begin_array(json, "tasks");
    for (guint i = 0; i < rows->len; i++) {
        const WlLatencyRow *row = &g_array_index(rows, WlLatencyRow, i);
        const WlTask *task = wl_trace_task(request->trace, row->task);
        wl_json_begin_object(json, NULL);
        wl_json_task_members(json, task);
        wl_json_text(json, "priority", wl_format_priority(task->priority).text);
        wl_json_number(json, "count", (gint64)row->waits.count);
        wl_json_number(json, "uncertain", (gint64)row->uncertain);
        wl_json_number(json, "mean_ns", row->waits.mean);
        wl_json_number(json, "p50_ns", row->waits.p50);
        wl_json_number(json, "p99_ns", row->waits.p99);
        wl_json_number(json, "p999_ns", row->waits.p999);
        wl_json_number(json, "max_ns", row->waits.max);
        wl_json_number(json, "max_at_ns", row->waits.max_at);
        wl_json_number(json, "open", (gint64)row->open);
        wl_json_number(json, "at_least_ns", row->at_least.value);
        wl_json_number(json, "at_least_at_ns", row->at_least.time);
        wl_json_end(json);
    }
    wl_json_end(json);
    wl_json_print(json);
}

static WlLabel figure(const WlDistribution *waits, WlTime value)
{
    return waits->count ? wl_format_duration_digits(value, 4) : (WlLabel){"–"};
}

static void print_table(const WlRequest *request, const GArray *rows)
{
    printf("%s\n\n", wl_latency_kind_label(request->kind));
    if (rows->len == 0) {
        puts(_("No waits of this kind."));
        return;
    }
    gboolean any_uncertain = FALSE, any_lower_bound = FALSE;
    for (guint i = 0; i < rows->len; i++) {
        any_uncertain |= g_array_index(rows, WlLatencyRow, i).uncertain > 0;
        any_lower_bound |= wl_latency_row_is_lower_bound(&g_array_index(rows, WlLatencyRow, i));
    }

    g_autoptr(WlTable) table = wl_table_new("lrlrrrrrrr");
    wl_table_add_row(table, _("Task"), _("PID"), _("Priority"),
                     request->kind == WL_LATENCY_CYCLE ? _("Cycles") : _("Waits"), _("Mean"),
                     _("Median"), _("p99"), _("Worst"), _("Worst at (s)"),
                     any_uncertain ? _("Uncertain") : "");
    for (guint i = 0; i < rows->len; i++) {
        const WlLatencyRow *row = &g_array_index(rows, WlLatencyRow, i);
        const WlDistribution *waits = &row->waits;
        const WlTask *task = wl_trace_task(request->trace, row->task);
        g_autofree char *pid = g_strdup_printf("%d", task->pid);
        wl_table_add_row(table, task->name, pid, wl_format_priority(task->priority).text,
                         wl_format_count(waits->count).text, figure(waits, waits->mean).text,
                         figure(waits, waits->p50).text, figure(waits, waits->p99).text,
                         wl_latency_row_worst_label(row, 4).text,
                         waits->count || row->at_least.value
                             ? wl_format_seconds(wl_latency_row_worst_at(row), 9).text
                             : "–",
                         any_uncertain ? wl_format_count(row->uncertain).text : "");
    }
    wl_table_print(table);
    if (any_lower_bound)
        printf("\n%s\n", _("≥: the trace shows only this much of the wait."));
}

static WlExit report_over(const WlTrace *trace, const WlWait *wait, WlTime limit)
{
    g_autofree char *title = wl_task_title(wl_trace_task(trace, wait->task));
    wl_command_fail(wl_wait_is_measured(wait) ? _("%s waited %s at %s s, over the limit of %s")
                    : wait->uncertain ? _("%s waited at least %s at %s s, over the limit of %s; "
                                          "events are missing for the rest of the wait")
                                      : _("%s waited at least %s at %s s, over the limit of %s, "
                                          "and was still waiting at the end"),
                    title, wl_format_duration_exact(wait->certain_end - wait->start).text,
                    wl_format_seconds(wait->start, 9).text, wl_format_duration_exact(limit).text);
    return WL_EXIT_OVER_LIMIT;
}

static WlExit report_possible(const WlRequest *request, WlPoint stretch, WlTime limit)
{
    const WlTask *task = wl_trace_task(request->trace, stretch.task);
    g_autofree char *title = wl_task_title(task);
    if (task->partial)
        return wl_command_fail(
            _("%s may have waited over the limit of %s: the recording left out some of its "
              "switches. Choose the tasks that it followed with --task"),
            title, wl_format_duration_exact(limit).text);
    if (stretch.time + stretch.value > request->trace->end)
        return wl_command_fail(_("%s may have waited over the limit of %s: its wait at %s s "
                                 "outlasts the part that was read"),
                               title, wl_format_duration_exact(limit).text,
                               wl_format_seconds(stretch.time, 9).text);
    return wl_command_fail(
        _("%s may have waited over the limit of %s: events are missing for up to %s from %s s"),
        title, wl_format_duration_exact(limit).text, wl_format_duration(stretch.value).text,
        wl_format_seconds(stretch.time, 9).text);
}

/* A check that measured nothing must not pass for one that found nothing. */
static WlExit judge(const WlRequest *request, WlTime limit)
{
    const WlTrace *trace = request->trace;
    WlWaitBounds bounds = wl_wait_bounds(trace, request->selection, request->kind, request->range);
    if (bounds.certain.certain_end - bounds.certain.start > limit)
        return report_over(trace, &bounds.certain, limit);
    for (GStrv name = request->task_names; name && *name; name++) {
        g_autoptr(WlSelection) one = wl_selection_new(trace, (const char *[]){*name, NULL});
        if (wl_wait_bounds(trace, one, request->kind, request->range).n_measured == 0)
            return wl_command_fail(
                _("%s: “%s” was never measured: it has no certain wait to hold against the limit"),
                request->files[0], *name);
    }
    if (bounds.n_measured == 0)
        return wl_command_fail(_("%s: There is no certain wait to hold against the limit"),
                               request->files[0]);
    return bounds.possible.value > limit ? report_possible(request, bounds.possible, limit)
                                         : WL_EXIT_DONE;
}

WlExit wl_latency_command(char **argv)
{
    g_autofree char *limit_text = NULL;
    const GOptionEntry entries[] = {{"fail-over", 0, 0, G_OPTION_ARG_FILENAME, &limit_text,
                                     N_("Exit with status 3 if a wait is longer, such as 200us"),
                                     N_("DURATION")},
                                    G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"latency",
                             _("FILE"),
                             1,
                             _("List each task’s scheduling latency, worst first."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_KIND,
                             entries};
    g_auto(WlRequest) request = {0};
    WlTime limit = 0;
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (!status && limit_text && !wl_parse_duration(limit_text, &limit))
        return wl_command_misuse(syntax.name, _("“%s” is not a duration, such as 200us or 1.5ms"),
                                 limit_text);
    if (status || (status = wl_request_load(&request)))
        return status;

    const char *advice = wl_latency_advice(request.trace, request.kind);
    if (advice)
        wl_command_warn("%s: %s", request.files[0], advice);
    if (request.kind == WL_LATENCY_TIMER && request.trace->timer_drift > NOTABLE_DRIFT)
        wl_command_warn(_("%s: The timers’ clock drifts against the trace’s, so these figures may "
                          "be up to %s too high. Recording with the “mono” clock avoids this."),
                        request.files[0], wl_format_duration(2 * request.trace->timer_drift).text);

    g_autoptr(GArray) rows =
        wl_latency_table_of(request.trace, request.selection, request.kind, request.range);
    if (request.json)
        print_json(&request, rows);
    else
        print_table(&request, rows);
    return limit_text ? judge(&request, limit) : WL_EXIT_DONE;
}
