/* A task of higher priority had the CPU. */
#include "explain/rivals.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_occupant_has_right(segment) && wl_priority_is_real_time(segment->occupant_priority) &&
           segment->occupant_priority < segment->priority;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_rivals(words, found,
                          _("%u tasks of higher priority ran for %s; %s ran longest, for %s."),
                          _("%s has a higher priority and held CPU %d for %s."));
}

const WlJudge wl_higher_priority_judge = {
    .reason = "higher-priority",
    .label = N_("Higher priority"),
    .cause = WL_CAUSE_HIGHER_PRIORITY,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .headline_continues = TRUE,
};
