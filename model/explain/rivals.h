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
