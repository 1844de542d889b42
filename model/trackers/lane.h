/*
 * The facts of one CPU in order, a queue at a time. What concerns only that CPU is tracked on the
 * way and goes no further. Each log is freed as it is passed.
 */
#pragma once

#include "base/merge.h"
#include "trackers/interrupts.h"
#include "trackers/prescan.h"

typedef struct {
    _Alignas(WL_CACHE_LINE_SIZE) WlTrackedEvent *queue;
    guint first, end, capacity;
    guint n_taken; /* From the logs; it may wrap. */
    WlMerge merge; /* Of the logs that have facts left. */
    struct WlLogPosition *positions;
    const WlPrescan *prescan;
    WlInterrupts *interrupts;
} WlLane;

/* `logs` is by stream. */
void wl_lane_init(WlLane *self, WlTrace *trace, guint cpu, WlFactLog *const *logs,
                  const WlPrescan *prescan, WlInterruptIds *ids);
void wl_lane_clear(WlLane *self);
void wl_lane_widen(WlLane *self);
/* Leaves out duplicates, and ends early if the job stops. Lanes may be filled side by side. */
void wl_lane_fill(WlLane *self, WlJob *job);

static inline gboolean wl_lane_has_more_to_queue(const WlLane *self)
{
    return self->merge.count > 0;
}
