/* The task itself was running. */
#include "explain/judge.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return segment->depth == 0;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It was itself running for %s."), wl_phrase_time(words, found->main.length));
    return _("its own work");
}

const WlJudge wl_own_work_judge = {
    .reason = "own-work",
    .label = N_("Own work"),
    .cause = WL_CAUSE_OWN_WORK,
    .phases = WL_PHASE_RUNNING | WL_PHASE_RESTING,
    .claim = claim,
    .tell = tell,
};
