#include "activity/duration-plot.h"

#include <glib/gi18n-lib.h>

#include "scatter.h"

#define MARGIN 9.0
#define LABEL_WIDTH 44.0
#define CLICK_REACH 9.0

static WlAxis fit_axis(const WlSeries *series, WlBox box)
{
    WlAxis axis = {.is_log = TRUE,
                   .is_time = TRUE,
                   .start = box.y + box.height - MARGIN,
                   .length = -MAX(box.height - 2 * MARGIN, 1)};
    gint64 least = G_MAXINT64, most = 0;
    if (!wl_scatter_extend(series, WL_ALL_TIME, &least, &most)) {
        least = WL_MICROSECOND;
        most = WL_MILLISECOND;
    }
    wl_axis_fit(&axis, least, most);
    return axis;
}

void wl_duration_plot_heading(const WlFrame *frame, WlBox heading, const char *name,
                              const char *detail)
{
    heading.width -= LABEL_WIDTH;
    wl_frame_heading(frame, heading, name, detail, 0);
}

void wl_duration_plot_paint(const WlFrame *frame, const WlSeries *series, WlBox box)
{
    WlAxis axis = fit_axis(series, box);
    wl_axis_paint_left(&axis, frame->canvas, box);
    WlPixelBox outer = wl_canvas_clip(frame->canvas, box);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
    wl_scatter_paint(frame, series, &axis);
    gint64 least = 0, most = 0;
    const WlPoint *worst = wl_scatter_extend(series, frame->viewport.view, &least, &most);
    if (worst)
        wl_scatter_call_out(frame, worst, &axis, box, wl_format_duration(worst->value).text);
    wl_canvas_unclip(frame->canvas, outer);
}

const WlPoint *wl_duration_plot_hit(const WlProbe *probe, const WlSeries *series, WlHit *hit)
{
    WlAxis axis = fit_axis(series, probe->box);
    double distance = CLICK_REACH;
    const WlPoint *point = wl_scatter_nearest(probe, series, &axis, &distance);
    if (!point)
        return NULL;
    hit->span = (WlRange){point->time, point->time + point->value};
    hit->is_point = TRUE;
    if (point->task != WL_NO_TASK && !wl_trace_task(probe->trace, point->task)->is_idle)
        hit->task = point->task;
    wl_hit_add_line(hit, _("%s, from %s"), wl_format_duration_digits(point->value, 4).text,
                    wl_time_label(probe->trace, point->time).text);
    return point;
}
