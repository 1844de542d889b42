/* Other ordinary tasks had their turns. */
#include "explain/rivals.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_occupant_has_right(segment);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_rivals(words, found,
                          _("%u other tasks took turns for %s; %s ran longest, for %s."),
                          _("%s had its turn on CPU %d for %s: ordinary tasks share a CPU."));
}

const WlJudge wl_fair_share_judge = {
    .reason = "fair-share",
    .label = N_("Fair share"),
    .cause = WL_CAUSE_FAIR_SHARE,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .headline_continues = TRUE,
};
