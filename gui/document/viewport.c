#include "viewport.h"

#include <math.h>

#define FAR_AWAY 1e5

double wl_viewport_x(const WlViewport *viewport, WlTime time)
{
    double share = (double)(time - viewport->view.from) / (double)wl_range_length(viewport->view);
    return viewport->x + CLAMP(share * viewport->width, -FAR_AWAY, FAR_AWAY);
}

WlTime wl_viewport_duration(const WlViewport *viewport, double width)
{
    double duration = width / viewport->width * (double)wl_range_length(viewport->view);
    const WlTime limit = WL_TIME_MAX / 2;
    return llround(CLAMP(duration, (double)-limit, (double)limit));
}

WlTime wl_viewport_time(const WlViewport *viewport, double x)
{
    return viewport->view.from + wl_viewport_duration(viewport, x - viewport->x);
}

WlRange wl_view_around(WlRange extent)
{
    WlTime room = MAX(wl_range_length(extent) / 150, WL_MIN_VIEW);
    return (WlRange){extent.from - room, extent.to + room};
}

WlRange wl_view_clamp_within(WlRange whole, WlRange view)
{
    WlTime length = CLAMP(wl_range_length(view), WL_MIN_VIEW, wl_range_length(whole));
    WlTime from = CLAMP(view.from, whole.from, whole.to - length);
    return (WlRange){from, from + length};
}

WlRange wl_view_zoom_within(WlRange whole, WlRange view, double factor, WlTime anchor)
{
    double before = (double)wl_range_length(view);
    double after = factor > 1 ? ceil(before * factor) : floor(before * factor);
    after = CLAMP(after, WL_MIN_VIEW, (double)wl_range_length(whole));
    anchor = CLAMP(anchor, view.from, view.to);
    WlTime from = anchor - llround((double)(anchor - view.from) * after / before);
    return wl_view_clamp_within(whole, (WlRange){from, from + (WlTime)after});
}

WlRange wl_view_frame_within(WlRange whole, WlRange span)
{
    WlTime room = MAX(wl_range_length(span) / 4, WL_MIN_VIEW);
    return wl_view_clamp_within(whole, (WlRange){span.from - room, span.to + room});
}

WlRange wl_view_whole(const WlTrace *trace)
{
    return wl_view_around((WlRange){trace->start, trace->end});
}

WlRange wl_view_clamp(const WlTrace *trace, WlRange view)
{
    return wl_view_clamp_within(wl_view_whole(trace), view);
}

WlRange wl_view_pan(const WlTrace *trace, WlRange view, WlTime shift)
{
    return wl_view_clamp(trace, wl_range_shift(view, shift));
}

WlRange wl_view_frame(const WlTrace *trace, WlRange span)
{
    return wl_view_frame_within(wl_view_whole(trace), span);
}
