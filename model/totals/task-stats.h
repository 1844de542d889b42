/* The table of tasks. */
#pragma once

#include "latency/latency.h"

typedef struct {
    guint32 task;
    WlTime time[WL_N_CLASSES]; /* By WlState. */
    WlTime longest_run;
    guint32 runs;     /* Those that lie at least partly in the range. */
    guint32 switches; /* Times switched in. */
    guint32 migrations;
    WlLatencyRow latency;
} WlTaskStats;

/* WlTaskStats for each task that ran or waited in `range`, by falling run time. */
GArray *wl_task_stats(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                      WlRange range);
