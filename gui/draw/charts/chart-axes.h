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
} WlChartAxes;

/* The chart has samples. */
WlChartAxes wl_chart_axes(const WlChart *chart, WlChartLook look, WlBox box);
void wl_chart_axes_paint(const WlChart *chart, WlChartLook look, const WlChartAxes *axes,
                         WlCanvas *canvas);
