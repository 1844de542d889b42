/* Samples such as latencies as a scatter plot, a histogram or a tail plot, alone or overlaid. */
#pragma once

#include "hit.h"
#include "latency/distribution.h"

typedef enum {
    WL_CHART_SCATTER,
    WL_CHART_HISTOGRAM,
    WL_CHART_TAIL, /* The share of samples at or above each value, log-log. */
} WlChartStyle;

typedef struct WlChart WlChart;

/* `title` names the quantity, such as "Wake-up latency". Only samples in `range` are taken. */
WlChart *wl_chart_new(const WlTrace *trace, const char *title, WlRange range);
/* The same for samples that are plain numbers, of either sign, rather than durations. */
WlChart *wl_chart_new_of_numbers(const WlTrace *trace, const char *title, WlRange range);
/* The same for the lengths of the spans that have this name. */
WlChart *wl_chart_new_of_marker(const WlTrace *trace, WlName marker, WlRange range);
WlChart *wl_chart_ref(const WlChart *chart);
void wl_chart_unref(WlChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlChart, wl_chart_unref)

/* What the `time` of a scatter plot's samples stands for. */
typedef enum {
    WL_ACROSS_TIME,
    WL_ACROSS_DURATIONS,
    WL_ACROSS_NUMBERS,
    WL_ACROSS_NAMES, /* An index into the names. Each sample is a bar. */
} WlChartAcross;

/*
 * For a plot of the user's own columns. Its axis then spans just the samples, and all its words may
 * hold names from the trace. Takes `names`.
 */
void wl_chart_set_across(WlChart *chart, WlChartAcross across, const char *title, GStrv names);
/* NULL unless that was called. */
const char *wl_chart_across_title(const WlChart *chart, WlNamer *namer);
gboolean wl_chart_has_bars(const WlChart *chart);

#define WL_MAX_CHART_LAYERS 8

/*
 * Copies the samples, unless there are none. The layer has the name and colour of `task`; for
 * WL_NO_TASK, `label` and a colour of its own. Past the limit, those with the lowest peaks become
 * one layer.
 */
void wl_chart_add_layer(WlChart *chart, const char *label, guint32 task, const WlSeries *samples);
/* A wait of which only this much is known. The longest is shown if it exceeds all samples. */
void wl_chart_add_lower_bound(WlChart *chart, WlPoint part);
/* Works out bins, tails and percentiles. From then on any thread may draw the chart. */
void wl_chart_finish(WlChart *chart);

/* A finished chart of one kind of latency: a layer for each of `tasks`, or one for all if none. */
WlChart *wl_chart_of_latency(const WlTrace *trace, WlLatencyKind kind, const WlSelection *tasks,
                             WlRange range);

typedef struct {
    WlChartStyle style;
    gboolean linear;  /* The axis of values; a tail of durations is always log. */
    gint64 threshold; /* Drawn as a line, with the count above it; 0 for none. */
} WlChartLook;

/* With its axes, percentiles and legend, all inside `box`. */
void wl_chart_paint(const WlChart *chart, WlChartLook look, WlCanvas *canvas, WlBox box);

/* `namer` may be NULL. */
char *wl_chart_title(const WlChart *chart, WlNamer *namer);
/* A duration to this many digits, or a plain number in full. */
WlLabel wl_chart_value_label(const WlChart *chart, gint64 value, int digits);
/* Of all layers together. */
WlDistribution wl_chart_distribution(const WlChart *chart);
/* The highest value, after “≥” if it is a lower bound. */
WlLabel wl_chart_peak_label(const WlChart *chart);
guint64 wl_chart_count_above(const WlChart *chart, gint64 threshold);
/*
 * Fills the empty `found` with the samples of the point or bin at x, y, the longest first, and
 * returns words for a tooltip; or NULL if there are none. `found` may be NULL.
 */
char *wl_chart_pick(const WlChart *chart, WlChartLook look, WlBox box, double x, double y,
                    WlSeries *found);
