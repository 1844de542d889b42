/* Two recordings side by side. Thread ids differ from run to run, so tasks are matched by name. */
#pragma once

#include "latency/latency.h"
#include "role.h"

/* All the tasks of one name in one trace. */
typedef struct {
    guint n_tasks;      /* That waited; 0 if the name is absent from this trace. */
    guint32 worst_task; /* The one with the longest wait, or WL_NO_TASK. */
    int priority;       /* Of that one. */
    WlDistribution waits;
} WlCompareSide;

typedef struct {
    char *name;
    WlTier tier; /* The best on either side. */
    WlCompareSide before, after;
} WlCompareRow;

/*
 * WlCompareRow for each name with a certain wait that starts in `range`. Those on both sides come
 * first, by tier and then by how much worse their longest wait became.
 */
GArray *wl_compare(const WlTrace *before, const WlTrace *after, WlLatencyKind kind, WlRange range);

/* Fills the empty `series` with the certain waits of all tasks of that name, to plot a row. */
void wl_waits_by_name(const WlTrace *trace, const char *name, WlLatencyKind kind, WlSeries *series);
