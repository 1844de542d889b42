#include "incidents/statistics.h"

#include <glib/gi18n.h>
#include <math.h>

#include "query.h"
#include "totals/task-stats.h"

typedef struct {
    WlQuery query;
    const WlStatsKind *kind;
} Subject;

static WlRowTarget longest_of(const WlLatencyRow *row, guint32 task)
{
    WlTime start = wl_latency_row_worst_at(row), length = wl_latency_row_worst(row);
    return (WlRowTarget){
        task, row->waits.count || length ? (WlRange){start, start + length} : WL_NO_RANGE, {0}};
}

static gint64 figure(const WlDistribution *items, gint64 value)
{
    return items->count ? value : WL_EMPTY_CELL;
}

static WlTableData *tabulate_tasks(const WlQuery *query)
{
    const guint max_column = 14;
    const char *counted = query->kind == WL_LATENCY_CYCLE ? N_("Cycles") : N_("Waits");
    const WlTableColumn columns[] = {
        {N_("Task"), WL_CELL_TEXT},         {N_("PID"), WL_CELL_NUMBER},
        {N_("Priority"), WL_CELL_PRIORITY}, {N_("Running"), WL_CELL_DURATION},
        {N_("Waiting"), WL_CELL_DURATION},  {N_("Sleeping"), WL_CELL_DURATION},
        {N_("Blocked"), WL_CELL_DURATION},  {N_("Switches"), WL_CELL_COUNT},
        {N_("Migrations"), WL_CELL_COUNT},  {counted, WL_CELL_COUNT},
        {N_("Mean"), WL_CELL_DURATION},     {N_("p50"), WL_CELL_DURATION},
        {N_("p99"), WL_CELL_DURATION},      {N_("p99.9"), WL_CELL_DURATION},
        {N_("Max"), WL_CELL_DURATION},      {N_("Uncertain"), WL_CELL_COUNT},
        {N_("Unfinished"), WL_CELL_COUNT},  {N_("Stopped"), WL_CELL_DURATION},
        {N_("Unknown"), WL_CELL_DURATION},
    };
    WlTableData *data = wl_table_data_new(columns, G_N_ELEMENTS(columns));
    data->n_optional = 4;
    g_autoptr(GArray) rows = wl_task_stats(query->trace, NULL, query->kind, query->range);
    for (guint i = 0; i < rows->len; i++) {
        const WlTaskStats *row = &g_array_index(rows, WlTaskStats, i);
        const WlTask *task = wl_trace_task(query->trace, row->task);
        const WlDistribution *waits = &row->latency.waits;
        const gint64 cells[G_N_ELEMENTS(columns)] = {
            wl_table_data_text(data, task->name),
            task->pid,
            task->priority,
            row->time[WL_STATE_RUNNING],
            row->time[WL_STATE_WOKEN] + row->time[WL_STATE_PREEMPTED],
            row->time[WL_STATE_SLEEPING],
            row->time[WL_STATE_BLOCKED],
            row->switches,
            row->migrations,
            (gint64)waits->count,
            figure(waits, waits->mean),
            figure(waits, waits->p50),
            figure(waits, waits->p99),
            figure(waits, waits->p999),
            waits->count || row->latency.at_least.value ? wl_latency_row_worst(&row->latency)
                                                        : WL_EMPTY_CELL,
            (gint64)row->latency.uncertain,
            (gint64)row->latency.open,
            row->time[WL_STATE_STOPPED],
            row->time[WL_STATE_UNKNOWN]};
        wl_table_data_add_row(data, cells, longest_of(&row->latency, task->id));
        if (wl_latency_row_is_lower_bound(&row->latency))
            wl_table_data_mark_lower_bound(data, max_column);
    }
    return data;
}

