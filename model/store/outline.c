#include "store/outline.h"

WlOutline *wl_outline_new(void)
{
    return g_atomic_rc_box_new0(WlOutline);
}

WlOutline *wl_outline_ref(WlOutline *outline)
{
    return g_atomic_rc_box_acquire(outline);
}

void wl_outline_unref(WlOutline *outline)
{
    g_atomic_rc_box_release(outline);
}

guint wl_outline_count_lanes(const WlOutline *outline)
{
    return outline->end > outline->start ? MIN(outline->n_cpus, WL_OUTLINE_LANES) : 0;
}

void wl_outline_set_extent(WlOutline *outline, WlRange extent, guint n_cpus)
{
    if (!outline || extent.from >= extent.to)
        return;
    outline->n_cpus = n_cpus;
    outline->start = extent.from;
    outline->end = extent.to;
}

static guint bin_of(const WlOutline *outline, WlTime time)
{
    double share = (double)(time - outline->start) / (double)(outline->end - outline->start);
    return (guint)CLAMP(share * WL_OUTLINE_BINS, 0, WL_OUTLINE_BINS - 1);
}

void wl_outline_add(WlOutline *outline, guint cpu, WlRange range, guint n_events)
{
    if (!outline)
        return;
    outline->n_events += n_events;
    guint n_lanes = wl_outline_count_lanes(outline);
    if (n_lanes == 0 || cpu >= outline->n_cpus)
        return;
    guint first = bin_of(outline, range.from), last = bin_of(outline, range.to);
    for (guint bin = first; bin <= last; bin++)
        outline->counts[cpu * n_lanes / outline->n_cpus][bin] += n_events / (last - first + 1);
}
