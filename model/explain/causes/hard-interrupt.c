/* The CPU was in a hard interrupt. */
#include "explain/interrupted.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    /* A timer's handler counts only where the interrupt around it was not recorded. */
    WlPart soft = *piece;
    if (wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_HARD))
        return TRUE;
    gboolean is_soft = wl_claim_interrupt(trial, segment, &soft, WL_INTERRUPT_SOFT);
    piece->end = MIN(piece->end, soft.end);
    return !is_soft && wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_TIMER);
}

const WlJudge wl_hard_interrupt_judge = {
    .reason = "hard-interrupt",
    .label = N_("Interrupt"),
    .cause = WL_CAUSE_INTERRUPT,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .claim = claim,
    .tell = wl_tell_interrupt,
    .doubt = wl_doubt_interrupt,
};
