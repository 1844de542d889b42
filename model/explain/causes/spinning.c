/* A real-time task spun on a lock whose holder had been preempted. */
#include "explain/passed-over.h"
#include "explain/spinlocks.h"
#include "role.h"

typedef struct {
    const WlTask *holder, *rival;
    int cpu;
} Inversion;

static Inversion find_inversion(const WlTrace *trace, const WlSegment *segment)
{
    WlRange run = wl_time_awake(segment->owner, (WlRange){segment->from, segment->to});
    Inversion found = {.holder = wl_find_spinlock_holder(trace, segment->owner, run)};
    if (!found.holder)
        return found;
    WlTime early = run.from + wl_range_length(run) / 8;
    found.cpu = (int)wl_span_payload(wl_steps_at(&found.holder->states, early, 0));
    for (WlPolicy policy = WL_POLICY_REAL_TIME; policy <= WL_POLICY_FAIR; policy++) {
        WlShare share = wl_main_runner(trace, found.cpu, run, policy);
        if (share.amount > wl_range_length(run) / 2 &&
            wl_task_priority_at(share.task, early) > segment->priority)
            found.rival = share.task;
    }
    return found;
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    static const char *const spins[] = {"spin", "Spin", "lock", "Lock", "yield", NULL};
    piece->inferred = TRUE;
    return wl_priority_is_real_time(segment->priority) &&
           wl_victim_runs_in(trial, segment, TRUE, spins) &&
           find_inversion(trial->trace, segment).rival;
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    return find_inversion(trial->trace, wl_main_segment(found)).rival;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    Inversion inversion = find_inversion(words->trace, wl_main_segment(found));
    g_assert(inversion.holder);
    const char *rival = wl_phrase_task(words, found->culprit);
    wl_say(words, _("It spun on a lock for %s, while %s kept the holder, %s, off CPU %d."),
           wl_phrase_reason_time(words, found), rival, wl_phrase_task(words, inversion.holder->id),
           inversion.cpu);
    wl_say(words, _("This is a priority inversion."));
    return wl_phrase(words, _("priority inversion by %s"), rival);
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("Replace that spinlock by a mutex with PTHREAD_PRIO_INHERIT."));
}

const WlJudge wl_spinning_judge = {
    .reason = "priority-inversion",
    .label = N_("Spinning on a lock"),
    .cause = WL_CAUSE_PRIORITY_INVERSION,
    .phases = WL_PHASE_RUNNING,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .advise = advise,
};
