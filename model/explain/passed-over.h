/*
 * Most kernels have no event for throttling. It shows when the scheduler picks a task of a lower
 * class, or goes idle, although a task is in its run queue.
 */
#pragma once

#include "explain/judge.h"

/* From sched_waking until the task is on a run queue. */
#define WL_LONGEST_WAKING WL_MILLISECOND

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
/* Whether the occupant is of a lower class than the owner, or is the idle task. */
gboolean wl_occupant_is_lower(const WlSegment *segment);

/* The timer by which the scheduler gives a budget back. */
typedef struct {
    WlTime fired;      /* Last during a wait, or WL_NO_TIME, */
    gboolean ended_it; /* and the task ran promptly after. */
} WlRefill;

WlRefill wl_find_refill(const WlTrace *trace, const WlHop *wait, const char *timer_function);
/* Whether the segment shows a task held back until that refill. If so, takes the piece up to it. */
gboolean wl_claim_until_refill(WlTrial *trial, const WlSegment *segment, WlPart *piece,
                               const WlRefill *refill);

/* The task that ran most on `cpu` in the range, of those with this policy, and all their time. */
WlShare wl_main_runner(const WlTrace *trace, int cpu, WlRange range, WlPolicy policy);

typedef struct {
    WlTime runtime, period;
    gboolean is_known; /* Else these are the kernel's defaults. */
} WlRealTimeBudget;

WlRealTimeBudget wl_real_time_budget(const WlTrace *trace);
/* Whether real-time tasks used most of that on the segment's CPU, in the period before the wait. */
gboolean wl_real_time_filled_cpu(const WlTrace *trace, const WlSegment *segment, const WlHop *wait);
/* Whether the trace's kernel is known to be 6.12 or later, where a server replaces throttling. */
gboolean wl_has_fair_server(const WlTrace *trace);
