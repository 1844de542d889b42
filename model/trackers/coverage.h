/*
 * Which tasks a filtered recording followed.
 *
 * The filter keeps a switch if either of its tasks is followed. A task that was caught running, or
 * gone, with no switch to say so is not followed, and neither is idle. So whoever swapped places
 * with one of those is; of the others nothing is sure, and they are marked as partial.
 */
#pragma once

#include "trace.h"

/* Sets `filtered` and each task's `partial`, which on entry marks those that were caught. */
void wl_find_partial_tasks(WlTrace *trace, guint64 contradictions, gboolean misses_switches);
