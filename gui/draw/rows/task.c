/* A task's states. Each has a shape of its own, so they can be told apart without colour. */
#include <glib/gi18n-lib.h>

#include "events/density.h"
#include "frame.h"
#include "kernel/sleeps.h"

#define TICK_HEIGHT 3.0
#define LEAST_MEAN_WIDTH 3.0
#define STATES_IN_COLUMN 24
#define NARROWEST_COLUMN 3.0
#define WIDEST_COLUMN 10.0

static WlBox band(WlBox box, double height)
{
    height = MIN(height, box.height);
    return (WlBox){box.x, box.y + (int)((box.height - height) / 2), box.width, height};
}

static gboolean is_uncertain(const WlTrace *trace, const WlTask *task, guint32 step)
{
    if (!task->partial && trace->blind.length == 0)
        return FALSE;
    WlWait wait;
    WlLatencyKind kind = wl_span_class(task->states.values[step]) == WL_STATE_WOKEN
                             ? WL_LATENCY_WAKEUP
                             : WL_LATENCY_PREEMPT;
    if (wl_wait_at_step(trace, task, step, kind, &wait))
        return wait.uncertain;
    return wl_task_is_in_doubt(trace, task, task->states.times[step],
                               wl_steps_end(&task->states, step));
}

/* A step that the trace's edge cuts has no known length. */
static WlLabel length_of(const WlFrame *frame, const WlTask *task, const WlPiece *piece)
{
    if (piece->step + 1 == task->states.length || piece->range.from == frame->trace->start)
        return (WlLabel){""};
    return wl_duration_label(frame->trace, wl_range_length(piece->range), 3);
}

static void label_state(const WlFrame *frame, const WlTask *task, const WlPiece *piece, WlBox box,
                        WlColor color, WlColor plate)
{
    if (box.width < WL_MIN_LABELLED_WIDTH)
        return;
    WlLabel length = length_of(frame, task, piece);
    g_autofree char *full =
        g_strchomp(g_strjoin(" ", wl_state_label(wl_span_class(piece->value)), length.text, NULL));
    WlTextStyle style =
        WL_TEXT_SMALL | (wl_state_is_waiting(wl_span_class(piece->value)) ? WL_TEXT_BOLD : 0);
    const char *choices[] = {full, length.text};
    /* A sleep's line runs on both sides of its label. */
    double margin = style & WL_TEXT_BOLD ? 4 : 50;
    for (gsize i = 0; i < G_N_ELEMENTS(choices) && *choices[i]; i++) {
        double width = wl_canvas_text_width(frame->canvas, choices[i], style) + 8;
        if (width + margin > box.width)
            continue;
        WlBox label = band((WlBox){box.x + (box.width - width) / 2, box.y, width, box.height}, 14);
        wl_canvas_fill(frame->canvas, label, plate);
        wl_canvas_text(frame->canvas, label, choices[i], style | WL_TEXT_CENTER, color);
        return;
    }
}

static void draw_wait(const WlFrame *frame, const WlTask *task, const WlPiece *piece, WlBox box)
{
    WlCanvas *canvas = frame->canvas;
    const WlTheme *theme = frame->theme;
    WlBox bar = band(box, MAX(18, box.height * 0.7));
    if (is_uncertain(frame->trace, task, piece->step)) {
        wl_canvas_outline(canvas, bar, 1, theme->unknown);
        wl_frame_label(frame, bar, _("uncertain"), NULL, WL_TEXT_SMALL, theme->dim_text);
        return;
    }
    wl_canvas_fill(canvas, bar, theme->waiting_fill);
    if (wl_span_class(piece->value) == WL_STATE_PREEMPTED)
        wl_canvas_hatch(canvas, bar, wl_color_fade(theme->waiting, 0.7));
    wl_canvas_outline(canvas, bar, MIN(1, bar.width), theme->waiting);
    label_state(frame, task, piece, bar, theme->waiting_text, theme->waiting_fill);
}

