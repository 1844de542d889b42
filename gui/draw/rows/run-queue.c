/* How many tasks wait for a CPU. */
#include <glib/gi18n-lib.h>

#include "latency/run-queue.h"
#include "level-painter.h"

static gboolean exists(const WlTrace *trace, guint32 cpu)
{
    return (trace->contents & WL_HAS_SWITCH) != 0;
}

static char *title(const WlTrace *trace, guint32 cpu)
{
    return g_strdup_printf(_("Run queue of CPU %u"), cpu);
}

static WlLevels levels_of(const WlTrace *trace, guint32 cpu)
{
    return (WlLevels){wl_run_queue_series(trace, cpu), 0, _("waiting")};
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    g_autofree char *cpu = wl_cpu_row.title(frame->trace, row->id);
    wl_frame_heading(frame, heading, _("Run queue"), cpu, 0);
    wl_levels_paint(frame, levels_of(frame->trace, row->id), box,
                    wl_color_mix(frame->theme->waiting_fill, frame->theme->waiting, 0.35));
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    if (wl_levels_hit(probe, levels_of(probe->trace, row->id), hit))
        hit->title = title(probe->trace, row->id);
}

const WlRowClass wl_run_queue_row = {
    .name = "run-queue",
    .scope = WL_SCOPE_CPU,
    .exists = exists,
    .title = title,
    .height = WL_LEVELS_HEIGHT,
    .draw = draw,
    .hit = hit_row,
};
