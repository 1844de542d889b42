/* Which samples the Latency page plots, and how they are split into layers. */
#pragma once

#include "chart.h"
#include "query.h"

typedef enum {
    WL_PLOT_LATENCY,
    WL_PLOT_PERIODS,
    WL_PLOT_MARKER,
} WlPlotted;

/* In the order of the page's drop-down. */
typedef enum {
    WL_SPLIT_NONE,
    WL_SPLIT_BY_TASK,
    WL_SPLIT_BY_CPU,
} WlSplit;

typedef struct {
    WlQuery query;
    WlPlotted plotted;
    WlName marker;
    gboolean chosen_only;
    WlSplit split;
} WlChartRequest;

WlChart *wl_chart_request_run(const WlChartRequest *request);
/* "Wake-up latency", "Periods", "Span “cycle”" */
char *wl_plotted_title(const WlTrace *trace, WlPlotted plotted, WlLatencyKind kind, WlName marker);
