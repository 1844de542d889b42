/* What the judges share who blame the task that had the CPU. */
#pragma once

#include "explain/judge.h"

/* Whether the scheduler's rules let the occupant keep the queued owner waiting. */
gboolean wl_occupant_has_right(const WlSegment *segment);
/* The task of the main part, unless it is just one of many. */
const WlTask *wl_blame_rival(WlTrial *trial, const WlExplanation *found);
/*
 * `many` takes their number, their time, the main one and its time; `one` takes that task, the CPU
 * and its time.
 */
const char *wl_tell_rivals(WlWords *words, const WlExplanation *found, const char *many,
                           const char *one);
/* Says to give the main part's owner a CPU that stood idle, or else a priority above its rival's.
 */
void wl_advise_outranking(WlWords *words, const WlExplanation *found);
/* The CPU that stood idle longest while the main part's owner waited, if for over half; else -1. */
int wl_find_idle_cpu(const WlExplanation *found, WlTime *idle_time);
