/* The kernel used the leeway that the task's timer slack gives it. */
#include "explain/judge.h"
#include "kernel/timers.h"

static void read_timeout(WlTrial *trial, const WlHop *hop, gpointer memo)
{
    const WlWake *wake = wl_task_wake_of(hop->task, hop->step + 1);
    WlTimeout timeout;
    if (wake && wl_timeout_of_wake(trial->trace, wl_pass_decoder(wl_trial_pass(trial)), hop->task,
                                   wake, &timeout))
        *(WlTimeout *)memo = timeout;
}

static const WlTimeout *timeout_of(WlTrial *trial, const WlHop *hop)
{
    return wl_trial_recall(trial, read_timeout, sizeof(WlTimeout), hop);
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlHop *hop = wl_path_hop(trial->path, segment->hop);
    if (hop->step == WL_NO_STEP)
        return FALSE;
    const WlTimeout *timeout = timeout_of(trial, hop);
    if (timeout->slack == 0 || piece->start - timeout->due >= timeout->slack)
        return FALSE;
    piece->end = MIN(piece->end, timeout->due + timeout->slack);
    return TRUE;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    g_auto(WlTrial) trial = wl_trial(found);
    wl_say(words, _("The timer of %s had a slack of %s, and the kernel used %s of it."),
           wl_phrase_task(words, found->main.owner),
           wl_phrase_time(words, timeout_of(&trial, wl_main_hop(found))->slack),
           wl_phrase_reason_time(words, found));
    return _("timer slack");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("Have %s call prctl(PR_SET_TIMERSLACK, 1), or give it a real-time priority."),
           wl_phrase_task(words, found->main.owner));
}

const WlJudge wl_timer_slack_judge = {
    .reason = "timer-slack",
    .label = N_("Timer slack"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASE_OVERDUE,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
