/* A CPU: interrupts in a strip on top, a bar for each task that ran, and ticks for its events. */
#include <glib/gi18n-lib.h>

#include "events/density.h"
#include "frame.h"

#define STRIP_HEIGHT 14.0
#define TICK_HEIGHT 3.0
#define LEAST_BAR_HEIGHT 2.0

typedef struct {
    WlBox interrupts, bars, ticks;
} Parts;

static gboolean has_interrupts(const WlTrace *trace)
{
    return (trace->contents &
            (WL_HAS_HARD_INTERRUPTS | WL_HAS_SOFT_INTERRUPTS | WL_HAS_TIMER_EXPIRY)) != 0;
}

static double natural_height(const WlTrace *trace, guint32 cpu)
{
    return 34 + (has_interrupts(trace) ? STRIP_HEIGHT : 0);
}

static Parts divide(const WlTrace *trace, WlBox box)
{
    double strip = has_interrupts(trace) ? MIN(STRIP_HEIGHT, box.height / 3) : 0;
    double ticks = trace->contents & WL_HAS_SWITCH ? TICK_HEIGHT : box.height - strip - 12;
    Parts parts = {.interrupts = {box.x, box.y + 3, box.width, strip}};
    parts.ticks = (WlBox){box.x, box.y + box.height - ticks - 3, box.width, ticks};
    parts.bars = (WlBox){box.x, parts.interrupts.y + strip, box.width, 0};
    parts.bars.height = MAX(parts.ticks.y - 2 - parts.bars.y, 1);
    return parts;
}

static const WlTask *task_of(const WlFrame *frame, const WlPiece *piece)
{
    return wl_trace_task(frame->trace, wl_span_payload(piece->value));
}

static gboolean is_followed_at_once(const WlCpu *cpu, const WlPiece *piece)
{
    guint32 next = wl_steps_find_from(&cpu->tasks, piece->range.to, piece->step);
    return wl_span_class(cpu->tasks.values[next]) != WL_CPU_IDLE;
}

/* Where runs are too short to tell apart, the height shows how busy the CPU was. Adds the pieces
 * with room for a label to `wide`. */
static void draw_bars(const WlFrame *frame, const WlCpu *cpu, WlBox bars, GArray *wide)
{
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &cpu->tasks); wl_sweep_next(&sweep, &piece);) {
        WlBox bar = {piece.x, bars.y, piece.width, bars.height};
        if (wl_span_class(piece.value) == WL_CPU_UNKNOWN) {
            wl_canvas_hatch(frame->canvas, bar, wl_color_fade(frame->theme->unknown, 0.5));
            if (piece.step == 0 && !piece.is_mixed && piece.width > 120 &&
                wl_blind_from(&cpu->blind, piece.range.from, piece.range.to) == WL_TIME_MAX)
                wl_frame_label(frame, bar,
                               cpu->is_recorded  ? _("No events yet")
                               : cpu->was_in_use ? _("Not recorded")
                                                 : _("No events"),
                               NULL, WL_TEXT_SMALL, frame->theme->dim_text);
            continue;
        }
        if (piece.width >= WL_MIN_LABELLED_WIDTH)
            g_array_append_val(wide, piece);
        if (piece.is_mixed) {
            bar.height = MAX(wl_piece_share(&piece, WL_CPU_BUSY) * bars.height, LEAST_BAR_HEIGHT);
            bar.y += bars.height - bar.height;
        } else if (bar.width > 5 && is_followed_at_once(cpu, &piece)) {
            bar.width -= frame->column_width; /* Keeps neighbours of one colour apart. */
        }
        wl_canvas_fill(frame->canvas, bar,
                       wl_theme_task_color(frame->theme, task_of(frame, &piece)));
    }
}

