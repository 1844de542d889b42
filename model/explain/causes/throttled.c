/* The scheduler passed the task over, and nothing shows by which rule. */
#include "explain/passed-over.h"
#include "explain/sleeping.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    return wl_is_passed_over(trial->trace, segment);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words, _("The scheduler passed %s over on %s for %s."),
           wl_phrase_task(words, found->main.owner), wl_phrase_cpus(words, &found->main),
           wl_phrase_reason_time(words, found));
    if (wl_main_segment(found)->priority >= WL_FIRST_FAIR_PRIORITY)
        wl_say(words, _("A cgroup’s CPU quota or a sched_ext scheduler may do that."));
    else
        wl_say(words,
               _("Real-time throttling or the fair server may do that; so may proxy execution, "
                 "where a lock’s owner runs for its waiter."));
    return _("passed over");
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    wl_say_what_to_record(words, _("To tell these apart, record with %s."),
                          "timer:hrtimer_expire_entry", NULL);
}

const WlJudge wl_throttled_judge = {
    .reason = "unexplained",
    .label = N_("Passed over"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .doubt = doubt,
};
