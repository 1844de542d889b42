/*
 * Marker spans from the pairs of pair-events.h.
 *
 * A callback nests among its thread's markers. A GPU's or a display's span is no thread's time, and
 * no thread's states explain it, so it becomes an asynchronous marker of the first idle task.
 */
#pragma once

#include "trackers/markers.h"
#include "trackers/scheduler.h"

typedef struct WlPairs WlPairs;

WlPairs *wl_pairs_new(WlTrace *trace, WlScheduler *scheduler, WlMarkers *markers);
void wl_pairs_free(WlPairs *self);
void wl_pairs_feed(WlPairs *self, const WlTrackedEvent *event);
/* Call once tasks have their names. Returns how many spans overlapped too deeply to be kept. */
guint64 wl_pairs_finish(WlPairs *self);
