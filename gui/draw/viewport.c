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
    return llround(CLAMP(duration, WL_NO_TIME / 2.0, WL_TIME_MAX / 2.0));
}

WlTime wl_viewport_time(const WlViewport *viewport, double x)
{
    return viewport->view.from + wl_viewport_duration(viewport, x - viewport->x);
}

WlRange wl_view_whole(const WlTrace *trace)
{
    WlTime room = MAX((trace->end - trace->start) / 150, WL_MIN_VIEW);
    return (WlRange){trace->start - room, trace->end + room};
}

WlRange wl_view_clamp(const WlTrace *trace, WlRange view)
{
    WlRange whole = wl_view_whole(trace);
    WlTime length = CLAMP(wl_range_length(view), WL_MIN_VIEW, wl_range_length(whole));
    WlTime from = CLAMP(view.from, whole.from, whole.to - length);
    return (WlRange){from, from + length};
}

WlRange wl_view_zoom(const WlTrace *trace, WlRange view, double factor, WlTime anchor)
{
    double before = (double)wl_range_length(view);
    double after = factor > 1 ? ceil(before * factor) : floor(before * factor);
    after = CLAMP(after, WL_MIN_VIEW, (double)wl_range_length(wl_view_whole(trace)));
    anchor = CLAMP(anchor, view.from, view.to);
    WlTime from = anchor - llround((double)(anchor - view.from) * after / before);
    return wl_view_clamp(trace, (WlRange){from, from + (WlTime)after});
}

WlRange wl_view_pan(const WlTrace *trace, WlRange view, WlTime shift)
{
    return wl_view_clamp(trace, (WlRange){view.from + shift, view.to + shift});
}

WlRange wl_view_frame(const WlTrace *trace, WlRange span)
{
    WlTime room = MAX(wl_range_length(span) / 4, WL_MIN_VIEW);
    return wl_view_clamp(trace, (WlRange){span.from - room, span.to + room});
}
