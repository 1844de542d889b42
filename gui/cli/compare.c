#include "incidents/compare.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "json.h"
#include "table.h"

static void add_side(WlJson *json, const char *key, const WlCompareSide *side)
{
    if (side->n_tasks == 0) {
        wl_json_null(json, key);
        return;
    }
    wl_json_begin_object(json, key);
    wl_json_number(json, "tasks", side->n_tasks);
    wl_json_number(json, "count", (gint64)side->waits.count);
    wl_json_number(json, "mean_ns", side->waits.mean);
    wl_json_number(json, "p50_ns", side->waits.p50);
    wl_json_number(json, "p99_ns", side->waits.p99);
    wl_json_number(json, "max_ns", side->waits.max);
    wl_json_number(json, "max_at_ns", side->waits.max_at);
    wl_json_number(json, "at_least_ns", side->at_least);
    wl_json_number(json, "still_waiting_ns", side->still_waiting);
    wl_json_end(json);
}

static void print_json(WlLatencyKind kind, const GArray *rows)
{
    g_autoptr(WlJson) json = wl_json_new();
    wl_json_text(json, "kind", wl_latency_kind_name(kind));
    wl_json_begin_array(json, "tasks");
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "name", row->name);
        add_side(json, "before", &row->before);
        add_side(json, "after", &row->after);
        wl_json_end(json);
    }
    wl_json_end(json);
    wl_json_print(json);
}

static WlLabel figure(const WlCompareSide *side, WlTime value)
{
    return side->waits.count ? wl_format_duration(value) : (WlLabel){"–"};
}

static WlLabel worst(const WlCompareSide *side)
{
    return side->at_least > side->waits.max ? wl_format_lower_bound(side->at_least, 3)
                                            : figure(side, side->waits.max);
}

static char *change(const WlCompareRow *row)
{
    switch (row->change_kind) {
    case WL_CHANGE_UNMATCHED:
        return g_strdup(row->after.n_tasks ? _("only after") : _("only before"));
    case WL_CHANGE_UNKNOWN:
        return g_strdup(_("unknown"));
    case WL_CHANGE_STILL_WAITING:
        return g_strdup_printf(_("still waiting after %s"),
                               wl_format_duration(row->after.still_waiting).text);
    default:
        return g_strconcat(row->change_kind == WL_CHANGE_AT_LEAST ? "≥ " : "",
                           row->change > 0 ? "+" : "", wl_format_duration(row->change).text, NULL);
    }
}

static void print_table(WlLatencyKind kind, const GArray *rows)
{
    printf(_("%s, before and after\n\n"), wl_latency_kind_label(kind));
    if (rows->len == 0) {
        puts(_("No waits of this kind."));
        return;
    }
    g_autoptr(WlTable) table = wl_table_new("lrrrrrrrrr");
    wl_table_add_row(table, _("Task"), kind == WL_LATENCY_CYCLE ? _("Cycles") : _("Waits"),
                     _("after"), _("Median"), _("after"), _("p99"), _("after"), _("Worst"),
                     _("after"), _("Change"));
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        const WlCompareSide *before = &row->before, *after = &row->after;
        g_autofree char *difference = change(row);
        wl_table_add_row(
            table, row->name, wl_format_count(before->waits.count).text,
            wl_format_count(after->waits.count).text, figure(before, before->waits.p50).text,
            figure(after, after->waits.p50).text, figure(before, before->waits.p99).text,
            figure(after, after->waits.p99).text, worst(before).text, worst(after).text,
            difference);
    }
    wl_table_print(table);
}

/* A thread id stands for its task's name, since the other trace has other ids. */
static gboolean add_names(GStrvBuilder *names, const WlTrace *trace, const char *wanted)
{
    g_autoptr(WlSelection) found = wl_selection_new(trace, (const char *[]){wanted, NULL});
    for (guint i = 0; i < found->ids->len; i++) {
        const WlTask *task = wl_trace_task(trace, g_array_index(found->ids, guint32, i));
        g_strv_builder_add(names,
                           found->extents[task->id] == WL_CHOSEN_WHOLE ? task->name : wanted);
    }

    return found->ids->len > 0;
}

WlExit wl_compare_command(char **argv)
{
    const WlSyntax syntax = {"compare",
                             _("BEFORE AFTER"),
                             2,
                             _("Compare the scheduling latency of two traces, matching tasks by "
                               "name. What grew worst comes first."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_KIND,
                             NULL};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status)
        return status;
    g_autoptr(WlTrace) before = wl_command_load(request.files[0], NULL, request.range);
    g_autoptr(WlTrace) after =
        before ? wl_command_load(request.files[1], NULL, request.range) : NULL;
    if (!after)
        return WL_EXIT_FAILED;
    for (guint side = 0; side < 2; side++) {
        const char *advice = wl_latency_advice(side ? after : before, request.kind);
        if (advice)
            wl_command_warn("%s: %s", request.files[side], advice);
    }

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (GStrv name = request.task_names; name && *name; name++)
        if (!add_names(builder, before, *name) && !add_names(builder, after, *name))
            return wl_command_fail(_("No task has the name or id “%s”"), *name);

    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autoptr(GArray) rows =
        wl_compare(before, after, request.task_names ? (const char *const *)names : NULL,
                   request.kind, request.range);
    if (request.json)
        print_json(request.kind, rows);
    else
        print_table(request.kind, rows);
    return WL_EXIT_DONE;
}
