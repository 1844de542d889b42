/* A deadline task had used up its runtime, and had to wait for its next period. */
#include "explain/passed-over.h"
#include "explain/sleeping.h"
#include "kernel/cgroups.h"

static void find_refill(WlTrial *trial, const WlHop *wait, gpointer memo)
{
    *(WlRefill *)memo = wl_find_refill(trial->trace, wait, "dl_task_timer");
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (segment->priority >= 0 || segment->noise)
        return FALSE;
    const WlRefill *refill =
        wl_trial_recall(trial, find_refill, sizeof *refill, wl_path_hop(trial->path, segment->hop));
    if (refill->fired != WL_NO_TIME)
        return wl_claim_until_refill(trial, segment, piece, refill);
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    return wl_is_passed_over(trial->trace, segment);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words, _("%s was throttled for %s: it had used up or yielded its runtime."),
           wl_phrase_task(words, found->main.owner), wl_phrase_reason_time(words, found));
    return _("out of deadline runtime");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlTask *task = wl_main_hop(found)->task;
    WlTime runtime = wl_settings_number(wl_task_setting(words->trace, task, "runtime_ns"), 0);
    WlTime period = wl_settings_number(wl_task_setting(words->trace, task, "period_ns"), 0);
    WlDigest digest;
    wl_steps_digest(&task->states, found->subject.start, found->subject.end, NULL, &digest);
    const char *name = wl_phrase_task(words, task->id);
    if (runtime > 0 && digest.time[WL_STATE_RUNNING] > runtime)
        wl_say(words, _("%s may run %s in %s, and needed %s; raise its sched_runtime."), name,
               wl_phrase_time(words, runtime), wl_phrase_time(words, period),
               wl_phrase_time(words, digest.time[WL_STATE_RUNNING]));
    else
        wl_say(words, _("Raise the sched_runtime of %s."), name);
}

const WlJudge wl_deadline_budget_judge = {
    .reason = "deadline-budget",
    .label = N_("Deadline runtime used up"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
