/* For a figure of an incident: the very times that its reason took, which no state shows. */
#include <glib/gi18n-lib.h>

#include "frame.h"

#define BAR_HEIGHT 12.0

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_heading(frame, heading, _("Time lost"), NULL, 0);
    if (!frame->scene->focus)
        return;
    g_autoptr(GArray) ranges = wl_explanation_reason_times(frame->scene->focus);
    WlBox bars = {box.x, box.y + (box.height - BAR_HEIGHT) / 2, box.width, BAR_HEIGHT};
    /* Every timer tick would otherwise cut a gap into it. */
    WlTime hairline = wl_viewport_duration(&frame->viewport, 2);
    for (guint i = 0; i < ranges->len;) {
        WlRange range = g_array_index(ranges, WlRange, i);
        WlTime covered = wl_range_length(range);
        for (i++; i < ranges->len; i++) {
            WlRange next = g_array_index(ranges, WlRange, i);
            if (next.from - range.to > MIN(hairline, covered))
                break;
            range.to = next.to;
            covered += wl_range_length(next);
        }
        WlBox bar = wl_frame_range_box(frame, range, bars);
        if (bar.width > 0)
            wl_canvas_fill(frame->canvas, bar, frame->theme->selection);
    }
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup(_("Time lost"));
}

const WlRowClass wl_reason_row = {
    .name = "reason",
    .scope = WL_SCOPE_TRACE,
    .title = title,
    .height = 28,
    .draw = draw,
};
