/* One point for each wait, at its start. Uncertain waits lie in a strip, and the certain part of an
 * open or uncertain wait is an arrowhead. */
#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "latency/samples.h"
#include "scatter.h"

#define TOP_MARGIN 8.0
#define BOTTOM_MARGIN 10.0
#define CLICK_REACH 9.0
#define MOST_RINGS 400

/* One task's spans. Those of one family of names are one WlLatencies. */
typedef struct {
    GHashTable *by_name;
    GPtrArray *families;
} Spans;

static void free_family(gpointer family)
{
    wl_series_clear(&((WlLatencies *)family)->certain);
    g_free(family);
}

static void free_spans(gpointer spans)
{
    g_hash_table_unref(((Spans *)spans)->by_name);
    g_ptr_array_unref(((Spans *)spans)->families);
    g_free(spans);
}

static gpointer find_spans(const WlTrace *trace, guint id)
{
    GHashTable *by_name = g_hash_table_new(NULL, NULL);
    GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
    const WlTask *task = wl_trace_task(trace, id);
    const WlNest *const nests[] = {&task->markers, &task->async_markers};
    for (gsize n = 0; n < G_N_ELEMENTS(nests); n++) {
        g_auto(WlSeries) spans = {0};
        wl_spans_by_family(trace, task, nests[n], &spans);
        WlLatencies *family = NULL;
        for (guint32 i = 0; i < spans.length; i++) {
            const WlPoint *span = &spans.points[i];
            if (i == 0 || span->tag != span[-1].tag)
                g_ptr_array_add(families, family = g_new0(WlLatencies, 1));
            wl_series_append(&family->certain, (WlPoint){span->time, span->value, id, 0});
            g_hash_table_insert(by_name, GUINT_TO_POINTER(span->task), family);
        }
    }
    for (guint i = 0; i < families->len; i++) {
        wl_series_sort(&((WlLatencies *)families->pdata[i])->certain);
        wl_series_prepare(&((WlLatencies *)families->pdata[i])->certain);
    }
    return g_memdup2(&(Spans){by_name, families}, sizeof(Spans));
}

/* The lengths of the spans like the one in focus, or NULL unless those are plotted. */
static const WlLatencies *plotted_spans(const WlScene *scene, const WlTrace *trace)
{
    static const WlDerived derived = {find_spans, free_spans};
    if (!scene->plots_spans || trace != scene->trace)
        return NULL;
    const Spans *spans = wl_trace_derive(trace, &derived, scene->focus->subject.task);
    return g_hash_table_lookup(spans->by_name, GUINT_TO_POINTER(scene->focus->subject.marker));
}

