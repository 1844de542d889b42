/* Which time lies where on screen, and how a view moves. */
#pragma once

#include "trace.h"

/* The deepest zoom. */
#define WL_MIN_VIEW ((WlTime)10)

#define WL_NO_RANGE ((WlRange){WL_NO_TIME, WL_NO_TIME})

typedef struct {
    WlRange view;
    double x, width; /* Logical pixels. */
} WlViewport;

/* Far-off times are pulled in, to where drawing still behaves. */
double wl_viewport_x(const WlViewport *viewport, WlTime time);
WlTime wl_viewport_time(const WlViewport *viewport, double x);
WlTime wl_viewport_duration(const WlViewport *viewport, double width);

/* The whole trace, with a little room so that nothing sits on an edge. */
WlRange wl_view_whole(const WlTrace *trace);
/* The nearest view of the same length that stays inside the whole. */
WlRange wl_view_clamp(const WlTrace *trace, WlRange view);
WlRange wl_view_pan(const WlTrace *trace, WlRange view, WlTime shift);
/* A view of `span` with room on both sides. */
WlRange wl_view_frame(const WlTrace *trace, WlRange span);

/* The same, for an axis that holds more than one trace. `whole` is the widest view. */
WlRange wl_view_around(WlRange extent);
WlRange wl_view_clamp_within(WlRange whole, WlRange view);
/* `factor` times as long, with `anchor` staying where it is. */
WlRange wl_view_zoom_within(WlRange whole, WlRange view, double factor, WlTime anchor);
WlRange wl_view_frame_within(WlRange whole, WlRange span);

static inline WlRange wl_range_shift(WlRange range, WlTime shift)
{
    return (WlRange){range.from + shift, range.to + shift};
}
