#include "level-painter.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static char *format_value(WlLevels levels, gint64 value)
{
    const char *unit = levels.unit ? levels.unit : "";
    if (levels.decimals == 0)
        return g_strchomp(g_strdup_printf("%'" G_GINT64_FORMAT " %s", value, unit));
    return g_strchomp(g_strdup_printf("%.*f %s", levels.decimals,
                                      (double)value / pow(10, levels.decimals), unit));
}

typedef struct {
    double zero, scale;
} Scale;

static void paint_stretch(const WlFrame *frame, Scale scale, guint first, guint end, gint64 low,
                          gint64 high, WlColor color)
{
    double x = wl_frame_column_x(frame, first), width = (end - first) * frame->column_width;
    double top = scale.zero - (double)MAX(high, 0) * scale.scale;
    double bottom = scale.zero - (double)MIN(low, 0) * scale.scale;
    if (end > first)
        wl_canvas_fill(frame->canvas, (WlBox){x, MIN(top, bottom - 1), width, MAX(bottom - top, 1)},
                       low || high ? color : wl_color_fade(color, 0.4));
}

void wl_levels_paint(const WlFrame *frame, WlLevels levels, WlBox box, WlColor color)
{
    const WlSeries *series = levels.series;
    if (series->length == 0)
        return;
    WlSeriesDigest digest;
    wl_series_digest(series, 0, series->length, &digest);
    gint64 most = MAX(series->points[digest.highest].value, 0);
    double range = MAX((double)most - (double)MIN(series->points[digest.lowest].value, 0), 1);
    Scale scale = {.scale = (box.height - 9) / range};
    scale.zero = box.y + 5 + (most ? (double)most : range <= 1) * scale.scale;

    /* A column shows the extremes of the readings in it, and of the one that was still in force. */
    guint32 next = wl_series_count_before(series, frame->edges[0]);
    guint held_since = 0, column = 0;
    for (; column < frame->n_columns && frame->edges[column] <= frame->trace->end; column++) {
        if (next == series->length || series->points[next].time >= frame->edges[column + 1])
            continue;
        guint32 end = wl_series_count_before(series, frame->edges[column + 1]);
        if (next > 0)
            paint_stretch(frame, scale, held_since, column, series->points[next - 1].value,
                          series->points[next - 1].value, color);
        wl_series_digest(series, next - (next > 0), end, &digest);
        paint_stretch(frame, scale, column, column + 1, series->points[digest.lowest].value,
                      series->points[digest.highest].value, color);
        held_since = column + 1;
        next = end;
    }
    if (next > 0)
        paint_stretch(frame, scale, held_since, column, series->points[next - 1].value,
                      series->points[next - 1].value, color);

    g_autofree char *top = format_value(levels, most);
    g_autofree char *label = g_strdup_printf(_("max %s"), top);
    double width = wl_canvas_text_width(frame->canvas, label, WL_TEXT_TINY) + 6;
    WlBox plate = {box.x + 3, box.y + 2, width, 13};
    wl_canvas_fill_rounded(frame->canvas, plate, 3, wl_color_fade(frame->theme->background, 0.8));
    wl_canvas_text(frame->canvas, plate, label, WL_TEXT_TINY | WL_TEXT_CENTER,
                   frame->theme->dim_text);
}

gboolean wl_levels_hit(const WlProbe *probe, WlLevels levels, WlHit *hit)
{
    const WlSeries *series = levels.series;
    guint32 next = wl_series_count_before(series, wl_viewport_time(&probe->viewport, probe->x) + 1);
    if (next == 0)
        return FALSE;
    const WlPoint *point = &series->points[next - 1];
    g_autofree char *value = format_value(levels, point->value);
    wl_hit_add_line(hit, "%s", value);
    wl_hit_set_span(hit, probe->trace,
                    (WlRange){point->time, next < series->length ? point[1].time : WL_TIME_MAX});
    return TRUE;
}
