#include "frame.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "row-data.h"

/* A column with this many steps is rounded to whole summary nodes, which is faster. */
#define CROWD 20
#define LABEL_PADDING 4
#define LABEL_GAP 6
/* Any narrower, a shortened name is little more than its ellipsis. */
#define LEAST_SHORTENED_WIDTH 40

void wl_frame_init(WlFrame *frame, WlCanvas *canvas, const WlScene *scene, WlViewport viewport)
{
    guint n_columns = MAX(lround(viewport.width * canvas->scale), 1);
    *frame = (WlFrame){canvas,       canvas->theme,     scene,
                       scene->trace, viewport,          NULL,
                       n_columns,    1 / canvas->scale, g_new(WlTime, n_columns + 1)};
    double length = (double)wl_range_length(viewport.view);
    for (guint i = 0; i <= n_columns; i++)
        frame->edges[i] = viewport.view.from + (WlTime)ceil(length * i / n_columns);
}

void wl_frame_clear(WlFrame *frame)
{
    g_free(frame->edges);
}

void wl_row_draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlSceneTrace *source = wl_scene_source(frame->scene, row->source);
    g_autofree WlTime *edges = source->offset ? g_new(WlTime, frame->n_columns + 1) : NULL;
    for (guint i = 0; edges && i <= frame->n_columns; i++)
        edges[i] = frame->edges[i] - source->offset;
    WlFrame own = *frame;
    own.trace = source->trace;
    own.viewport.view = wl_range_shift(frame->viewport.view, -source->offset);
    own.filter = source->filter;
    own.edges = edges ? edges : frame->edges;
    row->kind->draw(row, &own, heading, box);
}

gboolean wl_row_await_data(const WlRow *row, const WlFrame *frame, WlBox box)
{
    if (wl_scene_request_row_data(frame->scene, wl_row_key(row)))
        return TRUE;
    wl_canvas_text(frame->canvas, box, _("Reading…"), WL_TEXT_SMALL | WL_TEXT_CENTER,
                   frame->theme->dim_text);
    return FALSE;
}

WlBox wl_frame_range_box(const WlFrame *frame, WlRange range, WlBox box)
{
    double left = wl_viewport_x(&frame->viewport, range.from);
    double right = MAX(wl_viewport_x(&frame->viewport, range.to), left + frame->column_width);
    left = MAX(left, box.x);
    right = MIN(right, box.x + box.width);
    return (WlBox){left, box.y, MAX(right - left, 0), box.height};
}

/* In columns from the left edge. */
static double place_of(const WlFrame *frame, WlTime time)
{
    WlRange view = frame->viewport.view;
    return (double)(time - view.from) * frame->n_columns / (double)wl_range_length(view);
}

static WlRange range_of(const WlSweep *sweep, guint32 step)
{
    WlTime end = sweep->frame->trace->end, start = sweep->steps->times[step];
    return (WlRange){start, MAX(MIN(wl_steps_end(sweep->steps, step), end), start)};
}

WlSweep wl_sweep(const WlFrame *frame, const WlSteps *steps)
{
    WlSweep sweep = {frame, steps, frame->n_columns, 0, WL_NO_TIME};
    if (steps->length > 0)
        sweep.column = CLAMP(floor(place_of(frame, steps->times[0])), 0, frame->n_columns);
    return sweep;
}

/*
 * Returns the column after the last that `step` has to itself. Where it meets another wide step,
 * the shared column goes to the nearer one; where it meets a narrow one, the column is mixed, so
 * that no step is rounded away.
 */
static guint last_column(const WlSweep *sweep, guint32 step)
{
    const WlFrame *frame = sweep->frame;
    WlRange range = range_of(sweep, step);
    double start = place_of(frame, range.from), end = place_of(frame, range.to);
    gboolean next_is_wide = step + 1 == sweep->steps->length ||
                            place_of(frame, range_of(sweep, step + 1).to) - end >= 2;
    if (end - start >= 2 && next_is_wide)
        end += 0.5;
    return CLAMP(floor(end), 0, frame->n_columns);
}

