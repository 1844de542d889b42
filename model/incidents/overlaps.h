/* Finds the suspects that overlap a stretch of time, without looking at the others. */
#pragma once

#include "incidents/suspects.h"

typedef struct {
    const WlPoint *by_start;
    guint count;
    WlTime *latest_ends;
} WlOverlaps;

/* A point for each WlSuspect, in order of time: its start, its end, and its index as the tag. */
void wl_sort_by_start(const WlArray *suspects, WlSeries *points);

/* Of any run of those points, which must outlive it. */
WlOverlaps wl_overlaps(const WlPoint *by_start, guint count);
void wl_overlaps_clear(WlOverlaps *self);

/* Sets `found` to their indices above `after`, as guint32 in ascending order. */
void wl_overlaps_find(const WlOverlaps *self, const WlSubject *stretch, guint32 after,
                      GArray *found);
