#include "timeline/notes-strip.h"

#include <glib/gi18n.h>

#include "frame.h"

#define WIDEST_FLAG 260.0
#define NARROWEST_FLAG 5.0
/* The pointer has no canvas to measure text with; this is generous. */
#define CHARACTER_WIDTH 7.0

static const WlNote *note_at(const WlScene *scene, guint index)
{
    return &g_array_index(scene->notes, WlNote, index);
}

/* A flag gives way to the next one. Its width is 0 if the note is out of view. */
static WlBox flag_of(const WlScene *scene, const WlLayout *layout, guint index, double text_width)
{
    const WlViewport *viewport = &layout->viewport;
    WlRange range = note_at(scene, index)->range;
    if (range.to < viewport->view.from || range.from > viewport->view.to)
        return (WlBox){0};
    double x = MAX(wl_viewport_x(viewport, range.from), viewport->x);
    double limit = viewport->x + viewport->width;
    if (index + 1 < scene->notes->len && note_at(scene, index + 1)->range.to >= viewport->view.from)
        limit = MIN(limit, wl_viewport_x(viewport, note_at(scene, index + 1)->range.from) - 2);
    double width = MIN(MIN(text_width + 14, WIDEST_FLAG), limit - x);
    return (WlBox){x, layout->notes.y + 2, MAX(width, NARROWEST_FLAG), layout->notes.height - 6};
}

void wl_notes_strip_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout)
{
    if (scene->notes->len == 0)
        return;
    const WlTheme *theme = canvas->theme;
    WlBox strip = layout->notes;
    wl_canvas_text(canvas, (WlBox){layout->bounds.x, strip.y, strip.x - 8, strip.height - 2},
                   _("Notes"), WL_TEXT_SMALL | WL_TEXT_RIGHT, theme->dim_text);
    double depth =
        layout->scrolling.y + MIN(layout->scrolling.height, layout->content_height) - strip.y;
    WlPixelBox outer = wl_canvas_clip(canvas, (WlBox){strip.x, strip.y, strip.width, depth});
    WlColor ink = wl_color_mix(theme->tasks[1], theme->text, 0.35);
    for (guint i = 0; i < scene->notes->len; i++) {
        const WlNote *note = note_at(scene, i);
        WlBox flag = flag_of(scene, layout, i, WIDEST_FLAG);
        if (flag.width == 0)
            continue;
        if (flag.width > WL_MIN_LABELLED_WIDTH)
            flag =
                flag_of(scene, layout, i, wl_canvas_text_width(canvas, note->text, WL_TEXT_SMALL));
        double from = wl_viewport_x(&layout->viewport, note->range.from);
        double to = wl_viewport_x(&layout->viewport, note->range.to), foot = flag.y + flag.height;
        wl_canvas_fill_rounded(canvas, flag, MIN(4, flag.width / 2),
                               wl_color_mix(theme->background, theme->tasks[1], 0.35));
        if (flag.width > WL_MIN_LABELLED_WIDTH)
            wl_canvas_text(canvas, (WlBox){flag.x + 7, flag.y, flag.width - 10, flag.height},
                           note->text, WL_TEXT_SMALL, theme->text);
        wl_canvas_fill(canvas, (WlBox){from, flag.y, 1, depth}, wl_color_fade(ink, 0.7));
        if (note->range.to > note->range.from) {
            wl_canvas_fill(canvas, (WlBox){from, foot, to - from, 2}, ink);
            wl_canvas_fill(canvas, (WlBox){to, foot, 1, depth}, wl_color_fade(ink, 0.7));
        }
    }
    wl_canvas_unclip(canvas, outer);
}

int wl_notes_strip_find(const WlScene *scene, const WlLayout *layout, double x, double y)
{
    for (guint i = scene->notes->len; wl_box_holds(layout->notes, x, y) && i-- > 0;) {
        double width = (double)g_utf8_strlen(note_at(scene, i)->text, -1) * CHARACTER_WIDTH;
        if (wl_box_holds(flag_of(scene, layout, i, width), x, y))
            return (int)i;
    }
    return -1;
}
