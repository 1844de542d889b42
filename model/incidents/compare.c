#include "incidents/compare.h"

#include "totals/stats.h"

static const WlCompareSide absent = {.worst_task = WL_NO_TASK, .priority = WL_NO_PRIORITY};

/* `places` maps a name to its row, plus one. */
static guint find_row(GArray *rows, GHashTable *places, const char *name)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (place == 0) {
        WlCompareRow row = {g_strdup(name), WL_TIER_SYSTEM, absent, absent, WL_CHANGE_EXACT, 0};
        place = g_array_append_val(rows, row)->len;
        g_hash_table_insert(places, row.name, GUINT_TO_POINTER(place));
    }
    return place - 1;
}

typedef struct {
    GArray *rows;
    GHashTable *places;
    WlLatencyKind kind;
    WlRange range;
    const WlTrace *trace;
    const WlSelection *chosen;
    gboolean is_after;
    GHashTable *measured; /* WlSeries by row */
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

static void add_side(Pooling pooling, const WlTrace *trace, const char *const *names)
{
    g_autoptr(WlSelection) chosen = wl_selection_new(trace, names);
    g_autoptr(GHashTable) measured = wl_stats_groups_new();
    pooling.trace = trace;
    pooling.chosen = chosen;
    pooling.measured = measured;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (wl_selection_has(chosen, id))
            add_task(&pooling, wl_trace_task(trace, id));

    GHashTableIter iter;
    gpointer place, value;
    for (g_hash_table_iter_init(&iter, measured); g_hash_table_iter_next(&iter, &place, &value);) {
        const WlSeries *series = value;
        side_of(&pooling, GPOINTER_TO_UINT(place))->waits =
            wl_distribution_of(series->points, series->length);
    }
}

static void find_change(WlCompareRow *row)
{
    const WlCompareSide *before = &row->before, *after = &row->after;
    WlTime was = wl_compare_worst(before), is = wl_compare_worst(after);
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

GArray *wl_compare(const WlTrace *before, const WlTrace *after, const char *const *names,
                   WlLatencyKind kind, WlRange range)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlCompareRow));
    g_array_set_clear_func(rows, clear_row);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    Pooling pooling = {.rows = rows, .places = places, .kind = kind, .range = range};
    add_side(pooling, before, names);
    pooling.is_after = TRUE;
    add_side(pooling, after, names);
    for (guint i = 0; i < rows->len; i++)
        find_change(&g_array_index(rows, WlCompareRow, i));
    g_array_sort(rows, compare_rows);
    return rows;
}

void wl_waits_by_name(const WlTrace *trace, const char *name, const WlSeries *all, WlSeries *series)
{
    for (guint32 i = 0; i < all->length; i++)
        if (g_str_equal(wl_trace_task(trace, all->points[i].task)->name, name))
            wl_series_append(series, all->points[i]);
}
