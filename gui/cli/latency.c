#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "json.h"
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
    gboolean any_uncertain = FALSE;
    for (guint i = 0; i < rows->len; i++)
        any_uncertain |= g_array_index(rows, WlLatencyRow, i).uncertain > 0;

    g_autoptr(WlTable) table = wl_table_new("lrlrrrrrrr");
    wl_table_add_row(table, _("Task"), _("PID"), _("Priority"), _("Waits"), _("Mean"), _("Median"),
                     _("p99"), _("Worst"), _("Worst at (s)"), any_uncertain ? _("Uncertain") : "");
    for (guint i = 0; i < rows->len; i++) {
        const WlLatencyRow *row = &g_array_index(rows, WlLatencyRow, i);
        const WlDistribution *waits = &row->waits;
        const WlTask *task = wl_trace_task(request->trace, row->task);
        g_autofree char *pid = g_strdup_printf("%d", task->pid);
        wl_table_add_row(table, task->name, pid, wl_format_priority(task->priority).text,
                         wl_format_count(waits->count).text, figure(waits, waits->mean).text,
                         figure(waits, waits->p50).text, figure(waits, waits->p99).text,
                         figure(waits, waits->max).text,
                         waits->count ? wl_format_seconds(waits->max_at, 9).text : "–",
                         any_uncertain ? wl_format_count(row->uncertain).text : "");
    }
    wl_table_print(table);
}

static GArray *select_rows(const WlRequest *request)
{
    g_autoptr(GArray) all = wl_latency_table(request->trace, request->kind, request->range);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlLatencyRow));
    for (guint i = 0; i < all->len; i++)
        if (wl_request_wants_task(request, g_array_index(all, WlLatencyRow, i).task))
            g_array_append_val(rows, g_array_index(all, WlLatencyRow, i));
    return rows;
}

/* A check that measured nothing must not pass for one that found nothing. */
static WlExit judge(const WlRequest *request, const GArray *rows, WlTime limit)
{
    const WlLatencyRow *worst = rows->len ? &g_array_index(rows, WlLatencyRow, 0) : NULL;
    if (!worst || worst->waits.count == 0)
        return wl_command_fail(_("%s: There is no certain wait to hold against the limit"),
                               request->files[0]);
    if (worst->waits.max <= limit)
        return WL_EXIT_DONE;
    g_autofree char *title = wl_task_title(wl_trace_task(request->trace, worst->task));
    wl_command_fail(_("%s waited %s at %s s, over the limit of %s"), title,
                    wl_format_duration_exact(worst->waits.max).text,
                    wl_format_seconds(worst->waits.max_at, 9).text,
                    wl_format_duration_exact(limit).text);
    return WL_EXIT_OVER_LIMIT;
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

    g_autoptr(GArray) rows = select_rows(&request);
    if (request.json)
        print_json(&request, rows);
    else
        print_table(&request, rows);
    return limit_text ? judge(&request, rows, limit) : WL_EXIT_DONE;
}
