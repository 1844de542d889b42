/* The facts of all streams in one order, a batch at a time. Each log is freed as it is passed. */
#pragma once

#include "base/merge.h"
#include "trackers/prescan.h"

#define WL_EVENTS_PER_BATCH 65536

typedef struct {
    guint length;
    WlTrackedEvent events[WL_EVENTS_PER_BATCH];
    WlFact facts[WL_EVENTS_PER_BATCH];
} WlEventBatch;

typedef struct {
    WlFactLog *const *logs;
    const WlPrescan *prescan;
    struct WlLogPosition *positions;
    WlMerge merge;
} WlEventMerge;

void wl_event_merge_init(WlEventMerge *self, WlFactLog *const *logs, guint n_logs,
                         const WlPrescan *prescan);
void wl_event_merge_clear(WlEventMerge *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlEventMerge, wl_event_merge_clear)
/* Leaves out duplicates. The batch is empty after the last. */
void wl_event_merge_fill(WlEventMerge *self, WlEventBatch *batch);
