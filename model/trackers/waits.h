/*
 * One task's states as it is woken, switched in and switched out.
 *
 * A sched_waking often hits a task that is still on its CPU, and stays pending. If sched_wakeup
 * follows before the switch-out, or the task leaves runnable, there was no wait. If it leaves
 * asleep, a wait starts there, provisionally: a fresh sched_waking shows that it really slept.
 *
 * The recorder links these rules too, for --stop-over, so they know nothing of a whole trace.
 *
 * Wherever events contradict each other, the step becomes unknown, so that no wait is invented.
 */
#pragma once

#include "task.h"
#include "tracks/blind.h"

/* What is known of a task during the replay only. Starts zeroed but for `task`. */
typedef struct {
    WlTask *task;
    WlWake pending;
    gboolean has_pending;
    WlState provisional_sleep; /* What the wait was if it proves false; else WL_STATE_DEAD. */
} WlWaits;

static inline WlState wl_waits_state(const WlWaits *waits)
{
    return wl_span_class(wl_steps_last(&waits->task->states, WL_STATE_UNKNOWN));
}

static inline gboolean wl_waits_runs_on(const WlWaits *waits, int cpu)
{
    return wl_steps_last(&waits->task->states, 0) == wl_span_value(WL_STATE_RUNNING, cpu);
}

void wl_waits_waking(WlWaits *waits, const WlSteps *blind, WlTime time, const WlWake *wake);
/* Whether sched_wakeup would start a wait, and so needs to know the waker. */
gboolean wl_waits_wakeup_starts(const WlWaits *waits, const WlSteps *blind, WlTime time);
/* `wake` is needed only if it does. */
void wl_waits_wakeup(WlWaits *waits, const WlSteps *blind, WlTime time, const WlWake *wake);
void wl_waits_switch_in(WlWaits *waits, const WlSteps *blind, WlTime time, int cpu);
void wl_waits_switch_out(WlWaits *waits, WlTime time, int cpu, WlState state);
/* The task turns out to be running, though no switch-in was seen. */
void wl_waits_found_running(WlWaits *waits, const WlSteps *blind, WlTime time, int cpu);
/* From `time` on, nothing is known. */
void wl_waits_set_unknown(WlWaits *waits, WlTime time);
/* An event at `time` contradicts the current step. Only a wait's part before a loss remains. */
void wl_waits_retract(WlWaits *waits, const WlSteps *blind, WlTime time);
void wl_waits_finish(WlWaits *waits, const WlSteps *blind, WlTime trace_end);
