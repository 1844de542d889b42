/*
 * Most kernels have no event for throttling. It shows when the scheduler picks a task of a lower
 * class, or goes idle, although a task is in its run queue.
 */
#pragma once

#include "explain/path.h"

/* The scheduler's classes, in the order in which it picks from them. */
typedef enum {
    WL_POLICY_DEADLINE,
    WL_POLICY_REAL_TIME,
    WL_POLICY_FAIR,
    WL_POLICY_IDLE,
} WlPolicy;

WlPolicy wl_policy_of(const WlTask *task, int priority);

/* Whether the occupant was picked over the queued owner, or over a real-time task still waiting. */
gboolean wl_is_passed_over(const WlTrace *trace, const WlSegment *segment);
/* The task, if any, that had most of the real-time tasks' time on `cpu` in the second before. */
const WlTask *wl_budget_spender(const WlTrace *trace, int cpu, WlTime time);