static void label_bars(const WlFrame *frame, const GArray *wide, WlBox bars)
{
    for (guint i = 0; i < wide->len; i++) {
        WlPiece piece = g_array_index(wide, WlPiece, i);
        const WlTask *task = task_of(frame, &piece);
        WlTime shown = wl_viewport_time(&frame->viewport, piece.x + piece.width / 2);
        wl_frame_label(frame, (WlBox){piece.x, bars.y, piece.width, bars.height},
                       wl_frame_task_name(frame, task->id),
                       wl_format_priority(wl_task_priority_at(task, shown)).text,
                       WL_TEXT_SMALL | WL_TEXT_BOLD, frame->theme->text_on_task);
    }
}

static void draw_interrupts(const WlFrame *frame, const WlCpu *cpu, WlInterruptLevel level,
                            Parts parts, GArray *wide)
{
    const WlTheme *theme = frame->theme;
    const WlColor colors[] = {theme->soft_interrupt, theme->hard_interrupt, theme->timer};
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, &cpu->interrupts[level]); wl_sweep_next(&sweep, &piece);) {
        WlBox box = {piece.x, parts.interrupts.y, piece.width, parts.interrupts.height - 1};
        if (level == WL_INTERRUPT_TIMER) {
            if (!piece.is_mixed)
                wl_canvas_fill(frame->canvas, (WlBox){box.x, box.y + box.height - 2, box.width, 2},
                               colors[level]);
        } else if (piece.is_mixed) {
            double share = 1 - wl_piece_share(&piece, WL_INTERRUPT_NONE);
            double height = 3 + (box.height - 3) * share;
            wl_canvas_fill(frame->canvas,
                           (WlBox){box.x, box.y + box.height - height, box.width, height},
                           wl_color_fade(colors[level], 0.3 + 0.7 * share));
        } else {
            wl_canvas_fill(frame->canvas, box, colors[level]);
            /* The task underneath did not run meanwhile. */
            wl_canvas_fill(frame->canvas,
                           (WlBox){box.x, parts.bars.y, box.width, parts.bars.height},
                           wl_color_fade(theme->background, 0.4));
            if (box.width >= WL_MIN_LABELLED_WIDTH && box.height >= 12)
                g_array_append_val(wide, piece);
        }
    }
}

/* After all are drawn, so that none cuts through another's name. One that does not fit has none. */
static void label_interrupts(const WlFrame *frame, const GArray *wide, WlBox strip)
{
    double taken_from = G_MAXDOUBLE, taken_to = 0;
    for (guint i = wide->len; i-- > 0;) {
        const WlPiece *piece = &g_array_index(wide, WlPiece, i);
        guint32 id = wl_span_payload(piece->value);
        g_autofree char *name = wl_trace_interrupt_name(frame->trace, id);
        double width = wl_canvas_text_width(frame->canvas, name, WL_TEXT_TINY) + 8;
        WlBox plate = {piece->x + (piece->width - width) / 2, strip.y, width, strip.height - 1};
        gboolean is_hard = wl_trace_interrupt(frame->trace, id)->level == WL_INTERRUPT_HARD;
        if (width > piece->width ||
            (!is_hard && plate.x < taken_to && plate.x + width > taken_from))
            continue;
        taken_from = is_hard ? MIN(taken_from, piece->x) : taken_from;
        taken_to = is_hard ? MAX(taken_to, piece->x + piece->width) : taken_to;
        wl_canvas_fill(frame->canvas, plate,
                       is_hard ? frame->theme->hard_interrupt : frame->theme->soft_interrupt);
        wl_canvas_text(frame->canvas, plate, name, WL_TEXT_TINY | WL_TEXT_CENTER,
                       frame->theme->text_on_strong);
    }
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlCpu *cpu = &frame->trace->cpus[row->id];
    Parts parts = divide(frame->trace, box);
    g_autofree char *name = g_strdup_printf(_("CPU %u"), row->id);
    wl_frame_heading(frame, heading, name, NULL, 0);

    gboolean has_bars = frame->trace->contents & WL_HAS_SWITCH;
    g_autoptr(GArray) wide = g_array_new(FALSE, FALSE, sizeof(WlPiece));
    if (has_bars)
        draw_bars(frame, cpu, parts.bars, wide);
    g_autoptr(GArray) long_interrupts = g_array_new(FALSE, FALSE, sizeof(WlPiece));
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        draw_interrupts(frame, cpu, level, parts, long_interrupts);
    label_interrupts(frame, long_interrupts, parts.interrupts);
    if (parts.bars.height >= 13)
        label_bars(frame, wide, parts.bars);
    wl_frame_blind(frame, &cpu->blind, has_bars ? parts.bars : parts.ticks, _("Events lost"));

    g_autofree guint32 *counts = g_new0(guint32, frame->n_columns);
    wl_density_of_cpu(frame->trace, frame->filter, row->id, frame->edges, frame->n_columns, counts);
    wl_frame_ticks(frame, parts.ticks, counts);
}

