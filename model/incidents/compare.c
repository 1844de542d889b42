#include "incidents/compare.h"

#include "latency/samples.h"
#include "totals/stats.h"

static const WlCompareSide absent = {.worst_task = WL_NO_TASK, .priority = WL_NO_PRIORITY};

/* `places` maps a name to its row, plus one. */
static guint find_row(GArray *rows, GHashTable *places, const char *name)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
    if (place == 0) {
        WlCompareRow row = {g_strdup(name), WL_TIER_SYSTEM, absent, absent};
        place = g_array_append_val(rows, row)->len;
        g_hash_table_insert(places, row.name, GUINT_TO_POINTER(place));
    }
    return place - 1;
}

static void add_side(GArray *rows, GHashTable *places, const WlTrace *trace, WlLatencyKind kind,
                     WlRange range, gboolean is_after)
{
    guint32 count;
    const WlPoint *waits =
        wl_series_slice(&wl_latencies(trace, kind, WL_NO_TASK)->certain, range, &count);
    g_autoptr(GHashTable) groups = wl_stats_groups_new();
    g_autofree guint *place_of_task = g_new0(guint, trace->tasks->len);
    for (guint32 i = 0; i < count; i++) {
        const WlTask *task = wl_trace_task(trace, waits[i].task);
        gboolean is_new = place_of_task[task->id] == 0;
        if (is_new)
            place_of_task[task->id] = find_row(rows, places, task->name) + 1;
        WlCompareRow *row = &g_array_index(rows, WlCompareRow, place_of_task[task->id] - 1);
        WlCompareSide *side = is_after ? &row->after : &row->before;
        if (is_new) {
            side->n_tasks++;
            row->tier = MIN(row->tier, wl_task_tier(trace, task, task->priority));
        }
        if (side->worst_task == WL_NO_TASK || waits[i].value > side->waits.max)
            *side =
                (WlCompareSide){side->n_tasks, task->id, task->priority, {.max = waits[i].value}};
        wl_stats_groups_add(groups, place_of_task[task->id] - 1, waits[i]);
    }

    GHashTableIter iter;
    gpointer place, value;
    for (g_hash_table_iter_init(&iter, groups); g_hash_table_iter_next(&iter, &place, &value);) {
        WlCompareRow *row = &g_array_index(rows, WlCompareRow, GPOINTER_TO_UINT(place));
        const WlSeries *series = value;
        (is_after ? &row->after : &row->before)->waits =
            wl_distribution_of(series->points, series->length);
    }
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const WlCompareRow *left = a, *right = b;
    gboolean left_matched = left->before.n_tasks && left->after.n_tasks;
    gboolean right_matched = right->before.n_tasks && right->after.n_tasks;
    if (left_matched != right_matched)
        return right_matched - left_matched;
    if (left->tier != right->tier)
        return left->tier < right->tier ? -1 : 1;
    WlTime left_change = left->after.waits.max - left->before.waits.max;
    WlTime right_change = right->after.waits.max - right->before.waits.max;
    if (left_change != right_change)
        return left_change < right_change ? 1 : -1;
    return strcmp(left->name, right->name);
}

static void clear_row(gpointer row)
{
    g_free(((WlCompareRow *)row)->name);
}

GArray *wl_compare(const WlTrace *before, const WlTrace *after, WlLatencyKind kind, WlRange range)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlCompareRow));
    g_array_set_clear_func(rows, clear_row);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    add_side(rows, places, before, kind, range, FALSE);
    add_side(rows, places, after, kind, range, TRUE);
    g_array_sort(rows, compare_rows);
    return rows;
}

void wl_waits_by_name(const WlTrace *trace, const char *name, WlLatencyKind kind, WlSeries *series)
{
    const WlSeries *all = &wl_latencies(trace, kind, WL_NO_TASK)->certain;
    for (guint32 i = 0; i < all->length; i++)
        if (g_str_equal(wl_trace_task(trace, all->points[i].task)->name, name))
            wl_series_append(series, all->points[i]);
}
