/* A thread's jobs, each from when it was due until the thread rested again. */
#include <glib/gi18n-lib.h>

#include "frame.h"

enum {
    IN_TIME = 1,
    OVER_PERIOD,
    UNCERTAIN
};

static void free_track(gpointer steps)
{
    wl_steps_clear(steps);
    g_free(steps);
}

/* The payload is a cycle's index. One that falls due during the last shows from that one's end. */
static gpointer make_track(const WlTrace *trace, guint task)
{
    const WlCycles *cycles = wl_cycles_of(trace, wl_trace_task(trace, task));
    WlSteps *steps = g_new0(WlSteps, 1);
    for (guint32 i = 0; i < cycles->count; i++) {
        const WlCycle *cycle = &cycles->all[i];
        guint kind = wl_cycle_misses_period(cycles, cycle->certain_end - cycle->start) ? OVER_PERIOD
                     : cycle->uncertain                                                ? UNCERTAIN
                                                                                       : IN_TIME;
        wl_steps_append(steps, cycle->start, wl_span_value(kind, i));
        wl_steps_append(steps, cycle->end, 0);
    }
    return steps;
}

static const WlSteps *track_of(const WlTrace *trace, guint32 task)
{
    static const WlDerived derived = {make_track, free_track};
    return wl_trace_derive(trace, &derived, task);
}

static void derive(const WlTrace *trace, guint variant, guint32 task)
{
    wl_steps_prepare(track_of(trace, task));
}

static WlRowData data(const WlTrace *trace, guint32 task)
{
    return (WlRowData){derive, 0, task, wl_trace_task(trace, task)->states.length / 64};
}

static gboolean exists(const WlTrace *trace, guint32 task)
{
    return !trace->timeless && wl_trace_task(trace, task)->n_wakes > 1;
}

static char *title(const WlTrace *trace, guint32 task)
{
    return g_strdup_printf(_("Cycles of %s"), wl_trace_task(trace, task)->name);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlTheme *theme = frame->theme;
    const WlTask *task = wl_trace_task(frame->trace, row->id);
    const WlCycles *cycles = wl_cycles_of(frame->trace, task);
    wl_frame_subheading(frame, heading, _("Cycles"));
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, track_of(frame->trace, row->id));
         wl_sweep_next(&sweep, &piece);) {
        guint kind = wl_span_class(piece.value);
        /* Those in time are thin, so that a miss differs by shape as well as by colour. */
        double inset = kind == OVER_PERIOD ? 3 : 8;
        WlBox bar = {piece.x, box.y + inset, piece.width, box.height - 2 * inset - 1};
        if (kind == UNCERTAIN)
            wl_canvas_hatch(frame->canvas, bar, theme->unknown);
        else
            wl_canvas_fill(frame->canvas, bar,
                           kind == IN_TIME ? wl_theme_task_color(theme, task)
                                           : theme->waiting_fill);
        if (kind != OVER_PERIOD)
            continue;
        wl_canvas_outline(frame->canvas, bar, MIN(1, bar.width), theme->waiting);
        const WlCycle *cycle = &cycles->all[wl_span_payload(piece.value)];
        if (bar.width >= WL_MIN_LABELLED_WIDTH)
            wl_frame_label(frame, bar, wl_format_duration(cycle->certain_end - cycle->start).text,
                           _("missed its period"), WL_TEXT_SMALL | WL_TEXT_BOLD,
                           theme->waiting_text);
    }
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlTask *task = wl_trace_task(probe->trace, row->id);
    const WlSteps *steps = track_of(probe->trace, row->id);
    guint32 step = wl_probe_step(probe, steps);
    if (step == WL_NO_STEP)
        return;
    WlWait wait = wl_wait_of_cycle(
        task, &wl_cycles_of(probe->trace, task)->all[wl_span_payload(steps->values[step])]);
    wl_hit_set_wait(hit, probe->trace, &wait, WL_LATENCY_CYCLE);
}

const WlRowClass wl_cycles_row = {
    .name = "cycles",
    .scope = WL_SCOPE_TASK,
    .exists = exists,
    .title = title,
    .height = 23,
    .data = data,
    .draw = draw,
    .hit = hit_row,
};
