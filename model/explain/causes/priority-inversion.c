/* A real-time task waited for one that a task of lower priority than its own kept off the CPU. */
#include "explain/rivals.h"
#include "explain/sleeping.h"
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

/* Whether inheritance would have carried the victim's priority all the way down. */
static gboolean is_through_user_locks(const WlExplanation *found)
{
    g_auto(WlTrial) trial = wl_trial(found);
    gboolean lacks_inheritance = FALSE;
    for (guint depth = 0; depth < found->main.depth; depth++) {
        const WlSleep *sleep =
            wl_sleep_of(&trial, wl_path_hop_above(&found->path, wl_main_segment(found), depth));
        if (!sleep || sleep->kind != WL_SLEEP_USER_LOCK)
            return FALSE;
        lacks_inheritance |= !sleep->inherits_priority;
    }
    return lacks_inheritance;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlTask *awaited = wl_trace_task(words->trace, found->main.owner);
    const char *name = wl_phrase_task(words, awaited->id);
    const char *victim = wl_phrase_task(words, found->subject.task);
    if (is_through_user_locks(found))
        wl_say(words, _("Create the mutex that %s and %s share with PTHREAD_PRIO_INHERIT."), victim,
               name);
    else if (wl_task_role(words->trace, awaited) == WL_ROLE_KERNEL &&
             g_str_has_prefix(awaited->name, "kworker/")) /* Workers come and go. */
        wl_say(words, _("Keep %s off CPU %d, with taskset or a cpuset."),
               wl_phrase_task(words, found->main.task), found->cpu);
    else
        wl_say(words, _("Give %s the priority of %s, which depends on it: chrt -f -p %d %d."), name,
               victim, MIN(WL_FIRST_FAIR_PRIORITY - 1 - found->priority, 99), awaited->pid);
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    if (sleep.kind == WL_SLEEP_TASK && !sleep.futex &&
        (!sleep.has_stack || sleep.channel == WL_CHANNEL_FUTEX) && found->main.depth == 1 &&
        wl_task_role(words->trace, wl_main_hop(found)->task) == WL_ROLE_APPLICATION)
        wl_say_what_to_record(
            words,
            _("If they share a mutex, PTHREAD_PRIO_INHERIT is the better cure. To "
              "see whether they do, record with %s."),
            "syscalls:sys_*_futex", NULL);
}

const WlJudge wl_priority_inversion_judge = {
    .reason = "priority-inversion",
    .label = N_("Priority inversion"),
    .cause = WL_CAUSE_PRIORITY_INVERSION,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .advise = advise,
    .doubt = doubt,
};
