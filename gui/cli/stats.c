#include "totals/stats.h"

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "base/decimals.h"
#include "commands.h"
#include "figures/flame-figure.h"
#include "json.h"
#include "progress.h"
#include "table.h"
#include "totals/kinds.h"
#include "totals/task-stats.h"

/* How many columns every kind has. */
enum {
    N_UNTIMED = 2,
    N_TIMED = 8
};

static const struct {
    WlState state;
    const char *key;
} states[] = {
    {WL_STATE_WOKEN, "woken_ns"},       {WL_STATE_PREEMPTED, "preempted_ns"},
    {WL_STATE_SLEEPING, "sleeping_ns"}, {WL_STATE_BLOCKED, "blocked_ns"},
    {WL_STATE_STOPPED, "stopped_ns"},   {WL_STATE_UNKNOWN, "unknown_ns"},
};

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

static void add_own_cells(WlJson *json, const WlStatsKind *kind, const WlStatsRow *row)
{
    for (guint i = 0; kind->columns && kind->columns[i].key; i++) {
        const WlStatsColumn *column = &kind->columns[i];
        const WlStatsCell *cell = &row->cells[i];
        if (!cell->known)
            continue;
        if (column->unit == WL_STATS_TEXT)
            wl_json_text(json, column->key, cell->text);
        else if (column->unit == WL_STATS_RATE || column->unit == WL_STATS_PERCENT)
            wl_json_double(json, column->key, cell->number);
        else
            wl_json_number(json, column->key, llround(cell->number));
    }
}

static void print_json(const WlTrace *trace, const WlStatsKind *kind, const GArray *rows,
                       GHashTable *details)
{
    g_autoptr(WlJson) json = wl_json_new();
    wl_json_text(json, "by", kind->name);
    wl_json_begin_array(json, "rows");
    for (guint i = 0; i < rows->len; i++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, i);
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "name", row->name);
        wl_json_number(json, "count", (gint64)row->items.count);
        wl_json_number(json, "total_ns", row->items.total);
        wl_json_number(json, "max_ns", row->items.max);
        if (kind->timed && !row->untimed) {
            wl_json_number(json, "mean_ns", row->items.mean);
            wl_json_number(json, "p50_ns", row->items.p50);
            wl_json_number(json, "p99_ns", row->items.p99);
            wl_json_number(json, "max_at_ns", row->items.max_at);
        }
        if (row->first.stream)
            wl_json_number(json, "first_at_ns", row->items.max_at);
        if (kind->timed && row->task != WL_NO_TASK)
            wl_json_number(json, "pid", wl_trace_task(trace, row->task)->pid);
        add_own_cells(json, kind, row);
        if (details) {
            const WlTaskStats *stats = details_of(details, row);
            for (gsize s = 0; s < G_N_ELEMENTS(states); s++)
                wl_json_number(json, states[s].key, stats->time[states[s].state]);
            wl_json_number(json, "switches", stats->switches);
            wl_json_number(json, "migrations", stats->migrations);
        }
        wl_json_end(json);
    }
    wl_json_end(json);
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

static char *format_cell(const WlStatsCell *cell, WlStatsUnit unit)
{
    if (!cell->known)
        return g_strdup("–");
    switch (unit) {
    case WL_STATS_DURATION:
        return g_strdup(figure(llround(cell->number)).text);
    case WL_STATS_COUNT:
        return g_strdup(wl_format_count(llround(cell->number)).text);
    case WL_STATS_RATE:
        return g_strdup(wl_format_decimal(cell->number, 1).text);
    case WL_STATS_PERCENT:
        return g_strdup(wl_format_percent(cell->number, 2).text);
    default:
        return g_strdup(cell->text);
    }
}

static void print_rows(const WlTrace *trace, const WlStatsKind *kind, const GArray *rows)
{
    guint shown[WL_MAX_STATS_COLUMNS], n_own = wl_stats_columns(kind, rows, shown);
    guint first = wl_stats_are_timed(kind, rows) ? N_TIMED - !!trace->timeless : N_UNTIMED;
    char alignments[N_TIMED + WL_MAX_STATS_COLUMNS + 1] = "lrrrrrrr";
    const char *headings[N_TIMED + WL_MAX_STATS_COLUMNS] = {
        _(kind->heading), _(kind->count_heading), _("Total"),         _("Mean"), _("Median"),
        _("p99"),         _("Longest"),           _("Longest at (s)")};
    for (guint i = 0; i < n_own; i++) {
        headings[first + i] = _(kind->columns[shown[i]].heading);
        alignments[first + i] = kind->columns[shown[i]].unit == WL_STATS_TEXT ? 'l' : 'r';
    }
    alignments[first + n_own] = '\0';
    g_autoptr(WlTable) table = wl_table_new(alignments);
    wl_table_add_cells(table, headings);

    for (guint r = 0; r < rows->len; r++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, r);
        const WlDistribution *items = &row->items;
        const WlLabel figures[N_TIMED - 1] = {wl_format_count(items->count),
                                              figure(items->total),
                                              figure(items->mean),
                                              figure(items->p50),
                                              figure(items->p99),
                                              figure(items->max),
                                              row->untimed ? figure(0)
                                                           : wl_format_seconds(items->max_at, 9)};
        const char *cells[N_TIMED + WL_MAX_STATS_COLUMNS] = {row->name};
        char *own[WL_MAX_STATS_COLUMNS];
        for (guint i = 1; i < first; i++)
            cells[i] = figures[i - 1].text;
        for (guint i = 0; i < n_own; i++)
            cells[first + i] = own[i] =
                format_cell(&row->cells[shown[i]], kind->columns[shown[i]].unit);
        wl_table_add_cells(table, cells);
        for (guint i = 0; i < n_own; i++)
            g_free(own[i]);
    }
    wl_table_print(table);
}

