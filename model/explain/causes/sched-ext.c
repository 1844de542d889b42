/* A scheduler written in BPF left the task waiting, with its CPU idle. */
#include "explain/interrupted.h"
#include "explain/passed-over.h"
#include "explain/sleeping.h"

static const char *scheduler_of(const WlTrace *trace)
{
    return wl_settings_get(trace->settings, WL_ABOUT_MACHINE, "", "sched_ext");
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    piece->inferred = TRUE;
    return scheduler_of(trial->trace) &&
           wl_policy_of(segment->owner, segment->priority) == WL_POLICY_FAIR &&
           wl_occupant_is_lower(segment) &&
           (segment->to - segment->from >= 10 * WL_SUSPICIOUS ||
            wl_is_passed_over(trial->trace, segment));
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words, _("The sched_ext scheduler %s left %s idle for %s instead of running %s."),
           wl_shown_name(words->namer, WL_NAME_TEXT, scheduler_of(words->trace)),
           wl_phrase_cpus(words, &found->main), wl_phrase_reason_time(words, found),
           wl_phrase_task(words, found->main.owner));
    return _("held back by sched_ext");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(
        words,
        _("Stop that scheduler, or give %s a real-time priority, which takes it out of its hands."),
        wl_phrase_task(words, found->main.owner));
}

const WlJudge wl_sched_ext_judge = {
    .reason = "sched-ext",
    .label = N_("Held back by sched_ext"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
