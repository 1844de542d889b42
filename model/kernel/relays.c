#include "kernel/relays.h"

#include "kernel/scan.h"
#include "role.h"

/* The kernel ends a round of softirqs after this long. */
#define ROUND (2 * WL_MILLISECOND)
#define REACH 16

struct WlRelays {
    guint8 *flags;             /* By task. */
    const WlTask **ksoftirqds; /* By CPU. */
};

static gboolean is_worker(const WlTask *task)
{
    return g_str_has_prefix(task->name, "kworker/");
}

/* A worker is no relay: it serves one after another. */
static gpointer find_relays(const WlTrace *trace, guint key)
{
    WlRelays *relays = g_new(WlRelays, 1);
    *relays = (WlRelays){g_malloc0(trace->tasks->len), g_new0(const WlTask *, trace->n_cpus)};
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        relays->flags[id] = wl_task_has_duty(trace, task, WL_DUTY_RELAY) && !is_worker(task);
        guint32 cpu = wl_steps_last(&task->cpus, G_MAXUINT32);
        if (relays->flags[id] && cpu < trace->n_cpus && g_str_has_prefix(task->name, "ksoftirqd/"))
            relays->ksoftirqds[cpu] = task;
    }
    return relays;
}

static void free_relays(gpointer data)
{
    WlRelays *relays = data;
    g_free(relays->flags);
    g_free(relays->ksoftirqds);
    g_free(relays);
}

const WlRelays *wl_relays(const WlTrace *trace)
{
    static const WlDerived derived = {find_relays, free_relays};
    return wl_trace_derive(trace, &derived, 0);
}

/* Its work was there from when it was woken, unless it has since run long enough to be done. */
static WlTime waiting_since(const WlTask *thread, WlTime time)
{
    const WlSteps *states = &thread->states;
    WlTime ran = 0, since = WL_NO_TIME;
    guint32 last = wl_steps_find(states, time);
    for (guint32 step = last;
         step != WL_NO_STEP && last - step < REACH && (since == WL_NO_TIME || ran < ROUND);
         step--) {
        WlState state = wl_span_class(states->values[step]);
        if (state == WL_STATE_RUNNING)
            ran += MIN(wl_steps_end(states, step), time) - states->times[step];
        else if (wl_state_is_waiting(state))
            since = states->times[step];
        else if (state != WL_STATE_BLOCKED)
            break;
    }
    return since;
}

const WlTask *wl_relay_of_wake(const WlTrace *trace, const WlRelays *relays, const WlTask *task,
                               const WlWake *wake, WlTime *since)
{
    WlTime woken = task->states.times[wake->step];
    const WlTask *thread = NULL;
    if (wake->waker_kind == WL_WAKER_TASK && relays->flags[wake->waker])
        thread = wl_trace_task(trace, wake->waker);
    else if (wake->waker_kind == WL_WAKER_INTERRUPT &&
             wl_trace_interrupt(trace, wake->waker)->level != WL_INTERRUPT_HARD &&
             !wl_steps_at(&trace->cpus[wake->waker_cpu].interrupts[WL_INTERRUPT_HARD], woken, 0))
        thread = wl_cpu_task_at(trace, wake->waker_cpu, woken);
    if (!thread || thread->is_idle)
        return NULL;
    WlTime start = WL_NO_TIME;
    if (relays->flags[thread->id]) {
        start = waiting_since(thread, woken);
    } else if (relays->ksoftirqds[wake->waker_cpu] && g_str_has_prefix(thread->name, "rcuc/")) {
        /* On PREEMPT_RT this one runs first, and does what ksoftirqd was waiting to do. */
        start = waiting_since(thread, woken);
        thread = relays->ksoftirqds[wake->waker_cpu];
        start = start == WL_NO_TIME ? start : waiting_since(thread, woken);
    }
    if (start == WL_NO_TIME)
        return NULL;
    *since = start;
    return thread;
}

WL_DEFINE_ROLES(waking_roles, "sched_waking")

const WlTask *wl_starved_worker(const WlTrace *trace, const WlTask *task, guint32 step, WlTime *ran)
{
    WlTime from = task->states.times[step], to = MIN(wl_steps_end(&task->states, step), trace->end);
    WlScan scan = wl_scan_run_before(trace, waking_roles(trace), task, step);
    scan.range.from = MAX(scan.range.from, from - WL_MILLISECOND);
    g_autoptr(WlDecoder) decoder = NULL;
    for (WlSighting at; wl_scan_next(&scan, &at);) {
        decoder = decoder ? decoder : wl_decoder_new(trace);
        const WlTask *worker =
            wl_trace_task_at(trace, (int)wl_read_number(decoder, at.ref, "pid", -1), 0, at.time);
        guint32 wait =
            worker && is_worker(worker) ? wl_steps_find(&worker->states, from) : WL_NO_STEP;
        const WlWake *wake = wait == WL_NO_STEP ? NULL : wl_task_wake_of(worker, wait);
        if (!wake || wake->waker_kind != WL_WAKER_TASK || wake->waker != task->id)
            continue;
        *ran = wl_steps_end(&worker->states, wait);
        if (*ran<to && * ran - from>(to - from) / 4 * 3)
            return worker;
    }
    return NULL;
}
