#include "rows/duration-plot.h"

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

/* A first sample may begin before the widest view does. It is shown at the edge. */
static void gather_early(const WlTrace *trace, WlRange view, const WlSeries *series,
                         WlSeries *early)
{
    WlTime edge = wl_view_whole(trace).from;
    guint32 count = wl_series_count_before(series, MIN(edge, view.from));
    for (guint32 i = 0; i < count; i++) {
        wl_series_append(early, series->points[i]);
        early->points[i].time = edge + (trace->start - edge) / 2;
    }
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
    g_auto(WlSeries) early = {0};
    gather_early(frame->trace, frame->viewport.view, series, &early);
    wl_scatter_paint(frame, &early, &axis);
    const WlPoint *first = wl_scatter_extend(&early, frame->viewport.view, &least, &most);
    if (first && (!worst || first->value >= worst->value))
        worst = first;
    if (worst)
        wl_scatter_call_out(frame, worst, &axis, box, wl_format_duration(worst->value).text);
    wl_canvas_unclip(frame->canvas, outer);
}

const WlPoint *wl_duration_plot_hit(const WlProbe *probe, const WlSeries *series, WlHit *hit)
{
    WlAxis axis = fit_axis(series, probe->box);
    double distance = CLICK_REACH;
    const WlPoint *point = wl_scatter_nearest(probe, series, &axis, &distance);
    g_auto(WlSeries) early = {0};
    gather_early(probe->trace, probe->viewport.view, series, &early);
    const WlPoint *first = wl_scatter_nearest(probe, &early, &axis, &distance);
    if (first)
        point = &series->points[first - early.points];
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
