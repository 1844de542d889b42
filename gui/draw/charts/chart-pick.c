#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/compare.h"
#include "charts/chart-axes.h"
#include "layout.h"
#include "scatter.h"

#define REACH 10.0

static char *describe_point(const WlChart *chart, const WlPoint *point)
{
    g_autofree char *task =
        point->task == WL_NO_TASK ? NULL : wl_task_title(wl_trace_task(chart->trace, point->task));
    g_autofree char *when = wl_chart_describe_sample(chart, point);
    return g_strjoin("\n", when, task, NULL);
}

static char *pick_point(const WlChart *chart, const WlChartAxes *axes, double x, double y,
                        WlSeries *found)
{
    const WlProbe probe = {.trace = chart->trace, .viewport = axes->viewport, .x = x, .y = y};
    const WlPoint *nearest = NULL;
    double distance = REACH;
    for (guint i = 0; i < chart->n_layers; i++) {
        const WlPoint *point =
            wl_scatter_nearest(&probe, &chart->layers[i].samples, &axes->values, &distance);
        nearest = point ? point : nearest;
    }
    if (!nearest)
        return NULL;
    wl_series_append(found, *nearest);
    return describe_point(chart, nearest);
}

static char *pick_bar(const WlChart *chart, const WlChartAxes *axes, double x, double y,
                      WlSeries *found)
{
    for (guint i = 0; i < chart->n_layers && wl_box_holds(axes->plot, x, y); i++) {
        for (guint32 p = 0; p < chart->layers[i].samples.length; p++) {
            const WlPoint *point = &chart->layers[i].samples.points[p];
            WlBox slot = wl_chart_slot(chart, axes, point->time);
            if (wl_box_holds(slot, x, y)) {
                wl_series_append(found, *point);
                return describe_point(chart, point);
            }
        }
    }
    return NULL;
}

static char *pick_tail(const WlChart *chart, const WlChartAxes *axes, double x, double y,
                       WlSeries *found)
{
    const WlPoint *nearest = NULL;
    double distance = 2 * REACH, share = 0;
    for (guint i = 0; i < chart->n_layers; i++) {
        const WlChartLayer *layer = &chart->layers[i];
        for (guint p = 0; p < layer->tail->len; p++) {
            const WlTailPoint *point = &g_array_index(layer->tail, WlTailPoint, p);
            double own = hypot(wl_axis_place(&axes->values, (double)point->value) - x,
                               wl_axis_place(&axes->amounts, point->share) - y);
            if (own < distance) {
                distance = own;
                share = point->share;
                nearest = &layer->samples.points[point->point];
            }
        }
    }
    if (!nearest)
        return NULL;
    wl_series_append(found, *nearest);
    g_autofree char *words = describe_point(chart, nearest);
    return g_strdup_printf(chart->of_numbers ? _("%s\n%.3g%% are at least this large")
                                             : _("%s\n%.3g%% are at least this long"),
                           words, 100 * share);
}

static int compare_longest_first(gconstpointer a, gconstpointer b, gpointer unused)
{
    return WL_COMPARE(((const WlPoint *)b)->value, ((const WlPoint *)a)->value);
}

static guint64 count_in_bin(const WlChart *chart, WlScale scale, guint bin)
{
    guint64 count = 0;
    for (guint i = 0; i < chart->n_layers; i++)
        count += g_array_index(chart->layers[i].bins[scale], WlBin, bin).count;
    return count;
}

static char *pick_bin(const WlChart *chart, const WlChartAxes *axes, double x, WlSeries *found)
{
    const GArray *bins = chart->layers[0].bins[axes->scale];
    guint nearest = G_MAXUINT;
    double distance = REACH / 2;
    for (guint i = 0; i < bins->len; i++) {
        const WlBin *bin = &g_array_index(bins, WlBin, i);
        double own =
            MAX(wl_chart_bin_edge(axes, bin->from) - x, x - wl_chart_bin_edge(axes, bin->to));
        if (own < distance && count_in_bin(chart, axes->scale, i) > 0) {
            distance = own;
            nearest = i;
        }
    }
    if (nearest == G_MAXUINT)
        return NULL;
    const WlBin *bin = &g_array_index(bins, WlBin, nearest);
    for (guint i = 0; found && i < chart->n_layers; i++)
        wl_points_in_bin(chart->layers[i].samples.points, chart->layers[i].samples.length, bin,
                         found);
    if (found)
        g_qsort_with_data(found->points, (int)found->length, sizeof(WlPoint), compare_longest_first,
                          NULL);
    WlLabel count = wl_format_count(count_in_bin(chart, axes->scale, nearest));
    WlLabel from = wl_chart_value_label(chart, bin->from, 3);
    gint64 last = bin->to - chart->of_numbers;
    if (last <= bin->from)
        return g_strdup_printf(_("%s with the value %s"), count.text, from.text);
    return g_strdup_printf(_("%s from %s to %s"), count.text, from.text,
                           wl_chart_value_label(chart, last, 3).text);
}

char *wl_chart_pick(const WlChart *chart, WlChartLook look, WlBox box, double x, double y,
                    WlSeries *found)
{
    if (chart->n_layers == 0)
        return NULL;
    WlChartAxes axes = wl_chart_axes(chart, look, box);
    g_auto(WlSeries) unwanted = {0};
    if (look.style == WL_CHART_HISTOGRAM)
        return wl_box_holds(axes.plot, x, y) ? pick_bin(chart, &axes, x, found) : NULL;
    return (look.style == WL_CHART_TAIL ? pick_tail
            : wl_chart_has_bars(chart)  ? pick_bar
                                       : pick_point)(chart, &axes, x, y, found ? found : &unwanted);
}
