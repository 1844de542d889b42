#include "totals/stats.h"

#include "totals/kinds.h"

void wl_stats_add_row(GArray *rows, char *name, const WlSeries *items)
{
    WlStatsRow row = {.name = name,
                      .task = WL_NO_TASK,
                      .cpu = -1,
                      .items = wl_distribution_of(items->points, items->length)};
    for (guint32 i = items->length; i-- > 0;) {
        if (items->points[i].value == row.items.max) {
            row.task = items->points[i].task;
            row.cpu = (int)items->points[i].tag;
        }
    }
    if (items->length > 0)
        g_array_append_val(rows, row);
    else
        g_free(name);
}

static void free_series(gpointer series)
{
    wl_series_clear(series);
    g_free(series);
}

GHashTable *wl_stats_groups_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_series);
}

void wl_stats_groups_add(GHashTable *groups, guint key, WlPoint item)
{
    WlSeries *series = g_hash_table_lookup(groups, GUINT_TO_POINTER(key));
    if (!series)
        g_hash_table_insert(groups, GUINT_TO_POINTER(key), series = g_new0(WlSeries, 1));
    wl_series_append(series, item);
}

static const WlStatsKind *const kinds[] = {
    &wl_task_run_stats, &wl_cpu_run_stats, &wl_marker_stats,  &wl_interrupt_stats,
    &wl_function_stats, &wl_syscall_stats, &wl_probe_stats,   &wl_block_stats,
    &wl_work_stats,     &wl_timer_stats,   &wl_off_cpu_stats, &wl_sample_stats,
    &wl_tracer_stats,   &wl_event_stats,
};

const WlStatsKind *wl_stats_kind(guint index)
{
    return index < G_N_ELEMENTS(kinds) ? kinds[index] : NULL;
}

const WlStatsKind *wl_stats_kind_find(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(name, kinds[i]->name))
            return kinds[i];
    return NULL;
}

guint wl_stats_columns(const WlStatsKind *kind, const GArray *rows,
                       guint shown[WL_MAX_STATS_COLUMNS])
{
    guint count = 0;
    for (guint column = 0; kind->columns && kind->columns[column].key; column++) {
        guint row = 0;
        while (row < rows->len && !g_array_index(rows, WlStatsRow, row).cells[column].known)
            row++;
        if (row < rows->len)
            shown[count++] = column;
    }
    return count;
}

gboolean wl_stats_are_timed(const WlStatsKind *kind, const GArray *rows)
{
    for (guint i = 0; kind->timed && i < rows->len; i++)
        if (!g_array_index(rows, WlStatsRow, i).untimed)
            return TRUE;
    return kind->timed && rows->len == 0;
}

static void clear_row(gpointer data)
{
    WlStatsRow *row = data;
    g_free(row->name);
    for (guint i = 0; i < WL_MAX_STATS_COLUMNS; i++)
        g_free(row->cells[i].text);
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const WlStatsRow *left = a, *right = b;
    if (left->items.total != right->items.total)
        return left->items.total < right->items.total ? 1 : -1;
    if (left->items.count != right->items.count)
        return left->items.count < right->items.count ? 1 : -1;
    return strcmp(left->name, right->name);
}

GArray *wl_stats(const WlTrace *trace, const WlStatsKind *kind, const WlScope *scope)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlStatsRow));
    g_array_set_clear_func(rows, clear_row);
    kind->collect(trace, scope, rows);
    g_array_sort(rows, compare_rows);
    return rows;
}
