/* A plot that a user defined. The row's id is the definition, as in plots/plot.h. */

#include <glib/gi18n-lib.h>

#include "plots/plot.h"
#include "scatter.h"

#define TITLE_HEIGHT 28.0
#define BOTTOM_MARGIN 10.0
#define CLICK_REACH 9.0

static gboolean exists(const WlTrace *trace, guint32 id)
{
    return wl_plot_exists(trace, id);
}

static char *title(const WlTrace *trace, guint32 id)
{
    return wl_plot_title(id);
}

/* A log axis holds still while the view moves; a linear one has to follow what is in view. */
static WlAxis fit_axis(const WlScene *scene, WlRange view, const WlPlot *plot, WlBox box)
{
    WlAxis axis = {.is_log = plot->is_interval && !scene->linear_axis,
                   .is_time = plot->is_interval,
                   .start = box.y + box.height - BOTTOM_MARGIN,
                   .length = -MAX(box.height - TITLE_HEIGHT - BOTTOM_MARGIN, 1)};
    gint64 least = G_MAXINT64, most = 0;
    if (!wl_scatter_extend(&plot->points, axis.is_log ? WL_ALL_TIME : view, &least, &most))
        least = 0;
    wl_axis_fit(&axis, least, most);
    return axis;
}

static const char *why_empty(const WlPlot *plot)
{
    if (!plot)
        return _("Reading events…");
    if (plot->file_changed)
        return _("The file has changed since it was opened");
    if (plot->points.length > 0)
        return NULL;
    return plot->is_interval ? _("No events pair up by these fields")
                             : _("This field holds no numbers");
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlPlot *plot = wl_plot_peek(frame->trace, row->id);
    g_autofree char *name = wl_plot_title(row->id);
    WlBox caption = {box.x + 8, box.y + 2, box.width - 16, 18};
    heading.height = MIN(heading.height, TITLE_HEIGHT - 4);
    wl_frame_heading(frame, heading, wl_plot_is_interval(row->id) ? _("Interval") : _("Value"),
                     NULL, 0);
    const char *notice = why_empty(plot);
    if (notice) {
        wl_canvas_text(frame->canvas, caption, name, WL_TEXT_SMALL, frame->theme->text);
        wl_canvas_text(frame->canvas, box, notice, WL_TEXT_CENTER, frame->theme->dim_text);
        return;
    }
    WlAxis axis = fit_axis(frame->scene, frame->viewport.view, plot, box);
    wl_axis_paint_left(&axis, frame->canvas, box);
    WlPixelBox outer = wl_canvas_clip(frame->canvas, box);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
    wl_scatter_paint(frame, &plot->points, &axis);
    gint64 least = 0, most = 0;
    const WlPoint *highest = wl_scatter_extend(&plot->points, frame->viewport.view, &least, &most);
    WlBox below_title = {box.x, box.y + TITLE_HEIGHT - 4, box.width, box.height};
    if (highest)
        wl_scatter_call_out(frame, highest, &axis, below_title,
                            wl_plot_value_label(plot->is_interval, highest->value, 3).text);
    wl_canvas_unclip(frame->canvas, outer);
    wl_canvas_text(frame->canvas, caption, name, WL_TEXT_SMALL, frame->theme->text);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlPlot *plot = wl_plot_peek(probe->trace, row->id);
    if (why_empty(plot))
        return;
    WlAxis axis = fit_axis(probe->scene, probe->viewport.view, plot, probe->box);
    double distance = CLICK_REACH;
    const WlPoint *point = wl_scatter_nearest(probe, &plot->points, &axis, &distance);
    if (!point)
        return;
    g_autofree char *name = wl_plot_title(row->id);
    if (point->task != WL_NO_TASK)
        wl_hit_set_task(hit, wl_trace_task(probe->trace, point->task), point->time);
    else
        hit->title = g_strdup(name);
    wl_hit_add_line(hit, _("%s: %s"), name,
                    wl_plot_value_label(plot->is_interval, point->value, 4).text);
    wl_hit_add_line(hit, plot->is_interval ? _("From %s") : _("At %s"),
                    wl_time_label(probe->trace, point->time).text);
    hit->span = (WlRange){point->time, point->time + (plot->is_interval ? point->value : 0)};
    hit->is_point = TRUE;
}

const WlRowClass wl_own_plot_row = {
    .name = "plot",
    .scope = WL_SCOPE_NAMED,
    .exists = exists,
    .title = title,
    .height = 116,
    .draw = draw,
    .hit = hit_row,
};
