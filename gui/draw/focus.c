#include "focus.h"

#include <math.h>

/* From the middle of a bar to just beyond its text. */
#define CLEAR_OF_LABEL 10.0
#define MOST_ARROWS 24
#define DIMMING 0.62

WlExplanation *wl_focus_of_hit(const WlTrace *trace, const WlHit *hit)
{
    if (hit->is_wait)
        return wl_explain_wait(trace, &hit->wait, hit->kind);
    if (!hit->is_explainable || trace->timeless || !(trace->contents & WL_HAS_SWITCH))
        return NULL;
    /* A marker span or a sleep is better explained as what it is than as a mere range. */
    WlSubject subject;
    if (wl_subject_at(trace, wl_trace_task(trace, hit->task), hit->span.from, &subject) &&
        subject.start == hit->span.from && subject.end == hit->span.to)
        return wl_explain(trace, &subject);
    return wl_explain_span(trace, hit->task, hit->span.from, hit->span.to);
}

static gboolean task_took_part(const WlExplanation *focus, guint32 task)
{
    for (guint i = 0; i < focus->chain->len; i++)
        if (g_array_index(focus->chain, WlLink, i).task == task)
            return TRUE;
    for (guint i = 0; i < focus->boosts->len; i++) {
        const WlBoost *boost = &g_array_index(focus->boosts, WlBoost, i);
        if (boost->task == task || boost->donor == task)
            return TRUE;
    }
    return task == focus->subject.task || task == focus->culprit ||
           (focus->waker_kind == WL_WAKER_TASK && task == focus->waker);
}

static gboolean cpu_took_part(const WlExplanation *focus, int cpu)
{
    for (guint i = 0; i < focus->parts->len; i++)
        if (g_array_index(focus->parts, WlPart, i).cpu == cpu)
            return TRUE;
    for (guint i = 0; i < focus->edges->len; i++) {
        const WlEdge *edge = &g_array_index(focus->edges, WlEdge, i);
        if (edge->from_cpu == cpu || edge->to_cpu == cpu)
            return TRUE;
    }
    return cpu == focus->cpu;
}

static void dim_bystanders(const WlFrame *frame, const WlLayout *layout)
{
    const WlExplanation *focus = frame->scene->focus;
    for (guint i = 0; i < layout->rows->len; i++) {
        const WlPlacedRow *placed = &g_array_index(layout->rows, WlPlacedRow, i);
        WlBox area = wl_layout_area_of(layout, placed), box = placed->box;
        double top = MAX(box.y, area.y), bottom = MIN(box.y + box.height - 1, area.y + area.height);
        WlRowScope scope = placed->row->kind->scope;
        if (top < bottom && placed->row->source == 0 &&
            ((scope == WL_SCOPE_TASK && !task_took_part(focus, placed->row->id)) ||
             (scope == WL_SCOPE_CPU && !cpu_took_part(focus, (int)placed->row->id))))
            wl_canvas_fill(frame->canvas, (WlBox){box.x, top, box.width, bottom - top},
                           wl_color_fade(frame->theme->background, DIMMING));
    }
}

/* The height of the middle of a row's bars, if the row is there and in view. */
static gboolean find_row_middle(const WlLayout *layout, const WlRowClass *kind, guint32 id,
                                double *y)
{
    const WlPlacedRow *placed = wl_layout_find(layout, kind, id);
    if (!placed)
        return FALSE;
    WlBox area = wl_layout_area_of(layout, placed);
    *y = placed->box.y + placed->box.height * (kind == &wl_cpu_row ? 0.58 : 0.46);
    return *y > area.y && *y < area.y + area.height;
}

/* It bows to the left, clear of the wait that starts at its tip. */
static void paint_arrow(const WlFrame *frame, double x, double from_y, double to_y, gboolean dashed)
{
    WlCanvas *canvas = frame->canvas;
    WlColor color = wl_color_fade(frame->theme->text, 0.85);
    double bow = MIN(14 + fabs(to_y - from_y) / 10, 34);
    cairo_new_path(canvas->cr);
    cairo_move_to(canvas->cr, x, from_y);
    cairo_curve_to(canvas->cr, x - bow, from_y, x - bow - 5, to_y, x - 5, to_y);
    wl_canvas_set_color(canvas, color);
    cairo_set_line_width(canvas->cr, 1.3);
    cairo_set_dash(canvas->cr, (const double[]){4, 3}, dashed ? 2 : 0, 0);
    cairo_stroke(canvas->cr);
    cairo_set_dash(canvas->cr, NULL, 0, 0);
    wl_canvas_dot(canvas, x, from_y, 2.4, color);
    wl_canvas_arrowhead(canvas, x, to_y, 1, 0, color);
}

static gboolean paint_edge(const WlFrame *frame, const WlLayout *layout, const WlEdge *edge)
{
    double from_y, to_y;
    gboolean is_wake = edge->kind == WL_EDGE_WAKE;
    if (edge->time < frame->viewport.view.from || edge->time > frame->viewport.view.to)
        return FALSE;
    if (!(is_wake && find_row_middle(layout, &wl_task_row, edge->from_task, &from_y)) &&
        !find_row_middle(layout, &wl_cpu_row, edge->from_cpu, &from_y))
        return FALSE;
    if (!(is_wake && find_row_middle(layout, &wl_task_row, edge->to_task, &to_y)) &&
        !find_row_middle(layout, &wl_cpu_row, edge->to_cpu, &to_y))
        return FALSE;
    if (from_y != to_y)
        paint_arrow(frame, wl_viewport_x(&frame->viewport, edge->time),
                    from_y + copysign(CLEAR_OF_LABEL, to_y - from_y), to_y, !is_wake);
    return TRUE;
}

void wl_focus_paint(const WlFrame *frame, const WlLayout *layout)
{
    const WlExplanation *focus = frame->scene->focus;
    /* Seen from afar, it is only a sliver, and the rest of the trace matters more. */
    if (!focus || wl_frame_range_box(frame, wl_focus_range(focus), layout->measure).width <
                      frame->viewport.width / 16)
        return;
    dim_bystanders(frame, layout);
    for (guint i = 0, drawn = 0; i < focus->edges->len && drawn < MOST_ARROWS; i++)
        drawn += paint_edge(frame, layout, &g_array_index(focus->edges, WlEdge, i));
}

WlColor wl_part_color(const WlTheme *theme, const WlTrace *trace, const WlPart *part)
{
    switch (part->kind) {
    case WL_PART_RUNNING:
    case WL_PART_TASK:
        return wl_theme_task_color(theme, wl_trace_task(trace, part->task));
    case WL_PART_HARD_INTERRUPT:
        return theme->hard_interrupt;
    case WL_PART_SOFT_INTERRUPT:
        return theme->soft_interrupt;
    case WL_PART_BLOCKED:
        return theme->blocked;
    case WL_PART_THROTTLED:
        return theme->waiting;
    case WL_PART_TIMER:
    case WL_PART_WAKING:
    case WL_PART_IDLE_EXIT:
    case WL_PART_MIGRATION:
        return wl_color_mix(theme->waiting_fill, theme->waiting, 0.3);
    case WL_PART_ASLEEP:
        return theme->sleeping;
    default:
        return theme->unknown;
    }
}
