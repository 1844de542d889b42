/* The CPU was in a softirq. */
#include "explain/interrupted.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_SOFT);
}

const WlJudge wl_softirq_judge = {
    .reason = "softirq",
    .label = N_("Softirq"),
    .cause = WL_CAUSE_INTERRUPT,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .claim = claim,
    .tell = wl_tell_interrupt,
    .doubt = wl_doubt_interrupt,
};