static void draw_state(const WlFrame *frame, const WlTask *task, const WlPiece *piece, WlBox box)
{
    WlCanvas *canvas = frame->canvas;
    const WlTheme *theme = frame->theme;
    switch (wl_span_class(piece->value)) {
    case WL_STATE_RUNNING:
        wl_canvas_fill(canvas, box, wl_theme_task_color(theme, task));
        if (box.width > 46 && box.height >= 13) {
            g_autofree char *cpu = g_strdup_printf(_("CPU %u"), wl_span_payload(piece->value));
            wl_frame_label(frame, box, cpu, length_of(frame, task, piece).text, WL_TEXT_SMALL,
                           theme->text_on_task);
        }
        return;
    case WL_STATE_WOKEN:
    case WL_STATE_PREEMPTED:
        draw_wait(frame, task, piece, box);
        return;
    case WL_STATE_SLEEPING:
        wl_canvas_fill(canvas, band(box, 2), theme->sleeping);
        break;
    case WL_STATE_BLOCKED:
        wl_canvas_fill(canvas, band(box, 6), theme->blocked);
        break;
    case WL_STATE_STOPPED:
        wl_canvas_outline(canvas, band(box, 6), 1, theme->dim_text);
        break;
    default:
        wl_canvas_hatch(canvas, band(box, 8), theme->unknown);
        return;
    }
    if (box.width > 90 &&
        !wl_task_is_in_doubt(frame->trace, task, piece->range.from, piece->range.to))
        label_state(frame, task, piece, box, theme->dim_text, theme->background);
}

/* A stack of the states' shares of the column, about the line of sleep. None of them vanishes. */
static void draw_mixture(const WlFrame *frame, const WlTask *task, WlColor color,
                         const WlPiece *piece, WlBox box)
{
    const WlTheme *theme = frame->theme;
    double waiting =
        wl_piece_share(piece, WL_STATE_WOKEN) + wl_piece_share(piece, WL_STATE_PREEMPTED);
    gboolean is_blind =
        waiting > 0 && wl_task_is_in_doubt(frame->trace, task, piece->range.from, piece->range.to);
    /* The colour of a hairline would glare in a wide column. */
    double paleness = box.width >= NARROWEST_COLUMN - 0.5 ? 0.3 : 0;
    struct {
        double share, least, height;
        WlColor color;
    } layers[] = {
        {waiting, 1, 0,
         is_blind ? theme->unknown : wl_color_mix(theme->waiting, theme->background, paleness)},
        {wl_piece_share(piece, WL_STATE_RUNNING), 5, 0, color},
        {wl_piece_share(piece, WL_STATE_BLOCKED), 1, 0,
         wl_color_mix(theme->blocked, theme->background, paleness)},
    };
    double total = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(layers); i++)
        total += layers[i].height =
            layers[i].share > 0 ? MAX(layers[i].share * box.height, layers[i].least) : 0;
    if (total < 2 && piece->digest.time[WL_STATE_SLEEPING] > 0)
        wl_canvas_fill(frame->canvas, band(box, 2), theme->sleeping);
    WlBox layer = band(box, total);
    for (gsize i = 0; i < G_N_ELEMENTS(layers); i++) {
        if (layers[i].height == 0)
            continue;
        layer.height = layers[i].height * MIN(box.height / total, 1);
        wl_canvas_fill(frame->canvas, layer, layers[i].color);
        layer.y += layer.height;
    }
}

/* The mean, of the states in view. */
static double width_of_state(const WlFrame *frame, const WlSteps *states)
{
    WlRange view = frame->viewport.view;
    /* Before the first step, the index wraps around to one less than it. */
    guint32 count = wl_steps_find(states, view.to) - wl_steps_find(states, view.from);
    return frame->viewport.width / MAX(count, 1);
}

