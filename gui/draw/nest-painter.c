#include "nest-painter.h"

#include <glib/gi18n-lib.h>

static void paint_level(const WlFrame *frame, const WlSteps *level, WlNameKind names, WlBox strip)
{
    const WlTheme *theme = frame->theme;
    WlName last_name = WL_NO_NAME;
    const char *name = "";
    WlColor color = wl_theme_name_color(theme, name);
    WlPiece piece;
    for (WlSweep sweep = wl_sweep(frame, level); wl_sweep_next(&sweep, &piece);) {
        if (wl_span_payload(piece.value) != last_name) {
            last_name = wl_span_payload(piece.value);
            name = wl_names_get(frame->trace->names, last_name);
            color = wl_theme_name_color(theme, name);
        }
        WlBox bar = {piece.x, strip.y, piece.width - (piece.width > 5 ? frame->column_width : 0),
                     strip.height};
        if (piece.is_mixed) {
            double share = 1 - wl_piece_share(&piece, WL_SPAN_NONE);
            wl_canvas_fill(frame->canvas, bar, wl_color_fade(color, 0.45 + 0.55 * share));
            continue;
        }
        gboolean is_cut = wl_span_class(piece.value) == WL_SPAN_CUT;
        gboolean is_whole = wl_span_class(piece.value) == WL_SPAN_WHOLE;
        wl_canvas_fill(frame->canvas, bar, color);
        if (is_cut)
            wl_canvas_hatch(frame->canvas, bar, wl_color_fade(theme->background, 0.45));
        if (bar.width >= WL_MIN_LABELLED_WIDTH)
            wl_frame_label(
                frame, bar, wl_frame_name(frame, names, name),
                is_whole ? wl_duration_label(frame->trace, wl_range_length(piece.range), 3).text
                         : NULL,
                WL_TEXT_SMALL, theme->text_on_task);
    }
}

void wl_nest_paint(const WlFrame *frame, const WlNest *nest, WlNameKind names, WlBox box)
{
    const WlPixelBox *clip = &frame->canvas->clip;
    for (guint level = 0;
         level < nest->n_levels && (level + 1) * WL_NEST_LEVEL_HEIGHT <= box.height + 1; level++) {
        WlBox strip = {box.x, box.y + level * WL_NEST_LEVEL_HEIGHT, box.width,
                       WL_NEST_LEVEL_HEIGHT - 1};
        if ((strip.y + strip.height) * frame->canvas->scale > clip->top &&
            strip.y * frame->canvas->scale < clip->bottom)
            paint_level(frame, &nest->levels[level], names, strip);
    }
}

guint32 wl_nest_probe(const WlProbe *probe, const WlNest *nest, guint *level)
{
    double depth = (probe->y - probe->box.y) / WL_NEST_LEVEL_HEIGHT;
    if (depth < 0 || depth >= nest->n_levels)
        return WL_NO_STEP;
    *level = (guint)depth;
    return wl_probe_step(probe, &nest->levels[*level]);
}

WlSpanClass wl_nest_hit(const WlProbe *probe, const WlNest *nest, WlHit *hit)
{
    guint depth;
    guint32 step = wl_nest_probe(probe, nest, &depth);
    if (step == WL_NO_STEP)
        return WL_SPAN_NONE;
    const WlSteps *level = &nest->levels[depth];
    WlRange span = {level->times[step], wl_steps_end(level, step)};
    hit->title = g_strdup(wl_names_get(probe->trace->names, wl_span_payload(level->values[step])));
    if (wl_span_class(level->values[step]) == WL_SPAN_WHOLE) {
        wl_hit_set_span(hit, probe->trace, span);
        return WL_SPAN_WHOLE;
    }
    hit->span = span;
    wl_hit_add_line(hit, _("Not seen whole, so its length is unknown"));
    return WL_SPAN_CUT;
}
