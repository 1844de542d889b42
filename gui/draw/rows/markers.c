/* The spans that a task wrote to trace_marker: nested ones, and asynchronous ones below them. */
#include <glib/gi18n-lib.h>

#include "nest-painter.h"

#define MARGIN 3.0
#define MOST_LEVELS_AT_FIRST 12

static gboolean exists(const WlTrace *trace, guint32 id)
{
    const WlTask *task = wl_trace_task(trace, id);
    return task->markers.n_levels + task->async_markers.n_levels > 0;
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup_printf(_("Markers of %s"), wl_trace_task(trace, id)->name);
}

static double natural_height(const WlTrace *trace, guint32 id)
{
    const WlTask *task = wl_trace_task(trace, id);
    guint levels = MIN(task->markers.n_levels + task->async_markers.n_levels, MOST_LEVELS_AT_FIRST);
    return 2 * MARGIN + MAX(levels, 1) * WL_NEST_LEVEL_HEIGHT;
}

static WlBox below(WlBox box, guint levels)
{
    double skipped = MARGIN + levels * WL_NEST_LEVEL_HEIGHT;
    return (WlBox){box.x, box.y + skipped, box.width, box.height - skipped};
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    const WlTask *task = wl_trace_task(frame->trace, row->id);
    wl_frame_subheading(frame, heading, _("Markers"));
    wl_nest_paint(frame, &task->markers, WL_NAME_MARKER, below(box, 0));
    wl_nest_paint(frame, &task->async_markers, WL_NAME_MARKER, below(box, task->markers.n_levels));
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    const WlTask *task = wl_trace_task(probe->trace, row->id);
    WlProbe nested = *probe, async = *probe;
    nested.box = below(probe->box, 0);
    async.box = below(probe->box, task->markers.n_levels);
    WlSpanClass found = wl_nest_hit(&nested, &task->markers, hit);
    if (found == WL_SPAN_NONE)
        found = wl_nest_hit(&async, &task->async_markers, hit);
    hit->task = task->id;
    hit->is_explainable = found == WL_SPAN_WHOLE;
}

const WlRowClass wl_markers_row = {
    .name = "markers",
    .scope = WL_SCOPE_TASK,
    .automatic = TRUE,
    .exists = exists,
    .title = title,
    .natural_height = natural_height,
    .draw = draw,
    .hit = hit_row,
};
