#include "scatter.h"

#include <math.h>

#include "focus.h"

#define MAX_DOTS_ON_IMAGE 8000
#define MAX_DOTS_AS_VECTORS 2000
#define DOT_RADIUS 2.4
#define CLOUD_CELL 2.0

static guint32 find_range(const WlSeries *series, WlRange range, guint32 *end)
{
    *end = wl_series_count_before(series, range.to + 1);
    return wl_series_count_before(series, range.from);
}

const WlPoint *wl_scatter_extend(const WlSeries *series, WlRange range, gint64 *least, gint64 *most)
{
    guint32 end, first = find_range(series, range, &end);
    if (first >= end)
        return NULL;
    WlSeriesDigest digest;
    wl_series_digest(series, first, end, &digest);
    *least = MIN(*least, digest.least);
    *most = MAX(*most, digest.most);
    return &series->points[digest.highest];
}

static void paint_dot(const WlFrame *frame, const WlPoint *point, const WlAxis *axis, double radius)
{
    WlColor color = point->task == WL_NO_TASK
                        ? frame->theme->tick
                        : wl_theme_task_ink(frame->theme, wl_trace_task(frame->trace, point->task));
    wl_canvas_dot(frame->canvas, wl_viewport_x(&frame->viewport, point->time),
                  wl_axis_place(axis, (double)point->value), radius, wl_color_fade(color, 0.85));
}

/* The first from `band` that is present, or absent; else WL_N_BANDS. */
static guint find_band(const WlSeriesDigest *digest, guint band, gboolean present)
{
    for (; band < WL_N_BANDS; band = (band | 63) + 1) {
        guint64 rest =
            (present ? digest->bands[band / 64] : ~digest->bands[band / 64]) >> band % 64;
        if (rest)
            return band + __builtin_ctzll(rest);
    }
    return WL_N_BANDS;
}

static void paint_cloud(const WlFrame *frame, const WlSeries *series, const WlAxis *axis)
{
    double places[WL_N_BANDS + 1];
    for (guint band = 0; band <= WL_N_BANDS; band++)
        places[band] = wl_axis_place(axis, (double)wl_band_floor(band));
    WlColor color = wl_color_mix(frame->theme->load, frame->theme->tick, 0.15);

    guint stride = MAX((guint)(CLOUD_CELL / frame->column_width), 1);
    g_autofree guint32 *before = g_new(guint32, frame->n_columns + 1);
    wl_series_count_before_each(series, frame->edges, frame->n_columns + 1, before);
    for (guint column = 0; column < frame->n_columns; column += stride) {
        guint next = MIN(column + stride, frame->n_columns);
        if (before[next] == before[column])
            continue;
        WlSeriesDigest digest;
        wl_series_digest(series, before[column], before[next], &digest);

        /* The highest band is left to the dot, which is exact. */
        guint highest = wl_band_of(digest.most);
        for (guint lowest = wl_band_of(digest.least), band; lowest < highest;
             lowest = find_band(&digest, band, TRUE)) {
            band = MIN(find_band(&digest, lowest, FALSE), highest);
            wl_canvas_fill(frame->canvas,
                           (WlBox){wl_frame_column_x(frame, column), places[band] - 0.5,
                                   (next - column) * frame->column_width,
                                   places[lowest] - places[band] + 1},
                           color);
        }
        paint_dot(frame, &series->points[digest.highest], axis, DOT_RADIUS * 0.75);
    }
}

void wl_scatter_paint(const WlFrame *frame, const WlSeries *series, const WlAxis *axis)
{
    guint32 end, first = find_range(series, frame->viewport.view, &end);
    guint32 count = end - first;
    if (count > (frame->canvas->pixels ? MAX_DOTS_ON_IMAGE : MAX_DOTS_AS_VECTORS)) {
        paint_cloud(frame, series, axis);
        return;
    }
    double radius = count > 1500  ? DOT_RADIUS * 0.7
                    : count > 100 ? DOT_RADIUS * 0.85
                                  : DOT_RADIUS * 1.2;
    for (guint32 i = first; i < end; i++)
        paint_dot(frame, &series->points[i], axis, radius);
}

static gboolean is_crossed_by_focus(const WlFrame *frame, WlBox plate)
{
    WlRange focus = wl_focus_range(frame->scene->focus);
    if (focus.from == WL_NO_TIME || frame->trace != frame->scene->trace)
        return FALSE;
    return wl_box_holds(plate, wl_viewport_x(&frame->viewport, focus.from), plate.y) ||
           wl_box_holds(plate, wl_viewport_x(&frame->viewport, focus.to), plate.y);
}

void wl_scatter_call_out(const WlFrame *frame, const WlPoint *point, const WlAxis *axis, WlBox box,
                         const char *text)
{
    WlCanvas *canvas = frame->canvas;
    double x = wl_viewport_x(&frame->viewport, point->time);
    double y = wl_axis_place(axis, (double)point->value);
    wl_canvas_dot(canvas, x, y, 6.5, wl_color_fade(frame->theme->waiting, 0.25));
    wl_canvas_dot(canvas, x, y, 3.8, frame->theme->waiting);

    double width = wl_canvas_text_width(canvas, text, WL_TEXT_SMALL) + 8;
    WlBox plate = {x + 9, MAX(y - 13, box.y + 1), width, 15};
    double before = x - 9 - width;
    if (plate.x + width > box.x + box.width ||
        (before >= box.x && is_crossed_by_focus(frame, plate)))
        plate.x = before;
    wl_canvas_fill_rounded(canvas, plate, 4, wl_color_fade(frame->theme->background, 0.85));
    wl_canvas_text(canvas, plate, text, WL_TEXT_SMALL | WL_TEXT_CENTER, frame->theme->text);
}

const WlPoint *wl_scatter_nearest(const WlProbe *probe, const WlSeries *series, const WlAxis *axis,
                                  double *distance)
{
    WlRange near = {wl_viewport_time(&probe->viewport, probe->x - *distance),
                    wl_viewport_time(&probe->viewport, probe->x + *distance)};
    const WlPoint *nearest = NULL;
    guint32 end;
    for (guint32 i = find_range(series, near, &end); i < end; i++) {
        const WlPoint *point = &series->points[i];
        double own = hypot(wl_viewport_x(&probe->viewport, point->time) - probe->x,
                           wl_axis_place(axis, (double)point->value) - probe->y);
        if (own < *distance) {
            *distance = own;
            nearest = point;
        }
    }
    return nearest;
}
