/* Long errands in the kernel that a pair of events marks in one task's time. */
#pragma once

#include "trace.h"

typedef enum {
    WL_DETOUR_CGROUP_RECLAIM,
    WL_DETOUR_COMPACTION,
    WL_DETOUR_RECLAIM,
    WL_DETOUR_LOCK, /* Spinning on it, or asleep. */
    WL_DETOUR_SYNC,
    WL_DETOUR_FUTEX,
    WL_N_DETOURS,
} WlDetour;

/*
 * Whether the task was on such an errand at `time`. Brings `until`, which may be NULL, forward to
 * where that changes. All tasks' are found at the first call.
 */
gboolean wl_is_on_detour(const WlTrace *trace, const WlTask *task, WlDetour detour, WlTime time,
                         WlTime *until);
