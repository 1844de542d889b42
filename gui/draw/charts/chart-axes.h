/* Where a chart's plot lies in its box, and what its two axes span. */
#pragma once

#include "axis.h"
#include "charts/chart-data.h"

#define WL_CHART_LINE 18.0

typedef struct {
    WlBox plot;
    WlAxis values;       /* Upward in a scatter plot, else across. */
    WlAxis amounts;      /* Counts or shares, upward; not in a scatter plot. */
    WlViewport viewport; /* Of a scatter plot. */
    WlScale scale;
    double bin_shift; /* So that the bar of a whole number stands over its tick. */
} WlChartAxes;

static inline double wl_chart_bin_edge(const WlChartAxes *axes, gint64 edge)
{
    return wl_axis_place(&axes->values, (double)edge + axes->bin_shift);
}

/* The column of the plot that belongs to one of the chart's names. */
static inline WlBox wl_chart_slot(const WlChart *chart, const WlChartAxes *axes, gint64 index)
{
    double width = axes->plot.width / g_strv_length(chart->names);
    return (WlBox){axes->plot.x + (double)index * width, axes->plot.y, width, axes->plot.height};
}

/* The chart has samples. */
WlChartAxes wl_chart_axes(const WlChart *chart, WlChartLook look, WlBox box);
void wl_chart_axes_paint(const WlChart *chart, WlChartLook look, const WlChartAxes *axes,
                         WlCanvas *canvas);
