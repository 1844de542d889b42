/* Two traces' distributions side by side. Thread ids differ from run to run, so names are matched.
 */
#pragma once

#include "latency/latency.h"
#include "role.h"

/* All the tasks of one name in one trace. */
typedef struct {
    guint n_tasks;        /* That waited; 0 if the name is absent from this trace. */
    guint32 worst_task;   /* The one with the longest wait, or WL_NO_TASK. */
    int priority;         /* Of that one. */
    WlDistribution waits; /* The measured ones. */
    WlTime at_least;      /* The longest certain part of the others, */
    WlTime at_most;       /* and the longest that one of them may be. */
    WlTime still_waiting; /* The longest wait of any kind that is open at the end. */
    WlRange p50, p99;     /* Within which the true ones lie, all but certainly. */
    guint missed;         /* Cycles that outlasted their period. */
} WlCompareSide;

static inline WlTime wl_compare_worst(const WlCompareSide *side)
{
    return MAX(side->waits.max, side->at_least);
}

typedef enum {
    WL_CHANGE_EXACT,
    WL_CHANGE_AT_LEAST,
    WL_CHANGE_STILL_WAITING, /* No worse in this kind, but only because the task no longer runs. */
    WL_CHANGE_UNKNOWN,
    WL_CHANGE_UNMATCHED,
} WlChangeKind;

typedef enum {
    WL_TREND_NEW,
    WL_TREND_WORSE,
    WL_TREND_GONE,
    WL_TREND_BETTER,
    WL_TREND_SAME, /* Or not shown to differ. */
    WL_N_TRENDS,
} WlTrend;

typedef struct {
    char *name;
    WlTier tier; /* The best on either side. */
    WlCompareSide before, after;
    WlChangeKind change_kind;
    WlTime change; /* Of the longest wait; 0 if unknown. */
    WlTrend p50_trend, p99_trend;
} WlCompareRow;

/*
 * WlCompareRow for each name with a wait that starts in `range`. Those on both sides come
 * first, by tier and then by how much worse their longest wait became. `names` may be NULL.
 */
GArray *wl_compare(const WlTrace *before, const WlTrace *after, const char *const *names,
                   WlLatencyKind kind, WlRange range);

/* Likewise, for each name of marker spans. */
GArray *wl_compare_spans(const WlTrace *before, const WlTrace *after, const char *const *names,
                         WlRange range);

/* These fill the empty `series`, to plot a row: with the points of all tasks of that name, */
void wl_waits_by_name(const WlTrace *trace, const char *name, const WlSeries *all,
                      WlSeries *series);
/* or with all spans of that name. */
void wl_spans_by_name(const WlTrace *trace, const char *name, WlSeries *series);
