#include "explain/subject.h"

/* A timer can fall due while its task is still busy, a few states before the wait. */
#define STATES_AFTER_DUE 8

WlSubject wl_subject_of_wait(const WlWait *wait, WlLatencyKind kind)
{
    return (WlSubject){.task = wait->task,
                       .start = wait->start,
                       .end = wait->end,
                       .kind = kind == WL_LATENCY_CYCLE ? WL_SUBJECT_CYCLE : WL_SUBJECT_WAIT,
                       .latency = kind,
                       .unfinished = wait->open};
}

WlSubject wl_subject_of_certain_part(const WlWait *wait, WlLatencyKind kind)
{
    WlSubject subject = wl_subject_of_wait(wait, kind);
    subject.unfinished |=
        wait->certain_end < wait->end || (wait->uncertain && kind == WL_LATENCY_CYCLE);
    subject.end = wait->certain_end;
    return subject;
}

gboolean wl_wait_at_time(const WlTrace *trace, const WlTask *task, WlTime time, WlLatencyKind kind,
                         WlWait *wait)
{
    if (kind == WL_LATENCY_CYCLE) {
        const WlCycle *cycle = wl_cycle_at(wl_cycles_of(trace, task), time);
        if (cycle)
            *wait = wl_wait_of_cycle(task, cycle);
        return cycle != NULL;
    }
    guint32 here = wl_steps_find(&task->states, time);
    if (here == WL_NO_STEP)
        return FALSE;
    gboolean found = FALSE;
    /* A wait of no length lies before the state that holds its time. */
    for (guint32 step = here - MIN(here, 2); step <= here + STATES_AFTER_DUE; step++) {
        WlWait near;
        if (!wl_wait_at_step(trace, task, step, kind, &near) || near.start > time ||
            near.end < time)
            continue;
        *wait = near;
        found = TRUE;
        if (near.start == time)
            break;
    }
    return found;
}

static gboolean marker_at(const WlTask *task, WlTime time, WlSubject *subject)
{
    for (guint level = task->markers.n_levels; level-- > 0;) {
        const WlSteps *track = &task->markers.levels[level];
        guint32 step = wl_steps_find(track, time);
        if (step == WL_NO_STEP || wl_span_class(track->values[step]) != WL_SPAN_WHOLE)
            continue;
        *subject = (WlSubject){.task = task->id,
                               .start = track->times[step],
                               .end = wl_steps_end(track, step),
                               .kind = WL_SUBJECT_MARKER,
                               .marker = wl_span_payload(track->values[step])};
        return TRUE;
    }
    return FALSE;
}

gboolean wl_subject_at(const WlTrace *trace, const WlTask *task, WlTime time, WlSubject *subject)
{
    guint32 step = wl_steps_find(&task->states, time);
    if (step == WL_NO_STEP || time > trace->end)
        return marker_at(task, time, subject);
    static const WlLatencyKind kinds[] = {WL_LATENCY_WAKEUP, WL_LATENCY_RUNQUEUE,
                                          WL_LATENCY_PREEMPT};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        WlWait wait;
        if (wl_wait_at_step(trace, task, step, kinds[i], &wait)) {
            *subject = wl_subject_of_wait(&wait, kinds[i]);
            return TRUE;
        }
    }
    return marker_at(task, time, subject) || wl_subject_of_state(trace, task, step, subject);
}

gboolean wl_subject_of_state(const WlTrace *trace, const WlTask *task, guint32 step,
                             WlSubject *subject)
{
    WlState state = wl_span_class(task->states.values[step]);
    gboolean slept = (state == WL_STATE_SLEEPING || state == WL_STATE_BLOCKED) &&
                     wl_task_wake_of(task, step + 1);
    *subject = (WlSubject){.task = task->id,
                           .start = task->states.times[step],
                           .end = MIN(wl_steps_end(&task->states, step), trace->end),
                           .kind = slept ? WL_SUBJECT_SLEEP : WL_SUBJECT_SPAN};
    return state != WL_STATE_DEAD;
}

const char *wl_subject_kind_name(const WlSubject *subject)
{
    static const char *const names[] = {
        [WL_SUBJECT_SPAN] = "span",
        [WL_SUBJECT_SLEEP] = "sleep",
        [WL_SUBJECT_MARKER] = "marker",
        [WL_SUBJECT_TRACER] = "tracer",
    };
    return wl_subject_is_latency(subject) ? wl_latency_kind_name(subject->latency)
                                          : names[subject->kind];
}
