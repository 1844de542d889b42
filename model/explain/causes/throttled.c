/* The scheduler passed the task over. */
#include "explain/judge.h"
#include "explain/passed-over.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    piece->kind = WL_PART_THROTTLED;
    piece->task = WL_NO_TASK;
    piece->priority = WL_NO_PRIORITY;
    return wl_is_passed_over(trial->trace, segment);
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlSegment *segment = wl_main_segment(found);
    return wl_policy_of(segment->owner, segment->priority) == WL_POLICY_REAL_TIME
               ? wl_budget_spender(trial->trace, segment->cpu, segment->from)
               : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    int priority = wl_main_segment(found)->priority;
    const char *owner = wl_phrase_task(words, main->owner),
               *length = wl_phrase_time(words, main->length);
    if (priority < 0)
        wl_say(words, _("%s was throttled for %s: it had used up or yielded its runtime."), owner,
               length);
    else if (priority >= WL_FIRST_FAIR_PRIORITY)
        wl_say(words,
               _("%s went idle for %s instead of running %s, as under a cgroup’s CPU quota."),
               wl_phrase_cpus(words, main), length, owner);
    else
        wl_say(words, _("Real-time throttling kept %s off %s for %s."), owner,
               wl_phrase_cpus(words, main), length);
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("%s had used most of the real-time budget."),
               wl_phrase_ranked(words, found->culprit, found->culprit_priority));
    return _("throttled");
}

const WlJudge wl_throttled_judge = {
    .reason = "throttled",
    .label = N_("Throttled"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = blame,
    .tell = tell,
};
