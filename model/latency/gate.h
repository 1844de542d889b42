/* What can be said of the longest wait, so that it can be held against a limit. */
#pragma once

#include "latency/latency.h"

typedef struct {
    guint64 n_measured;
    WlWait certain; /* The wait with the longest certain part. Its task may be WL_NO_TASK. */
    /* The longest stretch in which the trace cannot rule out a wait; its value may be 0. */
    WlPoint possible;
} WlWaitBounds;

/* Of the waits that start in `range`. `chosen` may be NULL, for all tasks. */
WlWaitBounds wl_wait_bounds(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                            WlRange range);
