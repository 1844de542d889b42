/* A CPU's frequency, and its idle states. */
#include <glib/gi18n-lib.h>

#include "activity/activity-rows.h"
#include "activity/power.h"
#include "activity/row-data.h"
#include "level-painter.h"
#include "nest-painter.h"

#define MARGIN 3.0

static void make_frequencies(const WlTrace *trace, guint kind, guint32 id)
{
    wl_cpu_frequency(trace, 0);
}

static WlRowData frequency_data(const WlTrace *trace)
{
    return (WlRowData){.make = make_frequencies, .n_events = wl_frequency_events(trace)};
}

static gboolean frequency_exists(const WlTrace *trace, guint32 cpu)
{
    guint64 count = wl_frequency_events(trace);
    return count > 0 && (wl_is_costly(trace, count) || wl_cpu_frequency(trace, cpu)->length > 0);
}

static char *frequency_title(const WlTrace *trace, guint32 cpu)
{
    return g_strdup_printf(_("Frequency of CPU %u"), cpu);
}

static double frequency_height(const WlTrace *trace, guint32 cpu)
{
    return WL_LEVELS_HEIGHT;
}

static WlLevels levels_of(const WlTrace *trace, guint32 cpu)
{
    return (WlLevels){wl_cpu_frequency(trace, cpu), 0, _("MHz")};
}

static void draw_frequency(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_subheading(frame, heading, _("Frequency"));
    if (wl_row_data_await(frame, frequency_data(frame->trace), box))
        wl_levels_paint(frame, levels_of(frame->trace, row->id), box, frame->theme->load);
    wl_frame_blind(frame, &frame->trace->blind, box, NULL);
}

static void hit_frequency(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    if (wl_row_data_is_ready(probe->trace, frequency_data(probe->trace)) &&
        wl_levels_hit(probe, levels_of(probe->trace, row->id), hit))
        hit->title = frequency_title(probe->trace, row->id);
}

static void make_idle_states(const WlTrace *trace, guint kind, guint32 id)
{
    wl_cpu_idle_states(trace, 0);
}

static WlRowData idle_data(const WlTrace *trace)
{
    return (WlRowData){.make = make_idle_states, .n_events = wl_idle_events(trace)};
}

static gboolean idle_exists(const WlTrace *trace, guint32 cpu)
{
    guint64 count = wl_idle_events(trace);
    return count > 0 && (wl_is_costly(trace, count) || wl_cpu_idle_states(trace, cpu)->n_levels);
}

static char *idle_title(const WlTrace *trace, guint32 cpu)
{
    return g_strdup_printf(_("Idle states of CPU %u"), cpu);
}

static double idle_height(const WlTrace *trace, guint32 cpu)
{
    return 2 * MARGIN + WL_NEST_LEVEL_HEIGHT;
}

static WlBox lane_of(WlBox box)
{
    return (WlBox){box.x, box.y + MARGIN, box.width, box.height - MARGIN};
}

static void draw_idle(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_subheading(frame, heading, _("Idle state"));
    if (wl_row_data_await(frame, idle_data(frame->trace), box))
        wl_nest_paint(frame, wl_cpu_idle_states(frame->trace, row->id), lane_of(box));
}

static void hit_idle(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    WlProbe inner = *probe;
    inner.box = lane_of(probe->box);
    if (wl_row_data_is_ready(probe->trace, idle_data(probe->trace)))
        wl_nest_hit(&inner, wl_cpu_idle_states(probe->trace, row->id), hit);
}

const WlRowClass wl_frequency_row = {
    .name = "frequency",
    .scope = WL_SCOPE_CPU,
    .automatic = TRUE,
    .exists = frequency_exists,
    .title = frequency_title,
    .natural_height = frequency_height,
    .draw = draw_frequency,
    .hit = hit_frequency,
};

const WlRowClass wl_idle_state_row = {
    .name = "idle-state",
    .scope = WL_SCOPE_CPU,
    .automatic = TRUE,
    .yields_to_switches = TRUE,
    .exists = idle_exists,
    .title = idle_title,
    .natural_height = idle_height,
    .draw = draw_idle,
    .hit = hit_idle,
};