static gboolean find_flame_kind(const WlStatsKind *kind, WlFlameKind *flame_kind)
{
    static const WlStatsKind *const kinds[WL_N_FLAME_KINDS] = {&wl_sample_stats, &wl_function_stats,
                                                               &wl_off_cpu_stats};
    for (*flame_kind = 0; *flame_kind < WL_N_FLAME_KINDS; ++*flame_kind)
        if (kinds[*flame_kind] == kind)
            return TRUE;
    return FALSE;
}

static WlExit write_flame(const WlRequest *request, WlFlameKind kind, gboolean folded,
                          const char *path, WlFormat format)
{
    WlProgress *progress = wl_progress_begin(_("Adding up"));
    g_autoptr(WlFlame) flame =
        wl_flame_new(request->trace, kind, request->range, request->selection, request->cpus,
                     wl_progress_job(progress));
    wl_progress_end(progress);
    g_autofree char *lines = folded ? wl_flame_fold(flame) : NULL;
    g_autoptr(GError) error = NULL;
    if (lines)
        fputs(lines, stdout);
    if (!path)
        return WL_EXIT_DONE;
    g_autoptr(GBytes) bytes = wl_flame_encode(flame, WL_FLAME_ROOT, wl_flame_label(kind),
                                              wl_theme_find("light"), format, &error);
    if (!bytes)
        return wl_command_fail("%s: %s", path, error->message);
    if (!wl_save_bytes(bytes, path, wl_request_replace(request), &error))
        return wl_command_fail("%s", error->message);
    return WL_EXIT_DONE;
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
    g_autofree char *figure_path = NULL;
    gboolean folded = FALSE;
    g_autofree char *kinds = list_kinds();
    const GOptionEntry entries[] = {
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, N_("What a row is; “task” by default"), kinds},
        {"folded", 0, 0, G_OPTION_ARG_NONE, &folded, N_("Print folded stacks instead"), NULL},
        {"flame-graph", 0, 0, G_OPTION_ARG_FILENAME, &figure_path,
         N_("Draw a flame graph instead, as PNG, SVG or PDF"), N_("OUT")},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"stats",
                             _("FILE"),
                             1,
                             _("Add up where the time went, largest first."),
                             WL_TAKES_JSON | WL_TAKES_FORCE | WL_TAKES_TASK | WL_TAKES_CPU,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    const WlStatsKind *kind = wl_stats_kind_find(by ? by : "task");
    if (!status && !kind)
        return wl_command_misuse(syntax.name, _("--by takes %s, not “%s”"), kinds, by);
    WlFlameKind flame_kind = WL_FLAME_SAMPLES;
    if (!status && (folded || figure_path) && !find_flame_kind(kind, &flame_kind))
        return wl_command_misuse(syntax.name, _("Stacks need --by sample, function or off-cpu"));
    WlFormat format = WL_FORMAT_PNG;
    if (!status && figure_path && !wl_format_of_path(figure_path, &format))
        return wl_command_fail("%s: %s", figure_path, _("The name must end in .png, .svg or .pdf"));
    if (folded)
        wl_command_speak_plainly();
    if (status || (status = wl_request_load(&request)))
        return status;
    const WlTrace *trace = request.trace;
    if (trace->timeless && kind->timed && !kind->needs_no_clock)
        return wl_command_fail("%s: %s", request.files[0], wl_trace_advice(trace));
    if (folded || figure_path)
        return write_flame(&request, flame_kind, folded, figure_path, format);

    WlProgress *progress = wl_progress_begin(_("Adding up"));
    g_autoptr(GArray) rows = wl_stats(
        trace, kind,
        &(WlScope){request.range, request.selection, request.cpus, wl_progress_job(progress)});
    wl_progress_end(progress);
    /* The time in each state would not match rows that --cpu has narrowed. */
    gboolean detailed = kind == &wl_task_run_stats && request.cpus->len == 0;
    g_autoptr(GArray) task_stats =
        detailed ? wl_task_stats(trace, request.selection, WL_LATENCY_WAKEUP, request.range) : NULL;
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
        print_rows(trace, kind, rows);
    return WL_EXIT_DONE;
}
