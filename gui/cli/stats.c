#include "analysis/stats.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "analysis/task-stats.h"
#include "commands.h"
#include "json.h"
#include "table.h"

static const struct {
    WlState state;
    const char *key;
} states[] = {
    {WL_STATE_WOKEN, "woken_ns"},       {WL_STATE_PREEMPTED, "preempted_ns"},
    {WL_STATE_SLEEPING, "sleeping_ns"}, {WL_STATE_BLOCKED, "blocked_ns"},
    {WL_STATE_STOPPED, "stopped_ns"},   {WL_STATE_UNKNOWN, "unknown_ns"},
};

/* Rows by task also give the time in each state, unless --cpu has made them cover only a part. */
static GHashTable *index_tasks(const GArray *task_stats)
{
    GHashTable *by_id = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < task_stats->len; i++) {
        WlTaskStats *stats = &g_array_index(task_stats, WlTaskStats, i);
        g_hash_table_insert(by_id, GUINT_TO_POINTER(stats->task), stats);
    }
    return by_id;
}

static const WlTaskStats *details_of(GHashTable *details, const WlStatsRow *row)
{
    static const WlTaskStats none;
    const WlTaskStats *stats = g_hash_table_lookup(details, GUINT_TO_POINTER(row->task));
    return stats ? stats : &none;
}

static void print_json(const WlTrace *trace, const WlStatsKind *kind, const GArray *rows,
                       GHashTable *details)
{
    g_autoptr(JsonBuilder) json = wl_json_new();
    wl_json_text(json, "by", kind->name);
    wl_json_begin_array(json, "rows");
    for (guint i = 0; i < rows->len; i++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, i);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "name", row->name);
        wl_json_number(json, "count", (gint64)row->items.count);
        wl_json_number(json, "total_ns", row->items.total);
        wl_json_number(json, "max_ns", row->items.max);
        if (kind->timed) {
            wl_json_number(json, "mean_ns", row->items.mean);
            wl_json_number(json, "p50_ns", row->items.p50);
            wl_json_number(json, "p99_ns", row->items.p99);
            wl_json_number(json, "max_at_ns", row->items.max_at);
        }
        if (kind->timed && row->task != WL_NO_TASK)
            wl_json_number(json, "pid", wl_trace_task(trace, row->task)->pid);
        if (details) {
            const WlTaskStats *stats = details_of(details, row);
            for (gsize s = 0; s < G_N_ELEMENTS(states); s++)
                wl_json_number(json, states[s].key, stats->time[states[s].state]);
            wl_json_number(json, "switches", stats->switches);
            wl_json_number(json, "migrations", stats->migrations);
        }
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
    wl_json_print(json);
}

static WlLabel figure(WlTime duration)
{
    return duration ? wl_format_duration_digits(duration, 4) : (WlLabel){"–"};
}

static void print_tasks(const WlTrace *trace, const GArray *rows, GHashTable *details)
{
    g_autoptr(WlTable) table = wl_table_new("lrlrrrrrrrr");
    wl_table_add_row(table, _("Task"), _("PID"), _("Priority"), _("Running"), _("Longest run"),
                     _("Woken"), _("Preempted"), _("Sleeping"), _("Blocked"), _("Switches"),
                     _("Migrations"));
    for (guint i = 0; i < rows->len; i++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, i);
        const WlTask *task = wl_trace_task(trace, row->task);
        const WlTaskStats *stats = details_of(details, row);
        g_autofree char *pid = g_strdup_printf("%d", task->pid);
        wl_table_add_row(
            table, row->name, pid, wl_format_priority(task->priority).text,
            figure(row->items.total).text, figure(row->items.max).text,
            figure(stats->time[WL_STATE_WOKEN]).text, figure(stats->time[WL_STATE_PREEMPTED]).text,
            figure(stats->time[WL_STATE_SLEEPING]).text, figure(stats->time[WL_STATE_BLOCKED]).text,
            wl_format_count(stats->switches).text, wl_format_count(stats->migrations).text);
    }
    wl_table_print(table);
}

static void print_rows(const WlStatsKind *kind, const GArray *rows)
{
    g_autoptr(WlTable) table = wl_table_new(kind->timed ? "lrrrrrrr" : "lr");
    wl_table_add_row(table, _(kind->heading), _(kind->count_heading), _("Total"), _("Mean"),
                     _("Median"), _("p99"), _("Longest"), _("Longest at (s)"));
    for (guint i = 0; i < rows->len; i++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, i);
        const WlDistribution *items = &row->items;
        wl_table_add_row(table, row->name, wl_format_count(items->count).text,
                         figure(items->total).text, figure(items->mean).text,
                         figure(items->p50).text, figure(items->p99).text, figure(items->max).text,
                         wl_format_seconds(items->max_at, 9).text);
    }
    wl_table_print(table);
}

static char *list_kinds(void)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; wl_stats_kind(i); i++)
        g_string_append_printf(names, "%s%s", i ? "|" : "", wl_stats_kind(i)->name);
    return g_string_free(names, FALSE);
}

WlExit wl_stats_command(char **argv)
{
    g_autofree char *by = NULL;
    g_autofree char *kinds = list_kinds();
    const GOptionEntry entries[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, N_("What a row is; “task” by default"), kinds},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"stats",
                             "FILE",
                             1,
                             _("Add up where the time went, largest first."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_CPU,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    const WlStatsKind *kind = wl_stats_kind_find(by ? by : "task");
    if (!status && !kind)
        return wl_command_misuse(syntax.name, _("--by takes %s, not “%s”"), kinds, by);
    if (status || (status = wl_request_load(&request)))
        return status;
    const WlTrace *trace = request.trace;
    if (trace->timeless && kind->timed)
        return wl_command_fail("%s: %s", request.files[0], wl_trace_advice(trace));

    g_autoptr(GArray) rows =
        wl_stats(trace, kind, &(WlScope){request.range, request.tasks, request.cpus});
    gboolean detailed = g_str_equal(kind->name, "task") && request.cpus->len == 0;
    g_autoptr(GArray) task_stats =
        detailed ? wl_task_stats(trace, WL_LATENCY_WAKEUP, request.range) : NULL;
    g_autoptr(GHashTable) details = detailed ? index_tasks(task_stats) : NULL;
    if (request.json) {
        print_json(trace, kind, rows, details);
        return WL_EXIT_DONE;
    }
    printf("%s\n\n", _(kind->description));
    if (rows->len == 0)
        puts(_("None were recorded."));
    else if (detailed)
        print_tasks(trace, rows, details);
    else
        print_rows(kind, rows);
    return WL_EXIT_DONE;
}
