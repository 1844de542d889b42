#include "explain/walk.h"

#include "explain/contention.h"
#include "kernel/standing.h"

const WlTask *wl_awaited_task(const WlTrace *trace, const WlTask *task, guint32 step)
{
    const WlWake *wake = wl_task_wake_of(task, step + 1);
    if (!wake || wake->waker_kind != WL_WAKER_TASK || wake->waker == task->id)
        return NULL;
    return wl_trace_task(trace, wake->waker);
}

guint32 wl_period_rest(const WlTask *task, const WlSubject *period)
{
    const WlSteps *states = &task->states;
    guint32 step = wl_steps_find(states, period->end - 1);
    if (period->kind != WL_SUBJECT_PERIOD || period->usual == 0 || step == WL_NO_STEP)
        return WL_NO_STEP;
    step -= step > 0 && wl_span_class(states->values[step]) == WL_STATE_WOKEN;
    WlTime excess = MAX(period->end - period->start - period->usual, 0);
    return wl_span_class(states->values[step]) == WL_STATE_SLEEPING &&
                   wl_steps_end(states, step) - states->times[step] < period->usual + excess / 2
               ? step
               : WL_NO_STEP;
}

static gboolean can_follow(const WlLedger *ledger, const WlTask *task)
{
    return task && !task->partial && task->states.length > 0 && ledger->path.length < WL_MAX_HOPS;
}

/* The thread in which a softirq woke the task, and the time from which that thread was awake. */
static const WlTask *softirq_thread(const WlTrace *trace, const WlWake *wake, WlTime woken,
                                    WlTime *since)
{
    const WlCpu *cpu = &trace->cpus[wake->waker_cpu];
    const WlTask *thread = wl_cpu_task_at(trace, wake->waker_cpu, woken);
    if (!thread || !wl_task_runs_softirqs(thread) ||
        wl_steps_at(&cpu->interrupts[WL_INTERRUPT_HARD], woken, 0) ||
        wl_trace_interrupt(trace, wake->waker)->level == WL_INTERRUPT_HARD)
        return NULL;
    guint32 step = wl_steps_find(&thread->states, woken);
    if (step == WL_NO_STEP || step == 0 ||
        !wl_state_is_waiting(wl_span_class(thread->states.values[step - 1])))
        return NULL;
    *since = thread->states.times[step - 1];
    return thread;
}

static void charge_late_timer(WlLedger *ledger, int cpu, WlTime from, WlTime to)
{
    const WlSteps *track = &ledger->trace->cpus[cpu].tasks;
    guint32 step = 0;
    for (WlTime time = from, until; time < to && wl_ledger_spend(ledger, time, to); time = until) {
        step = wl_steps_find_from(track, time, step);
        until = MIN(wl_steps_end(track, step), to);
        gboolean idle = wl_span_class(track->values[step]) == WL_CPU_IDLE;
        wl_ledger_charge_net(ledger, wl_piece(WL_PART_TIMER,
                                              idle ? WL_CAUSE_IDLE_EXIT : WL_CAUSE_UNEXPLAINED,
                                              time, until, cpu));
    }
}

static void charge_sleep(WlLedger *ledger, WlHop hop, WlState state)
{
    const WlTrace *trace = ledger->trace;
    const WlTask *awaited = wl_awaited_task(trace, hop.task, hop.step);
    /* A kernel thread that sleeps has no work; it does not wait for whoever brings the next. */
    gboolean has_no_work = ledger->path.length == 1 && state == WL_STATE_SLEEPING &&
                           wl_task_is_housekeeping(trace, hop.task);
    gboolean rests = ledger->path.length == 1 && hop.step == ledger->rest;
    if (can_follow(ledger, awaited) && !has_no_work && !rests) {
        wl_charge_task(ledger, awaited, hop.from, hop.to);
        return;
    }

    WlPart piece = wl_piece(state == WL_STATE_SLEEPING ? WL_PART_ASLEEP : WL_PART_BLOCKED,
                            rests ? WL_CAUSE_OWN_WORK : WL_CAUSE_BLOCKED, hop.from, hop.to, -1);
    piece.task = awaited ? awaited->id : WL_NO_TASK;
    const WlWake *wake = wl_task_wake_of(hop.task, hop.step + 1);
    if (wake && wake->waker_kind == WL_WAKER_INTERRUPT) {
        WlTime since = hop.to;
        const WlTask *thread =
            softirq_thread(trace, wake, hop.task->states.times[hop.step + 1], &since);
        WlTime due = wake->due == WL_NO_TIME ? WL_NO_TIME : CLAMP(wake->due, hop.from, hop.to);
        WlTime handed =
            can_follow(ledger, thread) ? CLAMP(since, MAX(hop.from, due), hop.to) : hop.to;
        piece.interrupt = wake->waker;
        piece.end = due == WL_NO_TIME ? handed : due;
        piece.length = piece.end - piece.start;
        charge_late_timer(ledger, wake->waker_cpu, piece.end, handed);
        if (handed < hop.to)
            wl_charge_task(ledger, thread, handed, hop.to);
    }
    wl_ledger_charge(ledger, piece);
}

static void charge_hop(WlLedger *ledger, WlHop hop)
{
    guint32 value = hop.step == WL_NO_STEP ? WL_STATE_UNKNOWN : hop.task->states.values[hop.step];
    WlState state = wl_span_class(value);
    gboolean is_victim = ledger->path.length == 1;
    if (is_victim)
        ledger->victim_priority = wl_task_priority_at(hop.task, hop.from);

    const WlTask *parent =
        hop.task->parent == WL_NO_TASK ? NULL : wl_trace_task(ledger->trace, hop.task->parent);
    if (state == WL_STATE_RUNNING) {
        WlPart piece = wl_piece(WL_PART_RUNNING, is_victim ? WL_CAUSE_OWN_WORK : WL_CAUSE_BLOCKED,
                                hop.from, hop.to, (int)wl_span_payload(value));
        piece.task = hop.task->id;
        piece.priority = wl_task_priority_at(hop.task, hop.from);
        wl_ledger_charge_net(ledger, piece);
    } else if (wl_state_is_waiting(state)) {
        wl_charge_wait(ledger);
    } else if (state >= WL_STATE_SLEEPING && state <= WL_STATE_STOPPED) {
        charge_sleep(ledger, hop, state);
    } else if (hop.step == WL_NO_STEP && !is_victim && can_follow(ledger, parent)) {
        wl_charge_task(ledger, parent, hop.from, hop.to);
    } else {
        wl_ledger_charge(ledger,
                         wl_piece(WL_PART_UNKNOWN, WL_CAUSE_UNEXPLAINED, hop.from, hop.to, -1));
    }
}

void wl_charge_task(WlLedger *ledger, const WlTask *task, WlTime from, WlTime to)
{
    const WlSteps *states = &task->states;
    WlHop *hop = &ledger->path.hops[ledger->path.length++];
    guint32 step = WL_NO_STEP;
    for (WlTime time = from; time < to && wl_ledger_spend(ledger, time, to); time = hop->to) {
        step = step == WL_NO_STEP ? wl_steps_find(states, time)
                                  : wl_steps_find_from(states, time, step);
        /* WL_NO_STEP wraps round, so the time before the first step ends there. */
        *hop = (WlHop){task, step, time, MIN(wl_steps_end(states, step), to)};
        charge_hop(ledger, *hop);
    }
    ledger->path.length--;
}
