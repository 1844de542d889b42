/* The facts of all streams in one order, a batch at a time. Each log is freed as it is passed. */
#pragma once

#include "base/merge.h"
#include "trackers/survey.h"

#define WL_MOMENTS_PER_BATCH 65536

typedef struct {
    guint length;
    WlMoment moments[WL_MOMENTS_PER_BATCH];
    WlFact facts[WL_MOMENTS_PER_BATCH];
} WlMomentBatch;

typedef struct {
    WlFactLog *const *logs;
    const WlSurvey *survey;
    struct WlLogPosition *positions;
    WlMerge merge;
} WlMoments;

void wl_moments_init(WlMoments *self, WlFactLog *const *logs, guint n_logs, const WlSurvey *survey);
void wl_moments_clear(WlMoments *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlMoments, wl_moments_clear)
/* Leaves out what the survey has muted. The batch is empty after the last. */
void wl_moments_fill(WlMoments *self, WlMomentBatch *batch);
