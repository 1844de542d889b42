#include "focus.h"

#include <math.h>

/* From the middle of a bar to just beyond its text. */
#define CLEAR_OF_LABEL 10.0
#define MOST_ARROWS 12
/* Any nearer, two arrows would cross. */
#define LEAST_ARROW_GAP 44.0
#define DIMMING 0.62

static gboolean is_hit(const WlSubject *subject, const WlHit *hit)
{
    return subject->start == hit->span.from && subject->end == hit->span.to;
}

WlExplanation *wl_focus_of_hit(const WlTrace *trace, const WlHit *hit)
{
    if (hit->is_wait)
        return wl_explain_wait(trace, &hit->wait, hit->kind);
    if (!hit->is_explainable || trace->timeless || !(trace->contents & WL_HAS_SWITCH))
        return NULL;
    /* A marker span or a sleep is better explained as what it is than as a mere range. */
    WlSubject subject;
    const WlTask *task = wl_trace_task(trace, hit->task);
    guint32 step = wl_steps_find(&task->states, hit->span.from);
    if ((wl_subject_at(trace, task, hit->span.from, &subject) && is_hit(&subject, hit)) ||
        (step != WL_NO_STEP && wl_subject_of_state(trace, task, step, &subject) &&
         is_hit(&subject, hit)))
        return wl_explain(trace, &subject);
    return wl_explain_span(trace, hit->task, hit->span.from, hit->span.to);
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
        if (top < bottom && placed->row->source == 0 && placed->row->is_default &&
            placed->row->kind->scope == WL_SCOPE_CPU && !cpu_took_part(focus, (int)placed->row->id))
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

typedef struct {
    double x, from_y, to_y;
    gboolean is_wake;
} Arrow;

static gboolean place_arrow(const WlFrame *frame, const WlLayout *layout, const WlEdge *edge,
                            Arrow *arrow)
{
    gboolean is_wake = edge->kind == WL_EDGE_WAKE;
    *arrow = (Arrow){.x = wl_viewport_x(&frame->viewport, edge->time), .is_wake = is_wake};
    return edge->time >= frame->viewport.view.from && edge->time <= frame->viewport.view.to &&
           ((is_wake && find_row_middle(layout, &wl_task_row, edge->from_task, &arrow->from_y)) ||
            find_row_middle(layout, &wl_cpu_row, edge->from_cpu, &arrow->from_y)) &&
           ((is_wake && find_row_middle(layout, &wl_task_row, edge->to_task, &arrow->to_y)) ||
            find_row_middle(layout, &wl_cpu_row, edge->to_cpu, &arrow->to_y)) &&
           arrow->from_y != arrow->to_y;
}

/* Of arrows that would cross each other, one stands for all. */
static gboolean is_crowded_out(const Arrow *arrow, const Arrow *drawn, guint count)
{
    for (const Arrow *other = drawn; other < drawn + count; other++)
        if (fabs(other->x - arrow->x) < LEAST_ARROW_GAP &&
            MAX(other->from_y, other->to_y) > MIN(arrow->from_y, arrow->to_y) &&
            MIN(other->from_y, other->to_y) < MAX(arrow->from_y, arrow->to_y))
            return TRUE;
    return FALSE;
}

void wl_focus_paint(const WlFrame *frame, const WlLayout *layout)
{
    const WlExplanation *focus = frame->scene->focus;
    /* Seen from afar, it is only a sliver, and the rest of the trace matters more. */
    if (!focus || wl_frame_range_box(frame, wl_focus_range(focus), layout->measure).width <
                      frame->viewport.width / 16)
        return;
    dim_bystanders(frame, layout);
    Arrow drawn[MOST_ARROWS], arrow;
    /* One task waking another says more than a timer does, so those are placed first. */
    for (guint i = 0, count = 0; i < 2 * focus->edges->len && count < MOST_ARROWS; i++) {
        const WlEdge *edge =
            &g_array_index(focus->edges, WlEdge, i < focus->edges->len ? i : i - focus->edges->len);
        gboolean joins_tasks = edge->kind == WL_EDGE_WAKE && edge->from_task != WL_NO_TASK;
        gboolean is_own = edge->to_task == focus->subject.task;
        if (joins_tasks != (i < focus->edges->len) || !(joins_tasks || is_own) ||
            !place_arrow(frame, layout, edge, &arrow) || is_crowded_out(&arrow, drawn, count))
            continue;
        drawn[count++] = arrow;
        paint_arrow(frame, arrow.x,
                    arrow.from_y + copysign(CLEAR_OF_LABEL, arrow.to_y - arrow.from_y), arrow.to_y,
                    !arrow.is_wake);
    }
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
