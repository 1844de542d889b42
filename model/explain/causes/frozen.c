/* The freezer held the task. */
#include "explain/sleeping.h"
#include "kernel/cgroups.h"
#include "role.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_FROZEN)

/* Whoever thaws a cgroup wakes its tasks. */
static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlHop *hop = wl_main_hop(found);
    const WlTask *waker = wl_awaited_task(trial->trace, hop->task, hop->step);
    return waker && wl_task_role(trial->trace, waker) != WL_ROLE_KERNEL ? waker : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const char *length = wl_phrase_reason_time(words, found);
    if (found->culprit == WL_NO_TASK) {
        wl_say(words, _("The freezer held it for %s."), length);
        return _("frozen");
    }
    const char *who = wl_phrase_task(words, found->culprit);
    wl_say(words, _("%s kept its cgroup frozen for %s."), who, length);
    return wl_phrase(words, _("frozen by %s"), who);
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const char *cgroup = wl_task_cgroup(words->trace, wl_main_hop(found)->task);
    const char *victim = wl_phrase_task(words, found->subject.task);
    if (found->culprit == WL_NO_TASK)
        return;
    if (cgroup && cgroup[1])
        wl_say(words, _("Keep %s from freezing cgroup %s, or move %s out of it."),
               wl_phrase_task(words, found->culprit), wl_phrase_cgroup(words, cgroup), victim);
    else
        wl_say(words, _("Keep %s from freezing the cgroup of %s."),
               wl_phrase_task(words, found->culprit), victim);
}

const WlJudge wl_frozen_judge = {
    .reason = "frozen",
    .label = N_("Frozen"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_ALL & ~WL_PHASE_RESTING,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s freezes it"),
    .advise = advise,
};
