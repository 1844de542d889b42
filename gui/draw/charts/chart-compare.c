#include "charts/chart-compare.h"

#include <glib/gi18n-lib.h>

#include "charts/chart-data.h"

static void add_layer(WlChart *chart, const WlComparison *comparison, WlCompared table,
                      const char *name, const WlProblems *side)
{
    const WlTrace *trace = side->trace;
    g_auto(WlSeries) samples = {0};
    g_auto(WlSeries) parts = {0};
    if (table == WL_COMPARED_SPANS) {
        wl_spans_by_name(trace, name, &samples);
    } else {
        const WlLatencies *all = wl_latencies(
            trace, table == WL_COMPARED_CYCLES ? WL_LATENCY_CYCLE : comparison->kind, WL_NO_TASK);
        wl_waits_by_name(trace, name, &all->certain, &samples);
        wl_waits_by_name(trace, name, &all->at_least, &parts);
    }
    for (guint32 i = 0; i < parts.length; i++)
        wl_chart_add_lower_bound(chart, parts.points[i]);
    /* The chart knows the tasks of one trace only. */
    for (guint32 i = 0; i < samples.length; i++)
        samples.points[i].task = WL_NO_TASK;
    wl_chart_add_layer(chart, side == comparison->before ? _("Before") : _("After"), WL_NO_TASK,
                       &samples);
}

WlChart *wl_chart_of_comparison(const WlComparison *comparison, WlCompared table, const char *name)
{
    WlChart *chart = wl_chart_new(comparison->after->trace, name, comparison->range);
    chart->comparison = wl_comparison_ref(comparison);
    chart->compared = table;
    add_layer(chart, comparison, table, name, comparison->before);
    add_layer(chart, comparison, table, name, comparison->after);
    wl_chart_finish(chart);
    return chart;
}

WlChart *wl_chart_of_change(const WlComparison *comparison, const WlProblemChange *change)
{
    const WlProblem *problem = change->problem;
    const WlSubject *worst = &problem->worst->subject;
    const char *span = worst->kind == WL_SUBJECT_MARKER
                           ? wl_names_get(problem->worst->trace->names, worst->marker)
                           : NULL;
    if (span && wl_comparison_row(comparison, WL_COMPARED_SPANS, span))
        return wl_chart_of_comparison(comparison, WL_COMPARED_SPANS, span);
    const WlCompareRow *cycles = wl_comparison_row(comparison, WL_COMPARED_CYCLES, problem->task);
    gboolean has_cycles = cycles && cycles->before.waits.count + cycles->after.waits.count > 0;
    return wl_chart_of_comparison(comparison, has_cycles ? WL_COMPARED_CYCLES : WL_COMPARED_WAITS,
                                  problem->task);
}

WlChart *wl_chart_of_main_change(const WlComparison *comparison)
{
    const WlProblemChange *first =
        comparison->changes->len ? &g_array_index(comparison->changes, WlProblemChange, 0) : NULL;
    WlTrend trend = first ? first->trend : WL_TREND_SAME;
    WlCompared table;
    const WlCompareRow *row = trend > WL_TREND_WORSE
                                  ? wl_comparison_find_shift(comparison, WL_TREND_WORSE, &table)
                                  : NULL;
    if (!row && trend == WL_TREND_SAME)
        row = wl_comparison_find_shift(comparison, WL_TREND_BETTER, &table);
    if (row)
        return wl_chart_of_comparison(comparison, table, row->name);
    if (first)
        return wl_chart_of_change(comparison, first);
    for (table = 0; table < WL_N_COMPARED; table++)
        if (comparison->rows[table]->len > 0)
            return wl_chart_of_comparison(
                comparison, table, g_array_index(comparison->rows[table], WlCompareRow, 0).name);
    return NULL;
}
