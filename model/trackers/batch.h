/* The queued events of all lanes in one order. Slices of its time are merged side by side. */
#pragma once

#include "trackers/lane.h"
#include "trackers/timers.h"

#define WL_BATCH_SLICES 8

/* Starts zeroed. */
typedef struct {
    WlTrackedEvent *events;
    WlDue *dues; /* Of those that are a timer's wake-ups. */
    guint length, capacity;

    guint n_lanes;
    struct WlQueuePart *parts;
    WlTime cuts[WL_BATCH_SLICES];
    struct {
        _Alignas(WL_CACHE_LINE_SIZE) WlSeries points;
    } orders[WL_BATCH_SLICES];
} WlBatch;

void wl_batch_clear(WlBatch *self);
/* Takes from the filled lanes all that no event still to be queued can precede. */
void wl_batch_take(WlBatch *self, WlLane *lanes, guint n_lanes);
/* Each slice must be merged before the lanes are filled again. */
void wl_batch_merge(WlBatch *self, guint slice);
