/* The task itself was running. */
#include "explain/speed.h"
#include "kernel/processes.h"
#include "kernel/spans.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return segment->depth == 0;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It was itself running for %s."), wl_phrase_time(words, found->main.length));
    wl_say_speed(words, found);
    return _("its own work");
}

/* A thread of the same process that was kept off its CPU until just before the run ended. */
static const WlTask *find_spinlock_holder(const WlExplanation *found)
{
    const WlTrace *trace = found->trace;
    guint32 process = wl_process_of(trace, found->subject.task);
    const GArray *threads = process == WL_NO_TASK ? NULL : wl_process_threads(trace, process);
    WlTime length = found->main.end - found->main.start;
    for (guint i = 0; threads && i < threads->len; i++) {
        const WlTask *other = wl_trace_task(trace, g_array_index(threads, guint32, i));
        guint32 step = wl_steps_find(&other->states, found->main.start + length / 8);
        WlTime back = wl_steps_end(&other->states, step);
        if (step != WL_NO_STEP && wl_span_class(other->states.values[step]) == WL_STATE_PREEMPTED &&
            back < found->main.end && back > found->main.end - length / 8)
            return other;
    }
    return NULL;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlSubject *subject = &found->subject;
    WlTime allowed = subject->deadline ? subject->deadline : subject->period;
    if (allowed && found->reason_time > allowed && !find_spinlock_holder(found))
        wl_say(words,
               _("Split this work of %s into steps that fit in %s, or hand it to another thread."),
               wl_phrase_task(words, subject->task), wl_phrase_time(words, allowed));
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    const WlTask *holder = find_spinlock_holder(found);
    if (holder)
        wl_say(
            words,
            _("It finished just after %s got its CPU back, so it may have been spinning on a lock "
              "that %s held. If so, use a mutex with PTHREAD_PRIO_INHERIT."),
            wl_phrase_task(words, holder->id), wl_phrase_task(words, holder->id));
    wl_say_what_to_record(words,
                          _("Page faults and reclaim look the same; to see them, record with %s."),
                          "exceptions:page_fault_user", "vmscan:mm_vmscan_*_reclaim_*", NULL);
    if (!wl_span_events(words->trace, WL_SPANS_SAMPLE))
        wl_say(words,
               _("To see in which function, open a recording by “perf record -g -e cpu-clock "
                 "-e sched:sched_switch -e sched:sched_waking -a”."));
}

const WlJudge wl_own_work_judge = {
    .reason = "own-work",
    .label = N_("Own work"),
    .cause = WL_CAUSE_OWN_WORK,
    .phases = WL_PHASE_RUNNING | WL_PHASE_RESTING,
    .claim = claim,
    .tell = tell,
    .advise = advise,
    .doubt = doubt,
};
