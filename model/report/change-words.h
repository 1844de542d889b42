/* A comparison of two traces in words. A namer may be NULL; the caller frees what is not const. */
#pragma once

#include "base/namer.h"
#include "incidents/comparison.h"

/* "gone", as in JSON. */
const char *wl_trend_name(WlTrend trend);
const char *wl_tell_trend(const WlProblemChange *change);
/* "Cycles", "Marker spans", "Wake-up latency" */
const char *wl_tell_compared(const WlComparison *comparison, WlCompared table);
/* "audio’s missed periods went from 2 to 0", "1 problem is new" */
char *wl_tell_comparison_title(const WlComparison *comparison, WlNamer *namer);
/* Sentences that follow it: the other changes, and what could not be judged. */
char *wl_tell_comparison(const WlComparison *comparison);
/* "Gone: audio, waiting for logger. Before: once, 30.3 ms. After: never." */
char *wl_tell_change(const WlProblemChange *change, WlNamer *namer);
