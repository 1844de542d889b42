/*
 * A chart as a widget. A click on a point, or on a bin and then one of its samples, picks it.
 *
 * Signal: "picked" (const WlPoint *sample)
 */
#pragma once

#include <gtk/gtk.h>

#include "chart.h"

#define WL_TYPE_CHART_VIEW (wl_chart_view_get_type())
G_DECLARE_FINAL_TYPE(WlChartView, wl_chart_view, WL, CHART_VIEW, GtkWidget)

/* `trace` is the one whose tasks the samples name. `chart` may be NULL. */
void wl_chart_view_set_chart(WlChartView *self, const WlTrace *trace, const WlChart *chart);
const WlChart *wl_chart_view_chart(WlChartView *self);
void wl_chart_view_set_look(WlChartView *self, WlChartLook look);
WlChartLook wl_chart_view_look(WlChartView *self);

/* Opens the export dialog for its chart. */
void wl_chart_view_export(WlChartView *self);