/* Where states change every few pixels, wider columns show their shares and not a flicker. */
static void draw_states(const WlFrame *frame, const WlTask *task, WlColor color, WlBox box)
{
    g_auto(WlFrame) coarse = {0};
    double width = width_of_state(frame, &task->states);
    if (width < LEAST_MEAN_WIDTH) {
        double column = CLAMP(width * STATES_IN_COLUMN, NARROWEST_COLUMN, WIDEST_COLUMN);
        WlCanvas grid = {.scale = MIN(1 / column, 1 / frame->column_width), .theme = frame->theme};
        wl_frame_init(&coarse, &grid, frame->scene, frame->viewport);
        coarse.canvas = frame->canvas;
        coarse.trace = frame->trace;
        coarse.column_width = frame->viewport.width / coarse.n_columns;
        frame = &coarse;
    }
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &task->states); wl_sweep_next(&sweep, &piece);) {
        WlBox place = {piece.x, box.y, piece.width, box.height};
        if (piece.is_mixed)
            draw_mixture(frame, task, color, &piece, place);
        else
            draw_state(frame, task, &piece, place);
    }
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlTask *task = wl_trace_task(frame->trace, row->id);
    g_autofree char *detail = wl_task_detail(task);
    WlColor color = wl_theme_task_color(frame->theme, task);
    wl_frame_heading(frame, heading, wl_frame_task_name(frame, row->id),
                     heading.height >= 30 ? detail : NULL, color);

    gboolean has_states = frame->trace->contents & WL_HAS_SWITCH;
    WlBox states = {box.x, box.y + 5, box.width, MAX(box.height - 10 - TICK_HEIGHT, 4)};
    wl_frame_blind(frame, wl_task_blind(frame->trace, task), states, NULL);
    if (has_states)
        draw_states(frame, task, color, states);

    g_autofree guint32 *counts = g_new0(guint32, frame->n_columns);
    wl_density_of_task(frame->trace, frame->filter, task, frame->edges, frame->n_columns, counts);
    WlBox ticks = {box.x, box.y + box.height - TICK_HEIGHT - 3, box.width, TICK_HEIGHT};
    wl_frame_ticks(frame, has_states ? ticks : states, counts);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlTask *task = wl_trace_task(probe->trace, row->id);
    guint32 step = wl_probe_step(probe, &task->states);
    if (step == WL_NO_STEP)
        return;
    guint32 value = task->states.values[step];
    WlState state = wl_span_class(value);
    WlLatencyKind kind = state == WL_STATE_WOKEN ? WL_LATENCY_WAKEUP : WL_LATENCY_PREEMPT;
    WlWait wait;
    if (wl_wait_at_step(probe->trace, task, step, kind, &wait)) {
        wl_hit_set_wait(hit, probe->trace, &wait, kind);
        return;
    }
    WlRange range = {task->states.times[step], wl_steps_end(&task->states, step)};
    wl_hit_set_task(hit, task, range.from);
    if (state == WL_STATE_RUNNING)
        wl_hit_add_line(hit, _("Running on CPU %u"), wl_span_payload(value));
    else
        wl_hit_add_line(hit, _("State: %s"), wl_state_label(state));
    g_autofree char *place = state == WL_STATE_SLEEPING || state == WL_STATE_BLOCKED
                                 ? wl_sleep_place(probe->trace, task, step)
                                 : NULL;
    if (place)
        wl_hit_add_line(hit, _("In %s"), place);
    wl_hit_set_span(hit, probe->trace, range);
    hit->is_explainable = state != WL_STATE_UNKNOWN;
    if (state != WL_STATE_RUNNING && wl_task_is_in_doubt(probe->trace, task, range.from, range.to))
        wl_hit_add_line(hit, _("Events are missing meanwhile, so it may have run."));
}

static char *title(const WlTrace *trace, guint32 id)
{
    return wl_task_title(wl_trace_task(trace, id));
}

const WlRowClass wl_task_row = {
    .name = "task",
    .scope = WL_SCOPE_TASK,
    .draws_on_any_thread = TRUE,
    .title = title,
    .height = 38,
    .draw = draw,
    .hit = hit_row,
};
