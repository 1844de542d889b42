/* A CPU's frequency, and its idle states. */
#include <glib/gi18n-lib.h>

#include "kernel/power.h"
#include "level-painter.h"
#include "nest-painter.h"

#define MARGIN 3.0
#define LABEL_HEIGHT 15.0
#define LEAST_LABELLED_WIDTH 70.0
/* These match the margin and the corner label of level-painter.c. */
#define LEVELS_PADDING 9.0
#define CORNER_WIDTH 120.0
#define UNKNOWN_HEIGHT 8.0
/* Of the states that are told apart by their shade. */
#define DEEPEST_SHADED 5

static void make_frequencies(const WlTrace *trace, guint kind, guint32 id)
{
    wl_cpu_frequency(trace, 0);
}

static WlRowData frequency_data(const WlTrace *trace, guint32 cpu)
{
    return (WlRowData){.derive = make_frequencies, .n_events = wl_frequency_events(trace)};
}

static gboolean frequency_exists(const WlTrace *trace, guint32 cpu)
{
    guint64 count = wl_frequency_events(trace);
    return count > 0 && (wl_is_costly(trace, count) || wl_cpu_frequency(trace, cpu)->length > 0);
}

static char *frequency_title(const WlTrace *trace, guint32 cpu)
{
    return g_strdup_printf(_("Frequency of CPU %u"), cpu);
}

static WlLevels levels_of(const WlTrace *trace, guint32 cpu)
{
    return (WlLevels){wl_cpu_frequency(trace, cpu), 0, _("MHz")};
}

/* Each reading that lasts long enough on screen. */
static void label_frequencies(const WlFrame *frame, const WlSeries *series, WlBox box)
{
    WlBox foot = {box.x, box.y + box.height - LABEL_HEIGHT - MARGIN, box.width, LABEL_HEIGHT};
    WlSeriesDigest all;
    wl_series_digest(series, 0, series->length, &all);
    guint32 last = WL_NO_POINT;
    for (int x = (int)box.x; x < box.x + box.width; x += WL_MIN_LABELLED_WIDTH) {
        guint32 next = wl_series_count_before(series, wl_viewport_time(&frame->viewport, x) + 1);
        if (next == 0 || next == last)
            continue;
        last = next;
        const WlPoint *reading = &series->points[next - 1];
        WlTime end = next < series->length ? reading[1].time : frame->trace->end;
        WlBox bar = wl_frame_range_box(frame, (WlRange){reading->time, end}, foot);
        /* A low level is too thin to write on, so its label stands on top of it. */
        double share = (double)reading->value / (double)MAX(series->points[all.highest].value, 1);
        double level = share * (box.height - LEVELS_PADDING);
        bar.y -= level < LABEL_HEIGHT - 1 ? level : 0;
        if (bar.y < foot.y && bar.x + bar.width / 2 < box.x + CORNER_WIDTH)
            continue;
        g_autofree char *text = g_strdup_printf(_("%s MHz"), wl_format_count(reading->value).text);
        if (bar.width >= LEAST_LABELLED_WIDTH)
            wl_canvas_text(frame->canvas, bar, text, WL_TEXT_SMALL | WL_TEXT_CENTER,
                           frame->theme->text);
    }
}

/* The kernel reports only changes, so until the first the frequency is unknown, and not zero. */
static void hatch_unknown(const WlFrame *frame, const WlSeries *series, WlBox box)
{
    WlRange range = {frame->trace->start,
                     series->length ? series->points[0].time : frame->trace->end};
    WlBox strip = {box.x, box.y + box.height - MARGIN - 1 - UNKNOWN_HEIGHT, box.width,
                   UNKNOWN_HEIGHT};
    strip = wl_frame_range_box(frame, range, strip);
    if (strip.width > 1)
        wl_canvas_hatch(frame->canvas, strip, frame->theme->unknown);
}

static void draw_frequency(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_subheading(frame, heading, _("Frequency"));
    if (!wl_row_await_data(row, frame, box))
        return;
    WlLevels levels = levels_of(frame->trace, row->id);
    hatch_unknown(frame, levels.series, box);
    wl_levels_paint(frame, levels, box, frame->theme->load);
    label_frequencies(frame, levels.series, box);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
}

