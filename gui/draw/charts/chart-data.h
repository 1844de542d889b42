/* The inside of a chart, shared by its making and its painting. */
#pragma once

#include "chart.h"
#include "incidents/comparison.h"
#include "latency/histogram.h"

typedef struct {
    char *label;
    guint32 task;
    WlSeries samples;
    gint64 peak;
    WlDistribution own; /* Only in a comparison. */
    GArray *bins[2];    /* WlBin, by WlScale. */
    GArray *tail;       /* WlTailPoint */
} WlChartLayer;

struct WlChart {
    WlTrace *trace;
    char *title; /* NULL for a marker's. */
    WlName marker;
    /* If set, `title` names one of its rows, and nothing is said of the two layers together. */
    WlComparison *comparison;
    WlCompared compared;
    WlRange range;
    gboolean of_numbers;
    WlChartAcross across;
    char *across_title;
    GStrv names;
    WlChartLayer layers[WL_MAX_CHART_LAYERS + 1]; /* The last only while one is added. */
    guint n_layers, n_others;
    WlSeries others; /* Of the `n_others` layers past the limit, until the chart is finished. */
    WlDistribution all;
    gint64 at_least; /* 0 unless it is above `all.max`. */
};

static inline gboolean wl_chart_layer_is_named(const WlChartLayer *layer)
{
    return layer->label || layer->task != WL_NO_TASK;
}

static inline const char *wl_chart_words(const WlChart *chart, WlNamer *namer, const char *words)
{
    return chart->across_title ? wl_shown_name(namer, WL_NAME_TEXT, words) : words;
}

/* "1.5 ms at 10.070000 s" */
char *wl_chart_describe_sample(const WlChart *chart, const WlPoint *sample);
