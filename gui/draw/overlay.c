#include "overlay.h"

#include "focus.h"

#define FLAG_SIZE 16.0

static gboolean is_in_view(const WlFrame *frame, WlRange range)
{
    return range.from != WL_NO_TIME && range.from <= frame->viewport.view.to &&
           range.to >= frame->viewport.view.from;
}

static void paint_line(const WlFrame *frame, WlTime time, double top, double bottom, WlColor color)
{
    wl_canvas_fill(frame->canvas,
                   (WlBox){wl_viewport_x(&frame->viewport, time), top, 1, bottom - top}, color);
}

/* A line with an arrowhead at each end that is in view, and its length on a plate. */
static void paint_dimension(const WlFrame *frame, WlRange range, WlBox strip, double inset,
                            WlColor color)
{
    WlCanvas *canvas = frame->canvas;
    WlLabel label = wl_duration_label(frame->trace, wl_range_length(range), 4);
    if (!is_in_view(frame, range) || !*label.text)
        return;
    WlBox span = wl_frame_range_box(frame, range, strip);
    double middle = (int)(strip.y + strip.height / 2), right = span.x + span.width;
    double width = wl_canvas_text_width(canvas, label.text, WL_TEXT_SMALL | WL_TEXT_BOLD) + 14;
    WlBox plate = {span.x + (span.width - width) / 2, middle - 8, width, 17};
    if (span.width >= 2 * inset + 18) {
        wl_canvas_fill(canvas, (WlBox){span.x + inset, middle, span.width - 2 * inset, 1}, color);
        if (range.from >= frame->viewport.view.from)
            wl_canvas_arrowhead(canvas, span.x + inset, middle + 0.5, -1, 0, color);
        if (range.to <= frame->viewport.view.to)
            wl_canvas_arrowhead(canvas, right - inset + 1, middle + 0.5, 1, 0, color);
    }
    if (span.width < width + 2 * inset + 20) {
        gboolean fits_after = right + inset + 4 + width < strip.x + strip.width;
        plate.x = fits_after ? right + inset + 4 : span.x - inset - 4 - width;
    }
    wl_canvas_fill_rounded(canvas, plate, 8, color);
    wl_canvas_text(canvas, plate, label.text, WL_TEXT_SMALL | WL_TEXT_BOLD | WL_TEXT_CENTER,
                   frame->theme->text_on_strong);
}

static void paint_span(const WlFrame *frame, WlRange range, WlBox strip, double bottom)
{
    WlColor edge = wl_color_fade(frame->theme->selection, 0.75);
    paint_line(frame, range.from, strip.y + 2, bottom, edge);
    paint_line(frame, range.to, strip.y + 2, bottom, edge);
}

static void paint_marks(const WlFrame *frame, WlBox strip, double bottom)
{
    const WlTime *marks = frame->scene->marks;
    WlColor color = frame->theme->marker;
    if (marks[0] != WL_NO_TIME && marks[1] != WL_NO_TIME)
        paint_dimension(frame, (WlRange){MIN(marks[0], marks[1]), MAX(marks[0], marks[1])}, strip,
                        FLAG_SIZE / 2 + 1, color);
    for (int i = 0; i < WL_N_MARKS; i++) {
        if (!is_in_view(frame, (WlRange){marks[i], marks[i]}))
            continue;
        paint_line(frame, marks[i], strip.y + strip.height / 2, bottom, color);
        WlBox flag = {wl_viewport_x(&frame->viewport, marks[i]) + 0.5 - FLAG_SIZE / 2,
                      strip.y + (strip.height - FLAG_SIZE) / 2, FLAG_SIZE, FLAG_SIZE};
        wl_canvas_fill_rounded(frame->canvas, flag, 4, color);
        wl_canvas_text(frame->canvas, flag, i ? "B" : "A",
                       WL_TEXT_SMALL | WL_TEXT_BOLD | WL_TEXT_CENTER, frame->theme->text_on_strong);
    }
}

static void paint_cursor(const WlFrame *frame, const WlLayout *layout, WlBox rows)
{
    const WlScene *scene = frame->scene;
    if (!is_in_view(frame, (WlRange){scene->cursor, scene->cursor}))
        return;
    paint_line(frame, scene->cursor, rows.y, rows.y + rows.height,
               wl_color_fade(frame->theme->text, 0.55));
    const WlPlacedRow *placed = wl_layout_find(layout, &wl_cpu_row, scene->cursor_cpu);
    if (!placed)
        return;
    double x = wl_viewport_x(&frame->viewport, scene->cursor) + 0.5;
    double y = placed->box.y + placed->box.height - 9;
    if (wl_box_holds(wl_layout_area_of(layout, placed), x, y))
        wl_canvas_arrowhead(frame->canvas, x, y, 0, -1, frame->theme->text);
}

void wl_overlay_paint_under(const WlFrame *frame, WlBox rows)
{
    WlRange focus = wl_focus_range(frame->scene->focus);
    if (is_in_view(frame, focus))
        wl_canvas_fill(frame->canvas, wl_frame_range_box(frame, focus, rows),
                       wl_color_fade(frame->theme->selection, 0.05));
}

void wl_overlay_paint_over(const WlFrame *frame, const WlLayout *layout, WlBox rows)
{
    const WlScene *scene = frame->scene;
    WlBox strip = layout->measure;
    double bottom = rows.y + rows.height;
    WlPixelBox outer =
        wl_canvas_clip(frame->canvas, (WlBox){strip.x, strip.y, strip.width, bottom - strip.y});
    wl_focus_paint(frame, layout);
    paint_cursor(frame, layout, rows);

    /* The strip has room for one length. If the markers take it, any other goes below it. */
    WlBox free_strip = strip;
    if (scene->marks[0] != WL_NO_TIME || scene->marks[1] != WL_NO_TIME)
        free_strip.y += strip.height;
    gboolean has_selection = is_in_view(frame, scene->selection);
    WlRange focus = wl_focus_range(scene->focus);
    if (is_in_view(frame, focus)) {
        paint_span(frame, focus, strip, bottom);
        if (!has_selection)
            paint_dimension(frame, focus, free_strip, 1, frame->theme->selection);
    }
    if (has_selection) {
        wl_canvas_fill(frame->canvas, wl_frame_range_box(frame, scene->selection, rows),
                       wl_color_fade(frame->theme->selection, 0.12));
        paint_span(frame, scene->selection, strip, bottom);
        paint_dimension(frame, scene->selection, free_strip, 1, frame->theme->selection);
    }
    paint_marks(frame, strip, bottom);
    wl_canvas_unclip(frame->canvas, outer);
}
