/* The task slept, or one that it waited for ran or slept. */
#include "explain/judge.h"
#include "role.h"

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlTask *owner = wl_main_segment(found)->owner;
    return found->main.kind == WL_PART_ASLEEP &&
                   wl_task_role(trial->trace, owner) != WL_ROLE_APPLICATION
               ? NULL
               : owner;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const char *owner = wl_phrase_task(words, main->owner), *waker = wl_phrase_waker(words, main);
    const char *length = wl_phrase_time(words, main->length);
    gboolean asleep = main->kind == WL_PART_ASLEEP, own = main->owner == found->subject.task;
    if (main->kind == WL_PART_RUNNING)
        wl_say(words, _("%s was busy on %s for %s."), owner, wl_phrase_cpus(words, main), length);
    else if (own && found->subject.kind == WL_SUBJECT_SLEEP)
        ; /* The first sentence has said it all. */
    else if (waker && main->length <= main->end - main->start) /* Of one sleep. */
        wl_say(words,
               asleep ? _("%s slept for %s, until %s woke it.")
                      : _("%s was blocked for %s, until %s woke it."),
               owner, length, waker);
    else
        wl_say(words, asleep ? _("%s slept for %s.") : _("%s was blocked for %s."), owner, length);
    if (!own || main->task != WL_NO_TASK)
        return wl_phrase(words, _("waiting for %s"),
                         waker && found->culprit == WL_NO_TASK ? waker : owner);
    return asleep ? _("asleep") : _("blocked");
}

const WlJudge wl_blocked_judge = {
    .reason = "blocked",
    .label = N_("Blocked"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASE_RUNNING | WL_PHASE_ASLEEP,
    .blame = blame,
    .tell = tell,
};