static WlRange range_of(const WlSteps *steps, guint32 step)
{
    return (WlRange){steps->times[step], wl_steps_end(steps, step)};
}

static gboolean hit_interrupt(const WlCpu *cpu, const WlProbe *probe, WlHit *hit)
{
    const WlSteps *steps = &cpu->interrupts[WL_INTERRUPT_HARD];
    const WlSteps *soft = &cpu->interrupts[WL_INTERRUPT_SOFT];
    WlTime time = wl_viewport_time(&probe->viewport, probe->x);
    if (wl_probe_step(probe, steps) == WL_NO_STEP ||
        (!wl_steps_at(steps, time, 0) && wl_steps_at(soft, time, 0)))
        steps = soft;
    guint32 step = wl_probe_step(probe, steps);
    if (step == WL_NO_STEP)
        return FALSE;
    hit->title = wl_trace_interrupt_name(probe->trace, wl_span_payload(steps->values[step]));
    wl_hit_add_line(hit, "%s", steps == soft ? _("Soft interrupt") : _("Hard interrupt"));
    wl_hit_set_span(hit, probe->trace, range_of(steps, step));

    const WlSteps *timers = &cpu->interrupts[WL_INTERRUPT_TIMER];
    WlDigest digest;
    wl_steps_digest(timers, hit->span.from, hit->span.to, NULL, &digest);
    if (digest.longest != WL_NO_STEP) {
        g_autofree char *name =
            wl_trace_interrupt_name(probe->trace, wl_span_payload(timers->values[digest.longest]));
        wl_hit_add_line(hit, _("Longest timer in it: %s, %s"), name,
                        wl_duration_label(probe->trace, digest.longest_time, 3).text);
    }
    return TRUE;
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlCpu *cpu = &probe->trace->cpus[row->id];
    if (probe->y < divide(probe->trace, probe->box).bars.y && hit_interrupt(cpu, probe, hit))
        return;
    guint32 step = wl_probe_step(probe, &cpu->blind);
    if (step != WL_NO_STEP) {
        hit->title = g_strdup(_("Events lost"));
        wl_hit_set_span(hit, probe->trace, range_of(&cpu->blind, step));
        return;
    }
    step = probe->trace->contents & WL_HAS_SWITCH ? wl_probe_step(probe, &cpu->tasks) : WL_NO_STEP;
    if (step == WL_NO_STEP)
        return;
    guint32 value = cpu->tasks.values[step];
    WlRange range = range_of(&cpu->tasks, step);
    if (wl_span_class(value) == WL_CPU_BUSY) {
        WlTime time = wl_viewport_time(&probe->viewport, probe->x);
        wl_hit_set_task(hit, wl_trace_task(probe->trace, wl_span_payload(value)),
                        CLAMP(time, range.from, range.to));
        wl_hit_add_line(hit, _("Running on CPU %u"), row->id);
    } else {
        hit->title = g_strdup(_("The trace does not show who ran"));
    }
    wl_hit_set_span(hit, probe->trace, range);
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("CPU %u"), id);
}

const WlRowClass wl_cpu_row = {
    .name = "cpu",
    .scope = WL_SCOPE_CPU,
    .draws_on_any_thread = TRUE,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
