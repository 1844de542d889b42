#include "explain/silenced.h"

#include "explain/interrupted.h"
#include "explain/passed-over.h"
#include "kernel/preemption.h"
#include "kernel/silence.h"

WlRange wl_telling_silence(const WlTrial *trial, const WlSegment *segment)
{
    const WlTrace *trace = trial->trace;
    WlTime length = segment->to - segment->from;
    if (length < WL_SUSPICIOUS || wl_is_negligible(trial, length) || segment->cpu < 0 ||
        segment->noise || trace->filtered || trace->interrupts_filtered ||
        !(trace->contents & WL_HAS_HARD_INTERRUPTS))
        return (WlRange){0};
    WlRange silence = wl_longest_silence(trace, segment->cpu, (WlRange){segment->from, segment->to},
                                         MAX(length / 4, WL_SUSPICIOUS));
    return wl_trace_is_blind(trace, silence.from, silence.to) ? (WlRange){0} : silence;
}

gboolean wl_segment_shows_absence(const WlTrial *trial, const WlSegment *segment, WlRange silence)
{
    const WlTrace *trace = trial->trace;
    /* An ordinary task may be held back by a quota, and its timer by slack. */
    if (segment->phase != WL_PHASE_RUNNING && segment->priority < WL_FIRST_FAIR_PRIORITY &&
        (segment->phase != WL_PHASE_QUEUED ||
         (wl_occupant_is_lower(segment) && !wl_is_passed_over(trace, segment))))
        return TRUE;
    return wl_silence_is_late(trace, segment->cpu,
                              wl_silence_at(trace, segment->cpu, silence.from));
}

gboolean wl_claim_silence(WlPart *piece, WlRange silence)
{
    if (piece->start >= silence.to)
        return FALSE;
    piece->end = piece->start < silence.from ? silence.from : silence.to;
    wl_piece_set_kind(piece, WL_PART_UNKNOWN);
    piece->inferred = TRUE;
    return piece->start >= silence.from;
}
