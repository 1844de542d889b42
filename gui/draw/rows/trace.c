/* The band that names an added trace, above its rows. */
#include <glib/gi18n-lib.h>

#include "frame.h"

static char *title(const WlTrace *trace, guint32 id)
{
    return g_filename_display_basename(trace->path);
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    WlTime offset = wl_scene_offset_of(frame->scene, row->source);
    g_autofree char *name = title(frame->trace, 0);
    g_autofree char *shift = offset
                                 ? g_strdup_printf(_("Shifted by %s"), wl_offset_label(offset).text)
                                 : g_strdup(_("At its own times"));
    WlBox band = {heading.x, box.y, heading.width + box.width, box.height};
    wl_canvas_fill(frame->canvas, band, frame->theme->panel);
    band.x = row->collapsed ? box.x + 8 : band.x + 12;
    if (!row->collapsed)
        band.x += 12 + wl_canvas_text(frame->canvas, band, wl_frame_name(frame, WL_NAME_FILE, name),
                                      WL_TEXT_BOLD, frame->theme->text);
    band.x = MAX(band.x, box.x + 8);
    wl_canvas_text(frame->canvas, band, shift, WL_TEXT_SMALL, frame->theme->dim_text);
}

const WlRowClass wl_trace_row = {
    .name = "trace",
    .scope = WL_SCOPE_TRACE,
    .title = title,
    .height = 26,
    .draw = draw,
};