static void hit_frequency(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    if (wl_levels_hit(probe, levels_of(probe->trace, row->id), hit))
        hit->title = frequency_title(probe->trace, row->id);
}

static void make_idle_states(const WlTrace *trace, guint kind, guint32 id)
{
    wl_cpu_idle_states(trace, 0);
}

static WlRowData idle_data(const WlTrace *trace, guint32 cpu)
{
    return (WlRowData){.derive = make_idle_states, .n_events = wl_idle_events(trace)};
}

static gboolean idle_exists(const WlTrace *trace, guint32 cpu)
{
    guint64 count = wl_idle_events(trace);
    return count > 0 && (wl_is_costly(trace, count) || wl_cpu_idle_states(trace, cpu)->length);
}

static char *idle_title(const WlTrace *trace, guint32 cpu)
{
    return g_strdup_printf(_("Idle states of CPU %u"), cpu);
}

static char *name_state(guint32 state)
{
    return g_strdup_printf(_("State %u"), state);
}

/* Colour means work, so idle states are grey, and darker the deeper they are. */
static void paint_idle(const WlFrame *frame, const WlSteps *states, WlBox strip)
{
    const WlTheme *theme = frame->theme;
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, states); wl_sweep_next(&sweep, &piece);) {
        guint32 state = wl_span_payload(piece.value);
        WlColor color =
            wl_color_mix(theme->background, theme->text, 0.09 + 0.055 * MIN(state, DEEPEST_SHADED));
        WlBox bar = {piece.x, strip.y, piece.width - (piece.width > 5 ? frame->column_width : 0),
                     strip.height};
        double share = piece.is_mixed ? 1 - wl_piece_share(&piece, WL_SPAN_NONE) : 1;
        wl_canvas_fill(frame->canvas, bar, wl_color_fade(color, share));
        if (piece.is_mixed)
            continue;
        gboolean is_whole = wl_span_class(piece.value) == WL_SPAN_WHOLE;
        if (!is_whole)
            wl_canvas_hatch(frame->canvas, bar, wl_color_fade(theme->background, 0.6));
        if (bar.width < WL_MIN_LABELLED_WIDTH)
            continue;
        g_autofree char *name = name_state(state);
        WlLabel length = wl_duration_label(frame->trace, wl_range_length(piece.range), 3);
        wl_frame_label(frame, bar, name, is_whole ? length.text : NULL, WL_TEXT_SMALL, theme->text);
    }
}

static void draw_idle(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_subheading(frame, heading, _("Idle state"));
    if (wl_row_await_data(row, frame, box))
        paint_idle(frame, wl_cpu_idle_states(frame->trace, row->id),
                   (WlBox){box.x, box.y + MARGIN, box.width, WL_NEST_LEVEL_HEIGHT - 1});
}

static void hit_idle(const WlRow *row, const WlProbe *probe, WlHit *hit)
{

    const WlSteps *states = wl_cpu_idle_states(probe->trace, row->id);
    guint32 step = wl_probe_step(probe, states);
    if (step == WL_NO_STEP)
        return;
    hit->title = name_state(wl_span_payload(states->values[step]));
    hit->span = (WlRange){states->times[step], wl_steps_end(states, step)};
    if (wl_span_class(states->values[step]) == WL_SPAN_WHOLE)
        wl_hit_set_span(hit, probe->trace, hit->span);
    else
        wl_hit_add_line(hit, _("Not seen whole, so its length is unknown"));
}

const WlRowClass wl_frequency_row = {
    .name = "frequency",
    .scope = WL_SCOPE_CPU,
    .automatic = TRUE,
    .exists = frequency_exists,
    .title = frequency_title,
    .height = WL_LEVELS_HEIGHT,
    .data = frequency_data,
    .draw = draw_frequency,
    .hit = hit_frequency,
};

const WlRowClass wl_idle_state_row = {
    .name = "idle-state",
    .scope = WL_SCOPE_CPU,
    .automatic = TRUE,
    .yields_to_switches = TRUE,
    .exists = idle_exists,
    .title = idle_title,
    .height = 2 * MARGIN + WL_NEST_LEVEL_HEIGHT,
    .data = idle_data,
    .draw = draw_idle,
    .hit = hit_idle,
};
