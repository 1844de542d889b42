/* The table of marker spans, by name. */
#include <glib/gi18n-lib.h>

#include "latency/samples.h"
#include "totals/kinds.h"

enum {
    PERIOD,
    LONGEST_PERIOD
};

static const WlStatsColumn columns[] = {
    [PERIOD] = {"period_ns", N_("Period"), WL_STATS_DURATION},
    [LONGEST_PERIOD] = {"longest_period_ns", N_("Longest period"), WL_STATS_DURATION},
    {0},
};

/* From each start to the next, on whichever thread. `spans` are in time order. */
static void fill_periods(const WlTrace *trace, const WlSeries *spans, WlStatsRow *row)
{
    if (spans->length < 3)
        return;
    guint32 count = spans->length - 1;
    wl_autobulk gint64 *periods = WL_BULK(gint64, count);
    gint64 longest = 0;
    for (guint32 i = 0; i < count; i++) {
        periods[i] = spans->points[i + 1].time - spans->points[i].time;
        longest = MAX(longest, periods[i]);
    }
    row->cells[PERIOD] = wl_stats_number((double)wl_median_of(periods, count));
    /* A lost span would double one. */
    if (trace->n_gaps == 0 &&
        !wl_trace_is_blind(trace, spans->points[0].time, spans->points[count].time))
        row->cells[LONGEST_PERIOD] = wl_stats_number((double)longest);
}

/* A span whose CPU is not known counts only if `any_cpu` will do. */
static void group_spans(const WlTask *task, const WlNest *nest, const WlSieve *sieve,
                        gboolean any_cpu, GHashTable *groups)
{
    WlPoint span;
    for (WlNestPlace place = {0}; wl_next_whole_span(task, nest, &place, &span);) {
        if (!wl_sieve_has_time(sieve, span.time) || !wl_sieve_has_task(sieve, task->id, span.time))
            continue;
        WlName name = span.tag;
        span.tag = wl_steps_at(&task->cpus, span.time, G_MAXUINT32);
        if (any_cpu || (span.tag != G_MAXUINT32 && sieve->cpus[span.tag]))
            wl_stats_groups_add(groups, name, span);
    }
}

static void collect_markers(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    gboolean any_cpu = !scope->cpus || scope->cpus->len == 0;
    g_autoptr(GHashTable) groups = wl_stats_groups_new();
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        if (!wl_selection_has(sieve.tasks, id))
            continue;
        group_spans(task, &task->markers, &sieve, any_cpu, groups);
        group_spans(task, &task->async_markers, &sieve, any_cpu, groups);
    }
    GHashTableIter iter;
    gpointer name, spans;
    for (g_hash_table_iter_init(&iter, groups); g_hash_table_iter_next(&iter, &name, &spans);) {
        wl_series_sort(spans);
        wl_stats_add_row(rows, g_strdup(wl_names_get(trace->names, GPOINTER_TO_UINT(name))), spans);
        if (any_cpu)
            fill_periods(trace, spans, &g_array_index(rows, WlStatsRow, rows->len - 1));
    }
}

const WlStatsKind wl_marker_stats = {
    .name = "marker",
    .heading = N_("Marker"),
    .count_heading = N_("Spans"),
    .description = N_("Marker spans, by name"),
    .timed = TRUE,
    .collect = collect_markers,
    .columns = columns,
};
