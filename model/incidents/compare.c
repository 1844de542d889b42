#include "incidents/compare.h"

#include <math.h>

#include "latency/samples.h"
#include "totals/stats.h"

/* Standard deviations that a percentile's rank may be off by. */
#define SURENESS 3
/* Two runs of one program on a shared machine easily differ by less. */
#define LEAST_RATIO 2

static const WlCompareSide absent = {.worst_task = WL_NO_TASK, .priority = WL_NO_PRIORITY};

/* `places` maps a name to its row, plus one. */
static guint find_row(GArray *rows, GHashTable *places, const char *name)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (place == 0) {
        WlCompareRow row = {g_strdup(name), WL_TIER_SYSTEM, .before = absent, .after = absent};
        place = g_array_append_val(rows, row)->len;
        g_hash_table_insert(places, row.name, GUINT_TO_POINTER(place));
    }
    return place - 1;
}

typedef struct Pooling {
    GArray *rows;
    GHashTable *places;
    WlLatencyKind kind;
    WlRange range;
    const WlTrace *trace;
    const WlSelection *chosen;
    gboolean is_after;
    GHashTable *measured; /* WlSeries by row */
    void (*add)(struct Pooling *self, const WlTask *task);
} Pooling;

static WlCompareSide *side_of(const Pooling *self, guint place)
{
    WlCompareRow *row = &g_array_index(self->rows, WlCompareRow, place);
    return self->is_after ? &row->after : &row->before;
}

static const char *name_of(const Pooling *self, const WlTask *task, const WlWait *wait)
{
    if (wait->start < self->range.from || wait->start > self->range.to)
        return NULL;
    return self->chosen ? wl_selection_name_at(self->chosen, task->id, wait->start) : task->name;
}

/* How long the task has waited, in any way, when the trace ends. */
static WlTime open_wait_of(const Pooling *self, const WlTask *task)
{
    guint32 last = task->states.length - 1;
    const WlWake *wake = wl_task_wake_of(task, last);
    WlWait wait;
    if (!wl_wait_at_step(self->trace, task, last, wake ? wl_kind_of_wake(wake) : WL_LATENCY_PREEMPT,
                         &wait) ||
        !name_of(self, task, &wait))
        return 0;
    return wait.certain_end - wait.start;
}

static void add_task(Pooling *self, const WlTask *task)
{
    const WlCycles *cycles =
        self->kind == WL_LATENCY_CYCLE ? wl_cycles_of(self->trace, task) : NULL;
    WlTime last_end = WL_NO_TIME;
    const char *pooled_as = NULL;
    guint place = 0;
    WlWait wait;
    for (guint32 position = 0; wl_next_wait(self->trace, task, self->kind, &position, &wait);) {
        const char *name = name_of(self, task, &wait);
        if (!name)
            continue;
        if (name != pooled_as) {
            place = find_row(self->rows, self->places, pooled_as = name);
            side_of(self, place)->n_tasks++;
            WlTier *best = &g_array_index(self->rows, WlCompareRow, place).tier;
            WlTier tier = wl_task_tier(self->trace, task, task->priority);
            *best = MIN(*best, tier);
        }
        WlCompareSide *side = side_of(self, place);
        WlTime length = wait.certain_end - wait.start;
        if (side->worst_task == WL_NO_TASK || length > wl_compare_worst(side)) {
            side->worst_task = task->id;
            side->priority = task->priority;
        }
        /* What it inherits from a late cycle before it is that one's miss. */
        side->missed +=
            cycles && wl_cycle_misses_period(cycles, wait.certain_end - MAX(wait.start, last_end));
        last_end = wait.end;
        if (wl_wait_is_measured(&wait)) {
            side->waits.max = MAX(side->waits.max, length);
            wl_stats_groups_add(self->measured, place, (WlPoint){wait.start, length, task->id, 0});
        } else {
            side->at_least = MAX(side->at_least, length);
            side->at_most = MAX(side->at_most, wait.end - wait.start);
        }
    }
    if (pooled_as) {
        WlTime open = open_wait_of(self, task);
        side_of(self, place)->still_waiting = MAX(side_of(self, place)->still_waiting, open);
    }
}

static void find_spans(const WlTrace *trace, const WlTask *task, WlSeries *spans)
{
    const WlNest *const nests[] = {&task->markers, &task->async_markers};
    for (gsize i = 0; i < G_N_ELEMENTS(nests); i++) {
        g_auto(WlSeries) own = {0};
        wl_spans_by_family(trace, task, nests[i], &own);
        for (const WlPoint *span = own.points; own.length && span < own.points + own.length; span++)
            if (span->tag != WL_NO_NAME &&
                !wl_trace_is_blind(trace, span->time, span->time + span->value))
                wl_series_append(spans, (WlPoint){span->time, span->value, task->id, span->tag});
    }
}

static void add_spans(Pooling *self, const WlTask *task)
{
    g_auto(WlSeries) spans = {0};
    find_spans(self->trace, task, &spans);
    for (guint32 i = 0; i < spans.length; i++) {
        const WlPoint *span = &spans.points[i];
        if (!name_of(self, task, &(WlWait){.start = span->time}))
            continue;
        guint place =
            find_row(self->rows, self->places, wl_names_get(self->trace->names, span->tag));
        g_array_index(self->rows, WlCompareRow, place).tier = WL_TIER_ORDINARY;
        side_of(self, place)->n_tasks += side_of(self, place)->worst_task != task->id;
        side_of(self, place)->worst_task = task->id;
        wl_stats_groups_add(self->measured, place, *span);
    }
}

