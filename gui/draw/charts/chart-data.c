#include "charts/chart-data.h"

#include <glib/gi18n-lib.h>

#include "latency/samples.h"
#include "plots/plot.h"
#include "report/change-words.h"

#define MAX_BINS 72

WlChart *wl_chart_new(const WlTrace *trace, const char *title, WlRange range)
{
    WlChart *chart = g_atomic_rc_box_new0(WlChart);
    chart->trace = wl_trace_ref(trace);
    chart->title = g_strdup(title);
    chart->range = range;
    return chart;
}

WlChart *wl_chart_new_of_numbers(const WlTrace *trace, const char *title, WlRange range)
{
    WlChart *chart = wl_chart_new(trace, title, range);
    chart->of_numbers = TRUE;
    return chart;
}

WlChart *wl_chart_new_of_marker(const WlTrace *trace, WlName marker, WlRange range)
{
    WlChart *chart = wl_chart_new(trace, NULL, range);
    chart->marker = marker;
    return chart;
}

void wl_chart_set_across(WlChart *chart, WlChartAcross across, const char *title, GStrv names)
{
    chart->across = across;
    chart->across_title = g_strdup(title);
    chart->names = names;
}

const char *wl_chart_across_title(const WlChart *chart, WlNamer *namer)
{
    return wl_chart_words(chart, namer, chart->across_title);
}

gboolean wl_chart_has_bars(const WlChart *chart)
{
    return chart->across == WL_ACROSS_NAMES;
}

char *wl_chart_describe_sample(const WlChart *chart, const WlPoint *sample)
{
    WlLabel value = wl_chart_value_label(chart, sample->value, 4);
    if (chart->across == WL_ACROSS_TIME)
        return g_strdup_printf(_("%s at %s s"), value.text,
                               wl_format_seconds(sample->time, 6).text);
    WlLabel place = wl_plot_value_label(chart->across == WL_ACROSS_DURATIONS, sample->time, 4);
    return g_strdup_printf(_("%s where %s is %s"), value.text, chart->across_title,
                           wl_chart_has_bars(chart) ? chart->names[sample->time] : place.text);
}

WlChart *wl_chart_ref(const WlChart *chart)
{
    return g_atomic_rc_box_acquire((WlChart *)chart);
}

static void clear_layer(WlChartLayer *layer)
{
    g_free(layer->label);
    wl_series_clear(&layer->samples);
    g_clear_pointer(&layer->bins[WL_SCALE_LINEAR], g_array_unref);
    g_clear_pointer(&layer->bins[WL_SCALE_LOG], g_array_unref);
    g_clear_pointer(&layer->tail, g_array_unref);
}

static void clear_chart(gpointer data)
{
    WlChart *chart = data;
    for (guint i = 0; i < chart->n_layers; i++)
        clear_layer(&chart->layers[i]);
    wl_series_clear(&chart->others);
    g_free(chart->title);
    g_free(chart->across_title);
    g_strfreev(chart->names);
    g_clear_pointer(&chart->comparison, wl_comparison_unref);
    wl_trace_unref(chart->trace);
}

void wl_chart_unref(WlChart *chart)
{
    g_atomic_rc_box_release_full(chart, clear_chart);
}

/* Merges the layer with the lowest peak into the others. */
static void demote_lowest(WlChart *chart)
{
    WlChartLayer *lowest = chart->layers, *end = chart->layers + chart->n_layers;
    for (WlChartLayer *layer = chart->layers; layer < end; layer++)
        lowest = layer->peak <= lowest->peak ? layer : lowest;
    for (guint32 i = 0; i < lowest->samples.length; i++)
        wl_series_append(&chart->others, lowest->samples.points[i]);
    chart->n_others++;
    clear_layer(lowest);
    memmove(lowest, lowest + 1, (end - lowest - 1) * sizeof *lowest);
    chart->n_layers--;
}

void wl_chart_add_layer(WlChart *chart, const char *label, guint32 task, const WlSeries *samples)
{
    guint32 count = 0;
    const WlPoint *points = wl_series_slice(samples, chart->range, &count);
    if (!points)
        return;
    gint64 peak = G_MININT64;
    for (guint32 i = 0; i < count; i++)
        peak = MAX(peak, points[i].value);
    chart->layers[chart->n_layers++] = (WlChartLayer){
        .label = g_strdup(label),
        .task = task,
        .peak = peak,
        .samples = {g_memdup2(points, count * sizeof *points), count, count, NULL},
    };
    while (chart->n_layers > WL_MAX_CHART_LAYERS - (chart->n_others > 0))
        demote_lowest(chart);
}

void wl_chart_add_lower_bound(WlChart *chart, WlPoint part)
{
    if (part.time >= chart->range.from && part.time <= chart->range.to)
        chart->at_least = MAX(chart->at_least, part.value);
}

static WlDistribution distribution_of_all(const WlChart *chart)
{
    if (chart->n_layers == 1)
        return wl_distribution_of(chart->layers[0].samples.points, chart->layers[0].samples.length);
    g_auto(WlSeries) all = {0};
    for (guint i = 0; i < chart->n_layers; i++)
        for (guint32 p = 0; p < chart->layers[i].samples.length; p++)
            wl_series_append(&all, chart->layers[i].samples.points[p]);
    return wl_distribution_of(all.points, all.length);
}

static gint64 divide_down(gint64 value, gint64 width)
{
    return value / width - (value % width < 0);
}

static gint64 edge_of(gint64 bin, gint64 width)
{
    gint64 edge;
    return !__builtin_mul_overflow(bin, width, &edge) ? edge : bin < 0 ? G_MININT64 : G_MAXINT64;
}

