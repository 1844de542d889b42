#include "kernel/detours.h"

#include "kernel/scan.h"

#define BEGINS 1

static const char *const events[WL_N_DETOURS][3] = {
    [WL_DETOUR_CGROUP_RECLAIM] = {"mm_vmscan_memcg_reclaim_begin", "mm_vmscan_memcg_reclaim_end"},
    [WL_DETOUR_COMPACTION] = {"mm_compaction_begin", "mm_compaction_end"},
    [WL_DETOUR_RECLAIM] = {"mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end"},
    [WL_DETOUR_LOCK] = {"contention_begin", "contention_end"},
    [WL_DETOUR_SYNC] = {"*_sync_file_enter", "*_sync_file_exit"},
    [WL_DETOUR_FUTEX] = {"sys_enter_futex", "sys_exit_futex"},
};

static void free_track(gpointer track)
{
    wl_steps_clear(track);
    g_free(track);
}

static int compare_sightings(gconstpointer a, gconstpointer b)
{
    WlTime left = ((const WlSighting *)a)->time, right = ((const WlSighting *)b)->time;
    return (left > right) - (left < right);
}

/* WlSteps by task: 1 inside, 0 outside. An errand whose end may have been lost is left out. */
static gpointer make_tracks(const WlTrace *trace, guint detour)
{
    GHashTable *tracks = g_hash_table_new_full(NULL, NULL, NULL, free_track);
    g_autofree WlRoles *roles = wl_roles_by_names(trace, events[detour]);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WlSighting));
    WlScan scan = wl_scan(trace, roles, WL_ANY_CPU, NULL, (WlRange){trace->start, trace->end});
    for (WlSighting at; wl_scan_next(&scan, &at);)
        g_array_append_val(all, at);
    g_array_sort(all, compare_sightings);
    guint count = wl_was_recorded(trace, events[detour][1]) ? all->len : 0;
    for (guint i = 0; i < count; i++) {
        const WlSighting *at = &g_array_index(all, WlSighting, i);
        const WlTask *task = wl_task_of_sighting(trace, at);
        WlSteps *track = g_hash_table_lookup(tracks, task);
        if (!track)
            g_hash_table_insert(tracks, (gpointer)task, track = g_new0(WlSteps, 1));
        if (at->role == BEGINS && wl_steps_last(track, 0))
            track->length--;
        wl_steps_change(track, at->time, at->role == BEGINS);
    }
    return tracks;
}

gboolean wl_is_on_detour(const WlTrace *trace, const WlTask *task, WlDetour detour, WlTime time,
                         WlTime *until)
{
    static const WlDerived derived = {make_tracks, (GDestroyNotify)g_hash_table_unref};
    const WlSteps *track =
        g_hash_table_lookup((gpointer)wl_trace_derive(trace, &derived, detour), task);
    if (!track)
        return FALSE;
    guint32 step = wl_steps_find(track, time);
    if (until)
        *until = MIN(*until, wl_steps_end(track, step));
    return step != WL_NO_STEP && track->values[step] &&
           !wl_task_is_in_doubt(trace, task, track->times[step],
                                MIN(wl_steps_end(track, step), trace->end));
}
