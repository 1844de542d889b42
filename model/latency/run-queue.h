#pragma once

#include "trace.h"

/* The depth at which classes end: digests tell 1 to 6 apart, and lump the rest together. */
#define WL_DEEP_QUEUE (WL_N_CLASSES - 1)

/*
 * How many tasks wait for a CPU, besides the one that it runs. A step's payload is the depth, and
 * its class is the depth up to WL_DEEP_QUEUE. Made at the first call, and owned by the trace.
 */
const WlSteps *wl_run_queue(const WlTrace *trace, guint cpu);
/* The same as points, for drawing as a counter without losing a peak. */
const WlSeries *wl_run_queue_series(const WlTrace *trace, guint cpu);
