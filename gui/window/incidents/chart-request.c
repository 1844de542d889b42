#include "incidents/chart-request.h"

#include <glib/gi18n.h>

#include "base/compare.h"
#include "latency/samples.h"
#include "totals/stats.h"

typedef struct {
    guint32 task;
    gint64 most;
    WlSeries samples;
} Share;

char *wl_plotted_title(const WlTrace *trace, WlPlotted plotted, WlLatencyKind kind, WlName marker)
{
    if (plotted == WL_PLOT_MARKER)
        return g_strdup_printf(_("Span “%s”"), wl_names_get(trace->names, marker));
    return g_strdup(plotted == WL_PLOT_PERIODS ? _("Periods") : wl_latency_kind_label(kind));
}

static void add_periods(const WlTrace *trace, const guint8 *wanted, gboolean by_choice,
                        WlSeries *all)
{
    for (guint id = trace->n_cpus; id < trace->tasks->len; id++) {
        g_auto(WlSeries) periods = {0};
        if (wanted[id])
            wl_task_periods(trace, wl_trace_task(trace, id), &periods);
        /* Unless a task was asked for, only one that wakes regularly is plotted. */
        if (periods.length == 0 ||
            (!by_choice && wl_cycles_of(trace, wl_trace_task(trace, id))->period == 0))
            continue;
        for (guint32 i = 0; i < periods.length; i++)
            wl_series_append(all, periods.points[i]);
    }
    wl_series_sort(all);
}

static void gather(const WlChartRequest *request, WlChart *chart, WlSeries *samples)
{
    const WlQuery *query = &request->query;
    gboolean by_choice = request->chosen_only && query->chosen->len > 0;
    g_autofree guint8 *wanted =
        wl_scope_flags(by_choice ? query->chosen : NULL, query->trace->tasks->len);
    g_auto(WlSeries) own = {0};
    const WlSeries *all = &own;
    if (request->plotted == WL_PLOT_PERIODS)
        add_periods(query->trace, wanted, by_choice, &own);
    else if (request->plotted == WL_PLOT_MARKER)
        wl_marker_durations(query->trace, request->marker, WL_NO_TASK, &own);
    else {
        const WlLatencies *latencies = wl_latencies(query->trace, query->kind, WL_NO_TASK);
        all = &latencies->certain;
        for (guint32 i = 0; i < latencies->at_least.length; i++)
            if (wanted[latencies->at_least.points[i].task])
                wl_chart_add_lower_bound(chart, latencies->at_least.points[i]);
    }

    guint32 count = 0;
    const WlPoint *points = wl_series_slice(all, query->range, &count);
    for (guint32 i = 0; points && i < count; i++)
        if (wanted[points[i].task])
            wl_series_append(samples, points[i]);
}

static int compare_worst_first(gconstpointer a, gconstpointer b, gpointer unused)
{
    return WL_COMPARE(((const Share *)b)->most, ((const Share *)a)->most);
}

static void add_task_layers(WlChart *chart, const WlTrace *trace, const WlSeries *samples)
{
    g_autofree Share *shares = g_new0(Share, trace->tasks->len);
    for (guint32 i = 0; i < samples->length; i++) {
        Share *share = &shares[samples->points[i].task];
        share->task = samples->points[i].task;
        share->most = MAX(share->most, samples->points[i].value);
        wl_series_append(&share->samples, samples->points[i]);
    }
    g_qsort_with_data(shares, (int)trace->tasks->len, sizeof *shares, compare_worst_first, NULL);
    for (guint i = 0; i < trace->tasks->len; i++) {
        wl_chart_add_layer(chart, NULL, shares[i].task, &shares[i].samples);
        wl_series_clear(&shares[i].samples);
    }
}

WlChart *wl_chart_request_run(const WlChartRequest *request)
{
    const WlTrace *trace = request->query.trace;
    g_autofree char *title =
        wl_plotted_title(trace, request->plotted, request->query.kind, request->marker);
    WlChart *chart = request->plotted == WL_PLOT_MARKER
                         ? wl_chart_new_of_marker(trace, request->marker, request->query.range)
                         : wl_chart_new(trace, title, request->query.range);
    g_auto(WlSeries) samples = {0};
    gather(request, chart, &samples);
    if (request->split == WL_SPLIT_BY_TASK) {
        add_task_layers(chart, trace, &samples);
    } else if (request->split == WL_SPLIT_BY_CPU) {
        g_autoptr(GArray) by_cpu = wl_split_by_cpu(trace, samples.points, samples.length);
        for (guint cpu = 0; cpu < by_cpu->len; cpu++) {
            g_autofree char *label = wl_cpu_row.title(trace, cpu);
            wl_chart_add_layer(chart, label, WL_NO_TASK, &g_array_index(by_cpu, WlSeries, cpu));
        }
    } else {
        wl_chart_add_layer(chart, NULL, WL_NO_TASK, &samples);
    }
    wl_chart_finish(chart);
    return chart;
}
