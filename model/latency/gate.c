#include "latency/gate.h"

typedef struct {
    const WlTrace *trace;
    const WlSelection *chosen;
    WlLatencyKind kind;
    WlRange range;
    WlWaitBounds bounds;
} Search;

/* A wait may have begun at any time from `from`, and lasted until `to`. */
static void allow(Search *search, const WlTask *task, WlTime from, WlTime to)
{
    from = MAX(from, search->range.from);
    if (from <= search->range.to && to - from > search->bounds.possible.value &&
        wl_selection_covers(search->chosen, task->id, from))
        search->bounds.possible = (WlPoint){from, to - from, task->id, 0};
}

static void search_seen_waits(Search *search, const WlTask *task)
{
    WlWait wait, *longest = &search->bounds.certain;
    for (guint32 position = 0; wl_next_wait(search->trace, task, search->kind, &position, &wait);) {
        if (wait.start < search->range.from || wait.start > search->range.to ||
            !wl_selection_covers(search->chosen, task->id, wait.start))
            continue;
        search->bounds.n_measured += !wait.uncertain;
        if (longest->task == WL_NO_TASK ||
            wait.certain_end - wait.start > longest->certain_end - longest->start)
            *longest = wait;
        if (wait.open && search->trace->continues)
            allow(search, task, wait.start, WL_TIME_MAX);
        else if (!wl_wait_is_measured(&wait))
            allow(search, task, wait.start, wait.open ? search->trace->end : wait.end);
    }
}

/* The end of the last loss that begins before `time`, but no later than that. */
static WlTime end_of_losses(const WlSteps *blind, WlTime time)
{
    guint32 step = wl_steps_find(blind, time - 1);
    return step == WL_NO_STEP || blind->values[step] ? time : blind->times[step];
}

/* A runnable task does not leave its CPU idle, so a wait until `to` began no earlier than this. */
static WlTime busy_since(const WlTrace *trace, guint cpu, WlTime to)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    guint32 step = wl_steps_find(track, to - 1) + 1;
    while (step > 0 && wl_span_class(track->values[step - 1]) != WL_CPU_IDLE)
        step--;
    return step < track->length ? MIN(track->times[step], to) : to;
}

/* A task whose first event is a switch-in was waiting, or was created, before it. */
static WlTime unseen_first_start(const Search *search, const WlTask *task)
{
    const WlTrace *trace = search->trace;
    WlTime time = task->states.times[1];
    guint cpu = wl_span_payload(task->states.values[1]);
    const WlSteps *track = &trace->cpus[cpu].tasks;
    guint32 before = wl_steps_find(track, time) - 1;
    /* Else the CPU's first event found it running. */
    if (before >= track->length || wl_span_class(track->values[before]) == WL_CPU_UNKNOWN)
        return WL_TIME_MAX;
    if (trace->has_silent_cpus && trace->contents & (WL_HAS_WAKING | WL_HAS_WAKEUP) &&
        search->kind != WL_LATENCY_PREEMPT)
        return trace->start;
    WlTime since = busy_since(trace, cpu, time);
    return since > trace->start || search->range.from <= trace->start ? since : WL_TIME_MAX;
}

/* The earliest time in the step at which a wait may have begun unseen, and gone on past its end. */
static WlTime unseen_start(const Search *search, const WlTask *task, guint32 step)
{
    const WlTrace *trace = search->trace;
    const WlSteps *states = &task->states;
    WlTime from = states->times[step], to = MIN(wl_steps_end(states, step), trace->end);
    WlState state = wl_span_class(states->values[step]);
    gboolean is_last = step + 1 == states->length;
    const WlWake *wake = wl_task_wake_of(task, step + 1);
    if (wl_state_is_waiting(state)) {
        const WlWake *own = wl_task_wake_of(task, step);
        if (search->kind == WL_LATENCY_RUNQUEUE && own && own->queued == WL_NO_TIME)
            return from;
        return wl_task_doubt_from(trace, task, from, to);
    }
    if (wake && (!wake->start_unseen || search->kind == WL_LATENCY_RUNQUEUE ||
                 search->kind == WL_LATENCY_PREEMPT))
        return WL_TIME_MAX;
    if (search->kind == WL_LATENCY_PREEMPT && state != WL_STATE_UNKNOWN)
        return wl_task_doubt_from(trace, task, from, to);

    /* The wake-up is missing, and may have come from any CPU. */
    WlTime loss = trace->has_unrecorded_cpus ? from : wl_blind_from(&trace->blind, from, to);
    if (is_last)
        return loss == WL_TIME_MAX || !task->is_pinned
                   ? loss
                   : MAX(loss, busy_since(trace, task->cpus.values[0], to));
    if (step > 0 || wl_trace_is_blind(trace, from, to) || (wake && trace->has_silent_cpus))
        return loss == WL_TIME_MAX ? from : loss;
    /* What is missing came before the trace began. */
    return wl_span_class(states->values[1]) == WL_STATE_RUNNING ? unseen_first_start(search, task)
                                                                : WL_TIME_MAX;
}

/* Waits of which the trace shows nothing, or only the end. */
static void search_hidden_waits(Search *search, const WlTask *task)
{
    const WlTrace *trace = search->trace;
    const WlSteps *states = &task->states;
    gboolean starts_in_sleep = search->kind != WL_LATENCY_WAKEUP &&
                               search->kind != WL_LATENCY_RUNQUEUE &&
                               search->kind != WL_LATENCY_PREEMPT;
    WlTime since = WL_TIME_MAX; /* Of a wait that may still be going on. */
    for (guint32 step = 0; step < states->length; step++) {
        WlState state = wl_span_class(states->values[step]);
        if (state == WL_STATE_RUNNING || state == WL_STATE_DEAD) {
            since = WL_TIME_MAX;
            continue;
        }
        WlTime from = states->times[step], to = MIN(wl_steps_end(states, step), trace->end);
        WlTime doubt = wl_task_doubt_from(trace, task, from, to);
        if (doubt != WL_TIME_MAX)
            allow(search, task, MIN(since, starts_in_sleep ? from : doubt),
                  starts_in_sleep ? to : end_of_losses(wl_task_blind(trace, task), to));
        WlTime start = unseen_start(search, task, step);
        since =
            start != WL_TIME_MAX || wl_state_is_waiting(state) ? MIN(since, start) : WL_TIME_MAX;
        if (since != WL_TIME_MAX)
            allow(search, task, since, to);
    }
}

WlWaitBounds wl_wait_bounds(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                            WlRange range)
{
    Search search = {trace, chosen, kind, range, {.certain.task = WL_NO_TASK}};
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        if (!wl_selection_has(chosen, id))
            continue;
        search_seen_waits(&search, task);
        if (task->partial)
            allow(&search, task, MAX(task->born, trace->start), MIN(task->died, trace->end));
        else
            search_hidden_waits(&search, task);
    }
    return search.bounds;
}
