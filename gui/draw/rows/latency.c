/* One point for each wait, at its start. Uncertain waits lie in a strip, and the certain part of an
 * open or uncertain wait is an arrowhead. */
#include <glib/gi18n-lib.h>

#include "scatter.h"

#define TOP_MARGIN 8.0
#define BOTTOM_MARGIN 10.0
#define CLICK_REACH 9.0

/* WlLatencies: of all tasks together, or of each chosen one. */
static GPtrArray *find_plotted(const WlScene *scene, const WlTrace *trace)
{
    GPtrArray *plotted = g_ptr_array_new();
    gboolean chosen_only = scene->plots_chosen_only && trace == scene->trace;
    for (guint i = 0; chosen_only && i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, &wl_task_row))
            g_ptr_array_add(plotted, (gpointer)wl_latencies(trace, scene->kind, row->id));
    }
    if (plotted->len == 0)
        g_ptr_array_add(plotted, (gpointer)wl_latencies(trace, scene->kind, WL_NO_TASK));
    return plotted;
}

/* Two for each of `plotted`. */
static const WlSeries *series_of(const GPtrArray *plotted, guint index)
{
    const WlLatencies *latencies = plotted->pdata[index / 2];
    return index % 2 ? &latencies->at_least : &latencies->certain;
}

static const WlPoint *extend(const GPtrArray *plotted, WlRange range, gint64 *least, gint64 *most)
{
    const WlPoint *highest = NULL;
    for (guint i = 0; i < 2 * plotted->len; i++) {
        const WlSeries *series = series_of(plotted, i);
        const WlPoint *point = wl_scatter_extend(series, range, least, most);
        if (point && (!highest || point->value > highest->value))
            highest = point;
    }
    return highest;
}

/* A log axis holds still while the view moves; a linear one has to follow what is in view. */
static WlAxis fit_axis(const WlScene *scene, WlRange view, const GPtrArray *plotted, WlBox box)
{
    WlAxis axis = {.is_log = !scene->linear_axis,
                   .is_time = TRUE,
                   .start = box.y + box.height - BOTTOM_MARGIN,
                   .length = -MAX(box.height - TOP_MARGIN - BOTTOM_MARGIN, 1)};
    gint64 least = G_MAXINT64, most = 0;
    if (!extend(plotted, axis.is_log ? WL_ALL_TIME : view, &least, &most)) {
        least = WL_MICROSECOND;
        most = WL_MILLISECOND;
    }
    wl_axis_fit(&axis, least, most);
    return axis;
}

static void draw_uncertain(const WlFrame *frame, const WlSeries *series, WlBox box)
{
    guint32 first = wl_series_count_before(series, frame->edges[0]);
    for (guint column = 0; first < series->length && column < frame->n_columns; column++) {
        if (series->points[first].time >= frame->edges[column + 1])
            continue;
        first = wl_series_count_before(series, frame->edges[column + 1]);
        WlBox mark = {wl_frame_column_x(frame, column), box.y + box.height - 6, 1, 4};
        wl_canvas_fill(frame->canvas, mark, frame->theme->unknown);
    }
}

/* The highest in each column. */
static void draw_lower_bounds(const WlFrame *frame, const WlSeries *series, const WlAxis *axis)
{
    for (guint column = 0; series->length > 0 && column < frame->n_columns; column++) {
        gint64 least = 0, most = 0;
        WlRange range = {frame->edges[column], frame->edges[column + 1] - 1};
        const WlPoint *point = wl_scatter_extend(series, range, &least, &most);
        if (point)
            wl_canvas_arrowhead(
                frame->canvas, wl_viewport_x(&frame->viewport, point->time),
                wl_axis_place(axis, (double)point->value) - 4, 0, -1,
                wl_theme_task_ink(frame->theme, wl_trace_task(frame->trace, point->task)));
    }
}

/* The kind's name, a word to a line, and whose waits these are. */
static void draw_heading(const WlFrame *frame, WlBox heading, gboolean is_chosen)
{
    g_auto(GStrv) words = g_strsplit(wl_latency_kind_label(frame->scene->kind), " ", 2);
    WlBox line = {heading.x + 12, heading.y + heading.height / 2 - 24, heading.width - 62, 16};
    for (GStrv word = words; *word; word++, line.y += 16)
        wl_canvas_text(frame->canvas, line, *word, WL_TEXT_NORMAL, frame->theme->text);
    wl_canvas_text(frame->canvas, line, is_chosen ? _("Chosen tasks") : _("All tasks"),
                   WL_TEXT_TINY, frame->theme->dim_text);
}