/* The ranks around a percentile that hold the true one, whatever the distribution. */
static WlRange bounds_of(gint64 *values, guint32 count, double share)
{
    double reach = SURENESS * sqrt(count * share * (1 - share)) + 1;
    double low = floor(count * share - reach), high = ceil(count * share + reach) - 1;
    return (WlRange){low < 0 ? 0 : wl_ranked_value(values, count, (guint32)low),
                     high >= count ? WL_TIME_MAX : wl_ranked_value(values, count, (guint32)high)};
}

static void measure_side(WlCompareSide *side, const WlSeries *series)
{
    side->waits = wl_distribution_of(series->points, series->length);
    wl_autobulk gint64 *values = WL_BULK(gint64, series->length);
    for (guint32 i = 0; i < series->length; i++)
        values[i] = series->points[i].value;
    side->p50 = bounds_of(values, series->length, 0.5);
    side->p99 = bounds_of(values, series->length, 0.99);
}

static void add_side(Pooling pooling, const WlTrace *trace, const char *const *names)
{
    g_autoptr(WlSelection) chosen = wl_selection_new(trace, names);
    g_autoptr(GHashTable) measured = wl_stats_groups_new();
    pooling.trace = trace;
    pooling.chosen = chosen;
    pooling.measured = measured;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (wl_selection_has(chosen, id))
            pooling.add(&pooling, wl_trace_task(trace, id));

    GHashTableIter iter;
    gpointer place, value;
    for (g_hash_table_iter_init(&iter, measured); g_hash_table_iter_next(&iter, &place, &value);)
        measure_side(side_of(&pooling, GPOINTER_TO_UINT(place)), value);
}

static WlTrend trend_of(const WlCompareRow *row, WlRange before, WlRange after)
{
    if (row->before.waits.count == 0 || row->after.waits.count == 0)
        return WL_TREND_SAME;
    return after.from / LEAST_RATIO > before.to   ? WL_TREND_WORSE
           : before.from / LEAST_RATIO > after.to ? WL_TREND_BETTER
                                                  : WL_TREND_SAME;
}

static void find_change(WlCompareRow *row)
{
    const WlCompareSide *before = &row->before, *after = &row->after;
    WlTime was = wl_compare_worst(before), is = wl_compare_worst(after);
    row->p50_trend = trend_of(row, before->p50, after->p50);
    row->p99_trend = trend_of(row, before->p99, after->p99);
    if (before->n_tasks == 0 || after->n_tasks == 0) {
        row->change_kind = WL_CHANGE_UNMATCHED;
        row->change = is - was;
    } else if (is > was ? before->at_most >= is : after->at_most > was && after->at_most > is) {
        row->change_kind = WL_CHANGE_UNKNOWN;
    } else if (is <= was && after->still_waiting > MAX(was, before->still_waiting)) {
        row->change_kind = WL_CHANGE_STILL_WAITING;
        row->change = after->still_waiting - was;
    } else if (after->at_least > after->waits.max && is != was) {
        /* Of its longest wait only a part is known, which proves no improvement. */
        row->change_kind = is > was ? WL_CHANGE_AT_LEAST : WL_CHANGE_UNKNOWN;
        row->change = MAX(is - was, 0);
    } else {
        row->change = is - was;
    }
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const WlCompareRow *left = a, *right = b;
    gboolean left_matched = left->change_kind != WL_CHANGE_UNMATCHED;
    gboolean right_matched = right->change_kind != WL_CHANGE_UNMATCHED;
    if (left_matched != right_matched)
        return right_matched - left_matched;
    if (left->tier != right->tier)
        return left->tier < right->tier ? -1 : 1;
    if (left->change != right->change)
        return left->change < right->change ? 1 : -1;
    return strcmp(left->name, right->name);
}

static void clear_row(gpointer row)
{
    g_free(((WlCompareRow *)row)->name);
}

static GArray *make_rows(Pooling pooling, const WlTrace *before, const WlTrace *after,
                         const char *const *names)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlCompareRow));
    g_array_set_clear_func(rows, clear_row);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    pooling.rows = rows;
    pooling.places = places;
    add_side(pooling, before, names);
    pooling.is_after = TRUE;
    add_side(pooling, after, names);
    for (guint i = 0; i < rows->len; i++)
        find_change(&g_array_index(rows, WlCompareRow, i));
    g_array_sort(rows, compare_rows);
    return rows;
}

GArray *wl_compare(const WlTrace *before, const WlTrace *after, const char *const *names,
                   WlLatencyKind kind, WlRange range)
{
    return make_rows((Pooling){.kind = kind, .range = range, .add = add_task}, before, after,
                     names);
}

GArray *wl_compare_spans(const WlTrace *before, const WlTrace *after, const char *const *names,
                         WlRange range)
{
    return make_rows((Pooling){.range = range, .add = add_spans}, before, after, names);
}

void wl_spans_by_name(const WlTrace *trace, const char *name, WlSeries *series)
{
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        g_auto(WlSeries) spans = {0};
        find_spans(trace, wl_trace_task(trace, id), &spans);
        for (guint32 i = 0; i < spans.length; i++)
            if (g_str_equal(wl_names_get(trace->names, spans.points[i].tag), name))
                wl_series_append(series, spans.points[i]);
    }
    wl_series_sort(series);
}

void wl_waits_by_name(const WlTrace *trace, const char *name, const WlSeries *all, WlSeries *series)
{
    for (guint32 i = 0; i < all->length; i++)
        if (g_str_equal(wl_trace_task(trace, all->points[i].task)->name, name))
            wl_series_append(series, all->points[i]);
}
