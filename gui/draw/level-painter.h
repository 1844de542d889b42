/* A series whose value holds until its next point, such as a counter, as a filled step chart. */
#pragma once

#include "frame.h"

typedef struct {
    const WlSeries *series;
    int decimals;     /* The values are multiplied by ten to this power. */
    const char *unit; /* May be NULL. */
} WlLevels;

#define WL_LEVELS_HEIGHT 38.0

/* The scale is that of the whole series; its top is written in the corner. */
void wl_levels_paint(const WlFrame *frame, WlLevels levels, WlBox box, WlColor color);
/* Adds the value under the probe to the tooltip. */
gboolean wl_levels_hit(const WlProbe *probe, WlLevels levels, WlHit *hit);
