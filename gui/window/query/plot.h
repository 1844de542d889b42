/* Two columns of a query's answer as a chart. */
#pragma once

#include "chart.h"
#include "query/result.h"

typedef struct {
    int across, upward; /* `upward` holds numbers. */
    int split;          /* A layer for each of its values; or -1. */
} WlSqlPlot;

/* What most likely says something. `upward` is -1 if nothing can be plotted. */
WlSqlPlot wl_sql_plot_suggest(const WlSqlResult *result);
gboolean wl_sql_plot_takes_upward(const WlSqlResult *result, guint column);
/* A sample's tag is its row. */
WlChart *wl_sql_plot_chart(const WlSqlResult *result, WlSqlPlot plot);
