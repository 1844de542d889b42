/* Nested spans as a flame chart that grows downwards, for any row that shows a WlNest. */
#pragma once

#include "frame.h"

#define WL_NEST_LEVEL_HEIGHT 17.0

/* Draws as many levels as `box` has room for. */
void wl_nest_paint(const WlFrame *frame, const WlNest *nest, WlNameKind names, WlBox box);
/* `probe->box` is the one that was painted. Returns a step of `*level`, or WL_NO_STEP. */
guint32 wl_nest_probe(const WlProbe *probe, const WlNest *nest, guint *level);
/* Likewise, but returns the span's class, and fills in `hit`. */
WlSpanClass wl_nest_hit(const WlProbe *probe, const WlNest *nest, WlHit *hit);
