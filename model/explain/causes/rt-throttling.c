/* Real-time tasks had used up the share of the CPU that they may have. */
#include "explain/passed-over.h"
#include "explain/sleeping.h"

static void find_refill(WlTrial *trial, const WlHop *wait, gpointer memo)
{
    *(WlRefill *)memo = wl_find_refill(trial->trace, wait, "sched_rt_period_timer");
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    const WlHop *wait = wl_path_hop(trial->path, segment->hop);
    if (wl_policy_of(segment->owner, segment->priority) != WL_POLICY_REAL_TIME ||
        !wl_occupant_is_lower(segment))
        return FALSE;
    /* That timer ticks whenever real-time tasks run, so by itself it proves nothing. */
    const WlRefill *refill = wl_trial_recall(trial, find_refill, sizeof *refill, wait);
    if (refill->ended_it && piece->start < refill->fired)
        return wl_claim_until_refill(
            trial, segment, piece,
            &(WlRefill){refill->fired, wl_real_time_filled_cpu(trace, segment, wait)});
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    piece->inferred = !refill->ended_it;
    if (!wl_is_passed_over(trace, segment))
        return FALSE;
    return refill->ended_it || ((segment->occupant->is_idle || !wl_has_fair_server(trace)) &&
                                wl_real_time_filled_cpu(trace, segment, wait));
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    WlTime from = wl_main_hop(found)->from;
    WlShare share = wl_main_runner(trial->trace, found->main.cpu, (WlRange){from - WL_SECOND, from},
                                   WL_POLICY_REAL_TIME);
    return share.amount > share.whole / 2 ? share.task : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words, _("Real-time throttling kept %s off %s for %s."),
           wl_phrase_task(words, found->main.owner), wl_phrase_cpus(words, &found->main),
           wl_phrase_reason_time(words, found));
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("%s had used most of the real-time budget."),
               wl_phrase_ranked(words, found->culprit, found->culprit_priority));
    return _("real-time throttling");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    WlRealTimeBudget budget = wl_real_time_budget(words->trace);
    if (budget.is_known)
        wl_say(words, _("Real-time tasks may use %s in %s."),
               wl_format_duration_exact(budget.runtime).text,
               wl_format_duration_exact(budget.period).text);
    if (found->culprit == WL_NO_TASK)
        wl_say(words, _("Set kernel.sched_rt_runtime_us to -1."));
    else
        wl_say(words,
               _("Have %s sleep more or run as an ordinary task, or set "
                 "kernel.sched_rt_runtime_us to -1."),
               wl_phrase_task(words, found->culprit));
}

const WlJudge wl_rt_throttling_judge = {
    .reason = "rt-throttling",
    .label = N_("Real-time throttling"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s has spent the real-time budget"),
    .advise = advise,
};
