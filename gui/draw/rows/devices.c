/* Each display's vblanks, and each GPU ring's queue and jobs. */
#include <glib/gi18n-lib.h>

#include "latency/samples.h"
#include "nest-painter.h"

#define MARGIN 3.0
#define MOST_LEVELS_AT_FIRST 12

static gboolean exists(const WlTrace *trace, guint32 id)
{
    return wl_device_spans(trace) != NULL;
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup(_("GPU and displays"));
}

static double natural_height(const WlTrace *trace, guint32 id)
{
    const WlNest *spans = wl_device_spans(trace);
    return 2 * MARGIN +
           CLAMP(spans ? spans->n_levels : 0, 2, MOST_LEVELS_AT_FIRST) * WL_NEST_LEVEL_HEIGHT;
}

static WlBox inner(WlBox box)
{
    return (WlBox){box.x, box.y + MARGIN, box.width, box.height - MARGIN};
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_heading(frame, heading, _("GPU and displays"), _("Jobs and vblanks"), 0);
    wl_nest_paint(frame, wl_device_spans(frame->trace), WL_NAME_MARKER, inner(box));
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    WlProbe spans = *probe;
    spans.box = inner(probe->box);
    wl_nest_hit(&spans, wl_device_spans(probe->trace), hit);
}

const WlRowClass wl_devices_row = {
    .name = "devices",
    .scope = WL_SCOPE_TRACE,
    .automatic = TRUE,
    .exists = exists,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
