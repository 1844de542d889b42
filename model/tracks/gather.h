/*
 * Makes a series in time order out of points that come in any order, without a second copy.
 *
 * The points are given twice. The first pass counts how many fall into each slice of time, and the
 * second puts them there. Points of equal time keep their order.
 */
#pragma once

#include "tracks/series.h"

#define WL_GATHER_PASSES 2
#define WL_GATHER_SLICES 4096

typedef struct {
    WlSeries *series;
    WlRange range;
    guint shift;
    guint32 places[WL_GATHER_SLICES];
} WlGather;

/* `series` is empty. Points outside `range` only slow the sorting down. */
void wl_gather_init(WlGather *gather, WlSeries *series, WlRange range);
void wl_gather_end_pass(WlGather *gather);

static inline void wl_gather_add(WlGather *gather, WlPoint point)
{
    WlTime time = CLAMP(point.time, gather->range.from, gather->range.to);
    guint32 place = gather->places[(time - gather->range.from) >> gather->shift]++;
    if (gather->series->points)
        gather->series->points[place] = point;
}