static WlTableColumn column_of(const WlStatsColumn *column)
{
    static const WlCellKind kinds[] = {
        [WL_STATS_DURATION] = WL_CELL_DURATION, [WL_STATS_COUNT] = WL_CELL_COUNT,
        [WL_STATS_RATE] = WL_CELL_RATE,         [WL_STATS_PERCENT] = WL_CELL_PERCENT,
        [WL_STATS_TEXT] = WL_CELL_TEXT,
    };
    return (WlTableColumn){column->heading, kinds[column->unit]};
}

static gint64 cell_of(WlTableData *data, const WlStatsCell *cell, WlStatsUnit unit)
{
    if (!cell->known)
        return WL_EMPTY_CELL;
    if (unit == WL_STATS_TEXT)
        return wl_table_data_text(data, cell->text);
    return llround(cell->number * (unit == WL_STATS_RATE || unit == WL_STATS_PERCENT ? 100 : 1));
}

static WlRowTarget target_of(const WlTrace *trace, const WlStatsRow *row)
{
    WlTime start = row->items.max_at, length = trace->timeless ? 0 : row->items.max;
    return (WlRowTarget){row->task, {start, start + length}, row->first};
}

static WlTableData *tabulate_totals(const WlQuery *query, const WlStatsKind *kind, WlJob *job)
{
    enum {
        N_UNTIMED = 2,
        N_TIMED = 7
    };
    WlTableColumn columns[N_TIMED + WL_MAX_STATS_COLUMNS] = {
        {kind->heading, WL_CELL_TEXT},   {kind->count_heading, WL_CELL_COUNT},
        {N_("Total"), WL_CELL_DURATION}, {N_("Mean"), WL_CELL_DURATION},
        {N_("p50"), WL_CELL_DURATION},   {N_("p99"), WL_CELL_DURATION},
        {N_("Max"), WL_CELL_DURATION},
    };
    g_autoptr(GArray) rows =
        wl_stats(query->trace, kind, &(WlScope){.range = query->range, .job = job});
    gboolean has_clock = kind->needs_no_clock || !query->trace->timeless;
    guint shown[WL_MAX_STATS_COLUMNS], n_own = has_clock ? wl_stats_columns(kind, rows, shown) : 0;
    guint first = has_clock && wl_stats_are_timed(kind, rows) ? N_TIMED : N_UNTIMED;
    for (guint i = 0; i < n_own; i++)
        columns[first + i] = column_of(&kind->columns[shown[i]]);

    WlTableData *data = wl_table_data_new(columns, first + n_own);
    for (guint r = 0; r < rows->len; r++) {
        const WlStatsRow *row = &g_array_index(rows, WlStatsRow, r);
        const WlDistribution *items = &row->items;
        gint64 cells[G_N_ELEMENTS(columns)] = {wl_table_data_text(data, row->name),
                                               (gint64)items->count,
                                               items->total,
                                               items->mean,
                                               items->p50,
                                               items->p99,
                                               items->max};
        for (guint i = N_UNTIMED; row->untimed && i < N_TIMED; i++)
            cells[i] = WL_EMPTY_CELL;
        for (guint i = 0; i < n_own; i++)
            cells[first + i] = cell_of(data, &row->cells[shown[i]], kind->columns[shown[i]].unit);
        wl_table_data_add_row(data, cells, target_of(query->trace, row));
    }
    return data;
}

static WlTableData *tabulate(gconstpointer data, WlJob *job)
{
    const Subject *subject = data;
    return subject->kind ? tabulate_totals(&subject->query, subject->kind, job)
                         : tabulate_tasks(&subject->query);
}

static void clear_subject(gpointer subject)
{
    wl_query_clear(&((Subject *)subject)->query);
}

WlTableRecipe *wl_statistics_recipe_new(WlDocument *document, const WlStatsKind *kind)
{
    Subject *subject = g_atomic_rc_box_new(Subject);
    wl_query_init(&subject->query, document);
    subject->kind = kind;
    return g_memdup2(&(WlTableRecipe){tabulate, subject, clear_subject}, sizeof(WlTableRecipe));
}