/* The point of the wait in focus, if it is in view and about as high as any there. */
static const WlPoint *find_explained(const WlScene *scene, const GPtrArray *plotted, gint64 most)
{
    const WlSubject *subject = scene->focus ? &scene->focus->subject : NULL;
    if (!subject || !wl_subject_is_latency(subject))
        return NULL;
    const WlTask *task = wl_trace_task(scene->trace, subject->task);
    WlWait wait;
    gboolean found =
        scene->kind == WL_LATENCY_CYCLE
            ? wl_wait_at_time(scene->trace, task, subject->start, scene->kind, &wait)
            : wl_wait_at_step(scene->trace, task, wl_steps_find(&task->states, subject->end - 1),
                              scene->kind, &wait);
    if (!found || wait.start < scene->view.from || wait.start > scene->view.to ||
        wait.end - wait.start < most / 2)
        return NULL;
    for (guint i = 0; i < 2 * plotted->len; i++) {
        const WlSeries *series = series_of(plotted, i);
        for (guint32 at = wl_series_count_before(series, wait.start);
             at < series->length && series->points[at].time == wait.start; at++)
            if (series->points[at].task == task->id)
                return &series->points[at];
    }
    return NULL;
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlScene *scene = frame->scene;
    g_autoptr(GPtrArray) plotted = find_plotted(scene, frame->trace);
    draw_heading(frame, heading,
                 plotted->pdata[0] != wl_latencies(frame->trace, scene->kind, WL_NO_TASK));
    const char *advice = wl_latency_advice(frame->trace, scene->kind);
    if (advice) {
        wl_canvas_text(frame->canvas, box, advice, WL_TEXT_CENTER, frame->theme->dim_text);
        return;
    }

    WlAxis axis = fit_axis(scene, frame->viewport.view, plotted, box);
    wl_axis_paint_left(&axis, frame->canvas, box);
    WlPixelBox outer = wl_canvas_clip(frame->canvas, box);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
    for (guint i = 0; i < plotted->len; i++) {
        const WlLatencies *latencies = plotted->pdata[i];
        draw_uncertain(frame, &latencies->uncertain, box);
        wl_scatter_paint(frame, &latencies->certain, &axis);
        draw_lower_bounds(frame, &latencies->at_least, &axis);
    }
    gint64 least = 0, most = 0;
    const WlPoint *worst = extend(plotted, frame->viewport.view, &least, &most);
    const WlPoint *explained = row->source == 0 ? find_explained(scene, plotted, most) : NULL;
    worst = explained ? explained : worst;
    if (worst) {
        g_autofree char *text =
            g_strjoin("  ", wl_frame_task_name(frame, worst->task),
                      wl_latency_point_label(frame->trace, scene->kind, worst).text, NULL);
        wl_scatter_call_out(frame, worst, &axis, box, text);
    }
    wl_canvas_unclip(frame->canvas, outer);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlScene *scene = probe->scene;
    g_autoptr(GPtrArray) plotted = find_plotted(scene, probe->trace);
    WlAxis axis = fit_axis(scene, probe->viewport.view, plotted, probe->box);
    const WlPoint *nearest = NULL;
    double distance = CLICK_REACH;
    for (guint i = 0; i < 2 * plotted->len; i++) {
        const WlSeries *series = series_of(plotted, i);
        const WlPoint *point = wl_scatter_nearest(probe, series, &axis, &distance);
        nearest = point ? point : nearest;
    }
    WlWait wait;
    if (nearest && wl_wait_at_time(probe->trace, wl_trace_task(probe->trace, nearest->task),
                                   nearest->time, scene->kind, &wait)) {
        wl_hit_set_wait(hit, probe->trace, &wait, scene->kind);
        hit->is_point = TRUE;
    }
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup(_("Latency plot"));
}

const WlRowClass wl_latency_row = {
    .name = "latency",
    .scope = WL_SCOPE_TRACE,
    .draws_on_any_thread = TRUE,
    .title = title,
    .height = 140,
    .draw = draw,
    .hit = hit_row,
};
