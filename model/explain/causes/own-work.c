/* The task itself was running. */
#include "explain/speed.h"
#include "explain/spinlocks.h"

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

static const WlTask *find_spinlock_holder(const WlExplanation *found)
{
    const WlTask *task = wl_main_hop(found)->task;
    WlRange awake = wl_time_awake(task, (WlRange){found->main.start, found->main.end});
    return wl_find_spinlock_holder(found->trace, task, awake);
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
