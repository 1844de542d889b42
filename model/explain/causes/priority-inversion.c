/* A real-time task waited for one that a task of lower priority than its own kept off the CPU. */
#include "explain/rivals.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (segment->depth == 0 || !wl_occupant_has_right(segment))
        return FALSE;
    const WlHop *victim = wl_path_hop_above(trial->path, segment, 0);
    int priority = wl_task_priority_at(victim->task, victim->from);
    return wl_priority_is_real_time(priority) && segment->occupant_priority > priority;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const char *behind = wl_tell_rivals(
        words, found, _("%u other tasks took turns for %s; %s ran longest, for %s."), NULL);
    wl_say(words, _("This is a priority inversion."));
    return found->culprit == WL_NO_TASK ? behind
                                        : wl_phrase(words, _("priority inversion by %s"),
                                                    wl_phrase_task(words, found->culprit));
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("If they share a lock, priority inheritance (PTHREAD_PRIO_INHERIT) prevents "
                    "this. Otherwise, raise the priority of the task that was waited for."));
}

const WlJudge wl_priority_inversion_judge = {
    .reason = "priority-inversion",
    .label = N_("Priority inversion"),
    .cause = WL_CAUSE_PRIORITY_INVERSION,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .doubt = doubt,
};