/* WlLatencies: of all tasks together, of each that is plotted, or of the spans in focus. */
static GPtrArray *find_plotted(const WlScene *scene, const WlTrace *trace)
{
    GPtrArray *plotted = g_ptr_array_new();
    g_autoptr(GArray) tasks = wl_scene_plotted_tasks(scene);
    if (plotted_spans(scene, trace))
        g_ptr_array_add(plotted, (gpointer)plotted_spans(scene, trace));
    else if (tasks->len == 0 || trace != scene->trace)
        g_ptr_array_add(plotted, (gpointer)wl_latencies(trace, scene->kind, WL_NO_TASK));
    else
        for (guint i = 0; i < tasks->len; i++)
            g_ptr_array_add(plotted, (gpointer)wl_latencies(trace, scene->kind,
                                                            g_array_index(tasks, guint32, i)));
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

/* The kind's name, a word to a line if there is room, and whose waits these are. */
static void draw_heading(const WlFrame *frame, WlBox heading, gboolean is_chosen)
{
    const WlScene *scene = frame->scene;
    const char *what =
        plotted_spans(scene, frame->trace) ? _("Span length") : wl_latency_kind_label(scene->kind);
    g_auto(GStrv) words = g_strsplit(what, " ", 2);
    WlBox line = {heading.x + 12,
                  heading.y + (heading.height - 16.0 * (g_strv_length(words) + 1)) / 2,
                  heading.width - 58, 16};
    for (GStrv word = words; *word; word++, line.y += 16)
        wl_canvas_text(frame->canvas, line, *word, WL_TEXT_NORMAL, frame->theme->text);
    wl_canvas_text(frame->canvas, line,
                   !is_chosen            ? _("All tasks")
                   : scene->plots_victim ? wl_frame_task_name(frame, scene->focus->subject.task)
                                         : _("Chosen tasks"),
                   WL_TEXT_TINY, frame->theme->dim_text);
}

/* The focus's own point, if it is plotted and in view. */
static const WlPoint *find_explained(const WlScene *scene, const GPtrArray *plotted)
{
    const WlSubject *subject = &scene->focus->subject;
    const WlTask *task = wl_trace_task(scene->trace, subject->task);
    WlWait wait = {.start = subject->start};
    /* A cycle that was handed on starts later than the incident does. */
    gboolean found =
        scene->plots_spans ||
        (wl_subject_is_latency(subject) &&
         (scene->kind == WL_LATENCY_CYCLE
              ? wl_wait_at_time(scene->trace, task, subject->start, scene->kind, &wait) ||
                    wl_wait_at_time(scene->trace, task, subject->end - 1, scene->kind, &wait)
              : wl_wait_at_step(scene->trace, task, wl_steps_find(&task->states, subject->end - 1),
                                scene->kind, &wait)));
    if (!found || wait.start < scene->view.from || wait.start > scene->view.to)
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

/* Rings where the problem's instances lie; one of another thread or measure has no dot in it. */
static void draw_instances(const WlFrame *frame, const WlAxis *axis)
{
    const GArray *instances = frame->scene->instances;
    const WlPoint *points = (const WlPoint *)instances->data;
    WlRange view = frame->viewport.view;
    guint first = WL_BISECT(i, 0, instances->len, points[i].time < view.from);
    guint end = WL_BISECT(i, 0, instances->len, points[i].time <= view.to);
    for (guint i = first, stride = (end - first) / MOST_RINGS + 1; i < end; i += stride) {
        const WlPoint *highest = &points[i];
        for (guint n = i; n < MIN(i + stride, end); n++)
            highest = points[n].value > highest->value ? &points[n] : highest;
        double y = MAX(wl_axis_place(axis, (double)highest->value), axis->start + axis->length);
        cairo_new_path(frame->canvas->cr);
        cairo_arc(frame->canvas->cr, wl_viewport_x(&frame->viewport, highest->time), y, 4.2, 0,
                  2 * G_PI);
        wl_canvas_set_color(frame->canvas, frame->theme->waiting);
        cairo_set_line_width(frame->canvas->cr, 1.2);
        cairo_stroke(frame->canvas->cr);
    }
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlScene *scene = frame->scene;
    g_autoptr(GPtrArray) plotted = find_plotted(scene, frame->trace);
    draw_heading(frame, heading,
                 plotted->pdata[0] != wl_latencies(frame->trace, scene->kind, WL_NO_TASK));
    const char *advice = wl_latency_advice(frame->trace, scene->kind);
    if (advice && !plotted_spans(scene, frame->trace)) {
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
    /* Beside a delay that is being explained, another's point would be taken for it. */
    WlRange focus = row->source == 0 ? wl_focus_range(scene->focus) : WL_NO_RANGE;
    if (focus.from != WL_NO_TIME && focus.from <= scene->view.to && focus.to >= scene->view.from) {
        const WlPoint *own = find_explained(scene, plotted);
        gboolean is_near = wl_range_length(focus) > wl_range_length(scene->view) / 16;
        worst = is_near || scene->plots_victim ? own : worst;
    }
    if (scene->instances && row->source == 0)
        draw_instances(frame, &axis);
    if (worst) {
        gboolean of_spans = plotted_spans(scene, frame->trace) != NULL;
        g_autofree char *text = g_strjoin(
            "  ",
            of_spans
                ? wl_frame_name(frame, WL_NAME_MARKER,
                                wl_names_get(frame->trace->names, scene->focus->subject.marker))
                : wl_frame_task_name(frame, worst->task),
            (of_spans ? wl_format_duration(worst->value)
                      : wl_latency_point_label(frame->trace, scene->kind, worst))
                .text,
            NULL);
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
    if (nearest && plotted_spans(scene, probe->trace)) {
        wl_hit_set_task(hit, wl_trace_task(probe->trace, nearest->task), nearest->time);
        wl_hit_set_span(hit, probe->trace,
                        (WlRange){nearest->time, nearest->time + nearest->value});
        hit->is_point = hit->is_explainable = TRUE;
    } else if (nearest && wl_wait_at_time(probe->trace, wl_trace_task(probe->trace, nearest->task),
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
