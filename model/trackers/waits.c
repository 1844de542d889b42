#include "trackers/waits.h"

static WlTime since(const WlTask *task)
{
    return task->states.times[task->states.length - 1];
}

static void enter(WlWaits *waits, WlTime time, WlState state, int cpu)
{
    wl_steps_append(&waits->task->states, time, wl_span_value(state, cpu));
    waits->provisional_sleep = WL_STATE_DEAD;
    waits->has_pending = FALSE;
}

static void begin_wait(WlWaits *waits, WlTime time, const WlWake *wake)
{
    WlWake *added = wl_task_add_wake(waits->task);
    *added = *wake;
    added->step = waits->task->states.length;
    enter(waits, time, WL_STATE_WOKEN, 0);
}

void wl_waits_retract(WlWaits *waits, const WlSteps *blind, WlTime time)
{
    WlSteps *states = &waits->task->states;
    if (states->length == 0)
        return;
    WlTime loss = wl_blind_from(blind, since(waits->task), time);
    if (wl_state_is_waiting(wl_waits_state(waits)) && waits->provisional_sleep == WL_STATE_DEAD &&
        loss > since(waits->task) && loss != WL_TIME_MAX) {
        wl_waits_set_unknown(waits, loss);
        return;
    }
    if (wl_waits_state(waits) == WL_STATE_WOKEN)
        waits->task->n_wakes--;
    states->values[states->length - 1] =
        waits->provisional_sleep != WL_STATE_DEAD ? waits->provisional_sleep : WL_STATE_UNKNOWN;
    waits->provisional_sleep = WL_STATE_DEAD;
}

/* A task can be preempted on its way to sleep and then woken; it was runnable all along. */
static gboolean is_surely_preempted(const WlWaits *waits, const WlSteps *blind, WlTime time)
{
    return wl_waits_state(waits) == WL_STATE_PREEMPTED &&
           wl_blind_from(blind, since(waits->task), time) == WL_TIME_MAX;
}

static void restart_wait(WlWaits *waits, const WlSteps *blind, WlTime time, const WlWake *wake)
{
    if (wl_state_is_waiting(wl_waits_state(waits)))
        wl_waits_retract(waits, blind, time);
    begin_wait(waits, time, wake);
}

void wl_waits_waking(WlWaits *waits, const WlSteps *blind, WlTime time, const WlWake *wake)
{
    if (wl_waits_state(waits) == WL_STATE_RUNNING) {
        waits->pending = *wake;
        waits->pending.raced = TRUE;
        waits->has_pending = TRUE;
    } else if (!is_surely_preempted(waits, blind, time)) {
        restart_wait(waits, blind, time, wake);
    }
}

gboolean wl_waits_wakeup_starts(const WlWaits *waits, const WlSteps *blind, WlTime time)
{
    WlState state = wl_waits_state(waits);
    if (state == WL_STATE_WOKEN)
        return waits->task->wakes[waits->task->n_wakes - 1].queued != WL_NO_TIME;
    return state != WL_STATE_RUNNING && !is_surely_preempted(waits, blind, time);
}

void wl_waits_wakeup(WlWaits *waits, const WlSteps *blind, WlTime time, const WlWake *wake)
{
    if (wake)
        restart_wait(waits, blind, time, wake);
    if (wl_waits_state(waits) == WL_STATE_WOKEN) {
        waits->task->wakes[waits->task->n_wakes - 1].queued = MAX(time, since(waits->task));
        waits->provisional_sleep = WL_STATE_DEAD;
    }
    waits->has_pending = FALSE;
}

void wl_waits_switch_in(WlWaits *waits, const WlSteps *blind, WlTime time, int cpu)
{
    WlState state = wl_waits_state(waits);
    /* It was woken unseen, so how long it slept is not known. */
    if (state >= WL_STATE_SLEEPING && state <= WL_STATE_STOPPED &&
        wl_blind_from(blind, since(waits->task), time) != WL_TIME_MAX)
        wl_waits_retract(waits, blind, time);
    enter(waits, time, WL_STATE_RUNNING, cpu);
    waits->task->switches++;
}

void wl_waits_switch_out(WlWaits *waits, WlTime time, int cpu, WlState state)
{
    if (waits->has_pending && state != WL_STATE_PREEMPTED && state != WL_STATE_DEAD) {
        begin_wait(waits, time, &waits->pending);
        waits->provisional_sleep = state;
    } else {
        enter(waits, time, state, state == WL_STATE_PREEMPTED ? cpu : 0);
    }
    if (state == WL_STATE_DEAD)
        waits->task->died = time;
}

void wl_waits_found_running(WlWaits *waits, const WlSteps *blind, WlTime time, int cpu)
{
    if (waits->provisional_sleep != WL_STATE_DEAD)
        waits->provisional_sleep = WL_STATE_UNKNOWN;
    if (wl_waits_state(waits) != WL_STATE_RUNNING)
        wl_waits_retract(waits, blind, time);
    enter(waits, time, WL_STATE_RUNNING, cpu);
}

void wl_waits_set_unknown(WlWaits *waits, WlTime time)
{
    enter(waits, time, WL_STATE_UNKNOWN, 0);
}

void wl_waits_finish(WlWaits *waits, const WlSteps *blind, WlTime trace_end)
{
    if (waits->provisional_sleep != WL_STATE_DEAD)
        wl_waits_retract(waits, blind, trace_end);
    WlTask *task = waits->task;
    for (guint32 i = 0; i < task->states.length; i++)
        if (wl_span_class(task->states.values[i]) == WL_STATE_RUNNING)
            task->run_time +=
                MIN(wl_steps_end(&task->states, i), trace_end) - task->states.times[i];
}
