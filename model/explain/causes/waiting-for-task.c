/* The task waited for another: for a reply, or for room in a pipe, a terminal or a socket. */
#include "explain/sleeping.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_TASK)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const WlHop *hop = wl_main_hop(found);
    const WlTask *waker = wl_awaited_task(words->trace, hop->task, hop->step);
    wl_say_chain(words, found);
    wl_say_deed(words, found);
    if (main->depth == 0 && found->subject.kind != WL_SUBJECT_SLEEP)
        wl_say(words, _("%s slept for %s."), wl_phrase_task(words, main->owner),
               wl_phrase_time(words, main->length));
    guint32 awaited = found->culprit != WL_NO_TASK ? found->culprit
                      : main->depth == 0 && waker  ? waker->id
                                                   : main->owner;
    return awaited == found->subject.task
               ? _("asleep")
               : wl_phrase(words, _("waiting for %s"), wl_phrase_task(words, awaited));
}

static void advise(WlWords *words, const WlExplanation *found)
{
    static const char *const full[] = {
        [WL_CHANNEL_PIPE] =
            N_("%s did not empty the pipe in time. Have %s write with O_NONBLOCK or "
               "from another thread, or enlarge the pipe with F_SETPIPE_SZ."),
        [WL_CHANNEL_TERMINAL] =
            N_("%s did not read the terminal in time. Have %s print from another "
               "thread, or to a file in memory."),
        [WL_CHANNEL_SOCKET] =
            N_("%s did not read the socket in time. Have %s send with MSG_DONTWAIT "
               "or from another thread, or raise SO_SNDBUF."),
    };
    /* A sleep that the user picked may be a rest, which needs no cure. */
    if (found->culprit == WL_NO_TASK || found->subject.kind == WL_SUBJECT_SPAN)
        return;
    const char *other = wl_phrase_task(words, found->culprit);
    const char *victim = wl_phrase_task(words, found->subject.task);
    const char *format = full[wl_main_sleep(found).channel];
    if (format)
        wl_say(words, _(format), other, victim);
    else if (found->subject.kind == WL_SUBJECT_SLEEP)
        return;
    else if (g_str_has_prefix(wl_names_get(words->trace->names, wl_main_sleep(found).call), "wait"))
        wl_say(words, _("Have another thread than %s start that program and wait for it."), victim);
    else if (found->main.kind == WL_PART_RUNNING && found->main.owner == found->culprit)
        wl_say(words, _("Shorten that work of %s, or have %s go on without waiting for it."), other,
               victim);
    else
        wl_say(words,
               _("Keep %s from sleeping while %s depends on it, or hand over through a queue "
                 "that never waits."),
               other, victim);
}

const WlJudge wl_waiting_for_task_judge = {
    .reason = "waiting-for-task",
    .label = N_("Waiting for a task"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .claim = claim,
    .blame = wl_blame_awaited,
    .tell = tell,
    .deed = N_("%s keeps it waiting"),
    .advise = advise,
    .doubt = wl_doubt_sleep,
};