/* Like a linear wl_histogram(), which takes only durations. */
static GArray *bin_numbers(const WlSeries *samples, gint64 least, gint64 most)
{
    gint64 width = 1;
    for (guint turn = 0; ((guint64)most - (guint64)least) / width >= MAX_BINS - 1; turn++)
        width = turn % 3 == 1 ? width / 2 * 5 : width * 2;
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(WlBin));
    gint64 first = divide_down(least, width);
    for (gint64 i = 0; i <= divide_down(most, width) - first; i++) {
        gint64 bin = first + i;
        gint64 to = bin == G_MAXINT64 ? bin : edge_of(bin + 1, width);
        g_array_append_vals(bins, &(WlBin){edge_of(bin, width), to, 0, WL_NO_POINT}, 1);
    }
    for (guint32 i = 0; i < samples->length; i++) {
        gint64 value = samples->points[i].value;
        WlBin *bin = &g_array_index(bins, WlBin, divide_down(value, width) - first);
        if (bin->count++ == 0 || value > samples->points[bin->highest].value)
            bin->highest = i;
    }
    return bins;
}

void wl_chart_finish(WlChart *chart)
{
    if (chart->n_others > 0) {
        wl_series_sort(&chart->others);
        chart->layers[chart->n_layers++] = (WlChartLayer){
            .label = g_strdup_printf(ngettext("%s other", "%s others", chart->n_others),
                                     wl_format_count(chart->n_others).text),
            .task = WL_NO_TASK,
            .samples = chart->others,
        };
        chart->others = (WlSeries){0};
    }
    chart->all = distribution_of_all(chart);
    if (chart->at_least <= chart->all.max)
        chart->at_least = 0;
    for (guint i = 0; i < chart->n_layers; i++) {
        WlChartLayer *layer = &chart->layers[i];
        const WlSeries *samples = &layer->samples;
        for (WlScale scale = WL_SCALE_LINEAR; scale <= WL_SCALE_LOG; scale++)
            layer->bins[scale] =
                chart->of_numbers && scale == WL_SCALE_LINEAR
                    ? bin_numbers(samples, chart->all.min, chart->all.max)
                    : wl_histogram(samples->points, samples->length, chart->all.min, chart->all.max,
                                   scale, MAX_BINS);
        layer->tail = wl_tail(samples->points, samples->length);
        if (chart->comparison)
            layer->own = wl_distribution_of(samples->points, samples->length);
        wl_series_prepare(samples);
    }
}

static void add_waits_of(WlChart *chart, WlLatencyKind kind, const WlSelection *tasks,
                         const WlTask *task)
{
    g_auto(WlSeries) measured = {0};
    WlWait wait;
    for (guint32 position = 0; wl_next_wait(chart->trace, task, kind, &position, &wait);) {
        WlPoint point = {wait.start, wait.certain_end - wait.start, task->id, wait.cpu};
        if (!wl_selection_covers(tasks, task->id, wait.start))
            continue;
        if (wl_wait_is_measured(&wait))
            wl_series_append(&measured, point);
        else
            wl_chart_add_lower_bound(chart, point);
    }
    wl_series_sort(&measured);
    wl_chart_add_layer(chart, NULL, task->id, &measured);
}

WlChart *wl_chart_of_latency(const WlTrace *trace, WlLatencyKind kind, const WlSelection *tasks,
                             WlRange range)
{
    WlChart *chart = wl_chart_new(trace, wl_latency_kind_label(kind), range);
    for (guint i = 0; tasks && i < tasks->ids->len; i++)
        add_waits_of(chart, kind, tasks,
                     wl_trace_task(trace, g_array_index(tasks->ids, guint32, i)));
    if (!tasks) {
        const WlLatencies *all = wl_latencies(trace, kind, WL_NO_TASK);
        wl_chart_add_layer(chart, NULL, WL_NO_TASK, &all->certain);
        for (guint32 i = 0; i < all->at_least.length; i++)
            wl_chart_add_lower_bound(chart, all->at_least.points[i]);
    }
    wl_chart_finish(chart);
    return chart;
}

char *wl_chart_title(const WlChart *chart, WlNamer *namer)
{
    if (chart->comparison && chart->compared != WL_COMPARED_SPANS)
        return g_strdup_printf(_("%s of %s"), wl_tell_compared(chart->comparison, chart->compared),
                               wl_shown_name(namer, WL_NAME_TASK, chart->title));
    if (chart->title && !chart->comparison)
        return g_strdup(wl_chart_words(chart, namer, chart->title));
    const char *marker =
        chart->title ? chart->title : wl_names_get(chart->trace->names, chart->marker);
    return g_strdup_printf(_("Span “%s”"), wl_shown_name(namer, WL_NAME_MARKER, marker));
}

WlLabel wl_chart_value_label(const WlChart *chart, gint64 value, int digits)
{
    return wl_plot_value_label(!chart->of_numbers, value, digits);
}

WlDistribution wl_chart_distribution(const WlChart *chart)
{
    return chart->all;
}

WlLabel wl_chart_peak_label(const WlChart *chart)
{
    return chart->at_least ? wl_format_lower_bound(chart->at_least, 3)
                           : wl_chart_value_label(chart, chart->all.max, 3);
}

guint64 wl_chart_count_above(const WlChart *chart, gint64 threshold)
{
    guint64 count = 0;
    for (guint i = 0; i < chart->n_layers; i++)
        count += wl_count_above(chart->layers[i].samples.points, chart->layers[i].samples.length,
                                threshold);
    return count;
}
