/* How much a task's lateness matters. */
#pragma once

#include "trace.h"

/* In the order of ranking. */
typedef enum {
    WL_STANDING_REAL_TIME, /* An application's real-time or deadline thread. */
    WL_STANDING_ORDINARY,
    WL_STANDING_HOUSEKEEPING, /* The kernel's threads, and the recorder. */
} WlStanding;

static inline gboolean wl_priority_is_real_time(int priority)
{
    return priority < WL_FIRST_FAIR_PRIORITY;
}

/* Events do not mark kernel threads, so this goes by name and parentage. */
gboolean wl_task_is_housekeeping(const WlTrace *trace, const WlTask *task);
/* Whether it is a thread to which the kernel hands softirqs. */
gboolean wl_task_runs_softirqs(const WlTask *task);
WlStanding wl_task_standing(const WlTrace *trace, const WlTask *task, int priority);
