/* A real-time task of equal priority had the CPU. */
#include "explain/rivals.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_occupant_has_right(segment) && wl_priority_is_real_time(segment->occupant_priority);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_rivals(words, found,
                          _("%u tasks of the same priority ran for %s; %s ran longest, for %s."),
                          _("%s held CPU %d for %s, and an equal priority does not preempt it."));
}

const WlJudge wl_same_priority_judge = {
    .reason = "same-priority",
    .label = N_("Same priority"),
    .cause = WL_CAUSE_SAME_PRIORITY,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .advise = wl_advise_outranking,
    .headline_continues = TRUE,
};