static void mix_column(WlSweep *sweep, WlRange own, gboolean roughly, WlPiece *piece)
{
    const WlFrame *frame = sweep->frame;
    gboolean resumes = sweep->resume != WL_NO_TIME;
    WlTime from = resumes ? sweep->resume : own.from;
    WlTime to = MIN(own.to, frame->trace->end);
    piece->is_mixed = TRUE;
    piece->width = frame->column_width;
    piece->range = (WlRange){from, own.to};
    sweep->resume = WL_NO_TIME;
    /* The last column is not shared with a next one. */
    if (++sweep->column == frame->n_columns || to == frame->trace->end || !roughly) {
        wl_steps_digest(sweep->steps, from, to, &sweep->position, &piece->digest);
    } else {
        piece->range.to =
            wl_steps_digest_roughly(sweep->steps, MAX(from, sweep->steps->times[0]), to,
                                    to - own.from - 1, resumes, &sweep->position, &piece->digest);
        sweep->resume = piece->range.to == to ? WL_NO_TIME : piece->range.to;
    }
    piece->step = piece->digest.longest;
    piece->value = piece->digest.longest_value;
}

static gboolean starts_before(const WlSteps *steps, guint32 step, WlTime time)
{
    return step < steps->length && steps->times[step] < time;
}

/* The piece may be empty. */
static void take_piece(WlSweep *sweep, WlRange own, WlTime time, WlPiece *piece)
{
    const WlFrame *frame = sweep->frame;
    const WlSteps *steps = sweep->steps;
    if (sweep->resume != WL_NO_TIME) {
        mix_column(sweep, own, TRUE, piece);
        return;
    }
    guint32 step = sweep->position =
        wl_steps_find_from(steps, MAX(time, steps->times[0]), sweep->position);
    if (starts_before(steps, step + 2, MIN(own.to, frame->trace->end))) {
        mix_column(sweep, own, starts_before(steps, step + CROWD, own.to), piece);
        return;
    }
    guint column = sweep->column, end = last_column(sweep, step);
    /* This column was given to the next step, which starts in its first half. */
    if (end <= column && step + 1 < steps->length &&
        place_of(frame, steps->times[step + 1]) - place_of(frame, steps->times[step]) >= 2 &&
        place_of(frame, range_of(sweep, step + 1).to) - place_of(frame, steps->times[step + 1]) >=
            2)
        end = last_column(sweep, ++step);
    if (end <= column) {
        mix_column(sweep, own, FALSE, piece);
        return;
    }
    piece->is_mixed = FALSE;
    piece->width = (end - column) * frame->column_width;
    piece->range = range_of(sweep, step);
    piece->step = step;
    piece->value = steps->values[step];
    sweep->column = end;
}

gboolean wl_sweep_next(WlSweep *sweep, WlPiece *piece)
{
    const WlFrame *frame = sweep->frame;
    while (sweep->column < frame->n_columns) {
        WlRange own = {frame->edges[sweep->column], frame->edges[sweep->column + 1]};
        /* At less than a nanosecond to a column, most columns hold no time at all. */
        WlTime time = own.from - (own.from == own.to);
        if (time > frame->trace->end)
            return FALSE;
        piece->x = wl_frame_column_x(frame, sweep->column);
        take_piece(sweep, own, time, piece);
        if (wl_span_class(piece->value) != 0)
            return TRUE;
    }
    return FALSE;
}

