/* The kernel stopped all CPUs at once, to change something under them. */
#include "explain/judge.h"
#include "kernel/scan.h"
#include "role.h"

#define REACH 256

static gboolean is_stopper(const WlTrace *trace, const WlTask *task)
{
    return task && wl_task_has_duty(trace, task, WL_DUTY_STOPPER);
}

/* One stopper alone only moves a task to another CPU. */
static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    if (!is_stopper(trace, segment->occupant) || segment->noise)
        return FALSE;
    const WlSteps *own = &trace->cpus[segment->cpu].tasks;
    WlTime from = own->times[segment->cpu_step];
    WlTime to = MIN(wl_steps_end(own, segment->cpu_step), trace->end);
    guint n_stopped = 0, n_busy = 0;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        gboolean stopped = FALSE;
        guint32 last = wl_steps_find(track, to);
        for (guint32 step = last;
             step != WL_NO_STEP && last - step < 8 && wl_steps_end(track, step) > from && !stopped;
             step--)
            stopped = is_stopper(trace, wl_cpu_task_in(trace, (int)cpu, step));
        const WlTask *other = wl_cpu_task_at(trace, (int)cpu, to);
        n_stopped += stopped;
        n_busy += !stopped && other && !other->is_idle;
    }
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    return n_stopped > 1 && n_busy == 0;
}

/* The task that woke `thread` by `time` and, if `still_waits`, has been blocked since. */
static const WlTask *find_waker(const WlTrace *trace, const WlTask *thread, WlTime time,
                                gboolean still_waits)
{
    guint32 step = wl_steps_find(&thread->states, time);
    for (guint reach = 0; step != WL_NO_STEP && reach < REACH; reach++, step--) {
        const WlWake *wake = wl_task_wake_of(thread, step);
        if (!wake)
            continue;
        const WlTask *waker =
            wake->waker_kind == WL_WAKER_TASK ? wl_trace_task(trace, wake->waker) : NULL;
        if (!still_waits)
            return waker;
        guint32 state = waker ? wl_steps_find(&waker->states, time) : WL_NO_STEP;
        if (state != WL_NO_STEP && wl_task_role(trace, waker) != WL_ROLE_KERNEL &&
            wl_span_class(waker->states.values[state]) == WL_STATE_BLOCKED &&
            wl_awaited_task(trace, waker, state) == thread)
            return waker;
    }
    return NULL;
}

/* Whoever woke the stoppers, or had a worker do so. */
static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlSegment *segment = wl_main_segment(found);
    const WlTask *caller = find_waker(trial->trace, segment->occupant, segment->from, FALSE);
    return caller && wl_task_role(trial->trace, caller) == WL_ROLE_KERNEL
               ? find_waker(trial->trace, caller, segment->to - 1, TRUE)
               : caller;
}

enum {
    HOTPLUG = 1,
    MODULE
};
WL_DEFINE_ROLES(occasion_roles, "cpuhp_*", "module_*")

static guint find_occasion(const WlExplanation *found)
{
    WlRange near = {found->main.start - 100 * WL_MILLISECOND, found->main.end};
    WlSighting at;
    return wl_scan_last(wl_scan(found->trace, occasion_roles(found->trace), WL_ANY_CPU, NULL, near),
                        &at)
               ? at.role
               : 0;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    static const char *const formats[] = {
        N_("The kernel stopped all CPUs for %s (stop_machine)."),
        [HOTPLUG] = N_("The kernel stopped all CPUs for %s, to take one offline."),
        [MODULE] = N_("The kernel stopped all CPUs for %s, to load or unload a module."),
    };
    wl_say(words, _(formats[find_occasion(found)]), wl_phrase_reason_time(words, found));
    if (found->culprit == WL_NO_TASK)
        return _("all CPUs stopped");
    wl_say(words, _("%s had asked for that."), wl_phrase_task(words, found->culprit));
    return wl_phrase(words, _("all CPUs stopped by %s"), wl_phrase_task(words, found->culprit));
}

static void advise(WlWords *words, const WlExplanation *found)
{
    static const char *const formats[] = {
        N_("Keep %s from taking CPUs offline or changing the kernel’s code while %s runs."),
        [HOTPLUG] = N_("Keep %s from taking CPUs offline while %s runs."),
        [MODULE] = N_("Have %s load its modules before %s starts."),
    };
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _(formats[find_occasion(found)]), wl_phrase_task(words, found->culprit),
               wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_stop_machine_judge = {
    .reason = "stop-machine",
    .label = N_("All CPUs stopped"),
    .cause = WL_CAUSE_HIGHER_PRIORITY,
    .phases = WL_PHASES_LATE,
    .stops_all_cpus = TRUE,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s has all CPUs stopped"),
    .advise = advise,
};