void wl_frame_label(const WlFrame *frame, WlBox bar, const char *name, const char *detail,
                    WlTextStyle style, WlColor color)
{
    if (bar.width < WL_MIN_LABELLED_WIDTH)
        return;
    WlCanvas *canvas = frame->canvas;
    bar.x += LABEL_PADDING;
    bar.width -= 2 * LABEL_PADDING;
    WlTextStyle plain = style & ~WL_TEXT_BOLD;
    double name_width = wl_canvas_text_width(canvas, name, style);
    /* A figure never shortens a name, so try smaller type before leaving it out. */
    if (name_width > bar.width && canvas->labels && !(style & WL_TEXT_TINY)) {
        wl_canvas_text(
            canvas,
            (WlBox){bar.x - LABEL_PADDING / 2.0, bar.y, bar.width + LABEL_PADDING, bar.height},
            name, WL_TEXT_TINY | WL_TEXT_CENTER, color);
        return;
    }
    if (name_width > bar.width && bar.width < LEAST_SHORTENED_WIDTH)
        return;
    double detail_width = detail && *detail ? wl_canvas_text_width(canvas, detail, plain) : 0;
    double slack = bar.width - name_width - LABEL_GAP - detail_width;
    if (detail_width == 0 || slack < 0) {
        wl_canvas_text(canvas, bar, name, style | WL_TEXT_CENTER, color);
        return;
    }
    bar.x += slack / 2;
    wl_canvas_text(canvas, bar, name, style, color);
    bar.x += name_width + LABEL_GAP;
    wl_canvas_text(canvas, bar, detail, plain, wl_color_fade(color, 0.8));
}

void wl_frame_ticks(const WlFrame *frame, WlBox strip, const guint32 *counts)
{
    /* Shades go by powers of two and stop short of black, so a busy row stays calm. */
    guint8 shades[11] = {0};
    for (guint i = 1; i < G_N_ELEMENTS(shades); i++)
        shades[i] = wl_color_fade(frame->theme->tick, 0.22 + 0.05 * i) & 255;
    /* In a figure, a column may be several pixels wide. */
    guint n_pixels = MAX(lround(frame->n_columns * frame->column_width * frame->canvas->scale), 1);
    g_autofree guint8 *opacities = g_malloc(n_pixels);
    for (guint x = 0; x < n_pixels; x++) {
        guint column = n_pixels == frame->n_columns ? x : (guint64)x * frame->n_columns / n_pixels;
        opacities[x] = shades[31 - __builtin_clz(MIN(counts[column], 512) * 2 + 1)];
    }
    strip.x = frame->viewport.x;
    wl_canvas_tint_columns(frame->canvas, strip, frame->theme->tick, opacities, n_pixels);
}

void wl_frame_blind(const WlFrame *frame, const WlSteps *blind, WlBox box, const char *label)
{
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, blind); wl_sweep_next(&sweep, &piece);) {
        WlBox area = {piece.x, box.y, piece.width, box.height};
        wl_canvas_hatch(frame->canvas, area,
                        wl_color_fade(frame->theme->unknown, label ? 0.9 : 0.35));
        double width = label ? wl_canvas_text_width(frame->canvas, label, WL_TEXT_SMALL) + 12 : 0;
        if (!label || width > area.width)
            continue;
        WlBox plate = {area.x + (area.width - width) / 2, box.y + box.height / 2 - 8, width, 16};
        wl_canvas_fill_rounded(frame->canvas, plate, 4, frame->theme->background);
        wl_canvas_text(frame->canvas, plate, label, WL_TEXT_SMALL | WL_TEXT_CENTER,
                       frame->theme->dim_text);
    }
}

void wl_frame_heading(const WlFrame *frame, WlBox box, const char *name, const char *detail,
                      WlColor swatch)
{
    gboolean has_detail = detail && *detail;
    WlBox line = {box.x + 12, box.y + box.height / 2 - (has_detail ? 15 : 8), box.width - 18, 16};
    if (swatch) {
        wl_canvas_fill_rounded(frame->canvas, (WlBox){line.x, line.y + 3, 10, 10}, 3, swatch);
        line.x += 16;
        line.width -= 16;
    }
    wl_canvas_text(frame->canvas, line, name, WL_TEXT_NORMAL, frame->theme->text);
    line.y += 14;
    if (has_detail)
        wl_canvas_text(frame->canvas, line, detail, WL_TEXT_TINY, frame->theme->dim_text);
}

void wl_frame_subheading(const WlFrame *frame, WlBox box, const char *name)
{
    WlBox line = {box.x + 28, box.y, box.width - 34, MIN(box.height, 23)};
    wl_canvas_text(frame->canvas, line, name, WL_TEXT_SMALL, frame->theme->dim_text);
}
