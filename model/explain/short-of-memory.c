#include "explain/short-of-memory.h"

gboolean wl_claim_detour(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlDetour detour,
                         WlSleepKind sleep)
{
    if (segment->depth > 0 || segment->phase != WL_PHASE_RUNNING)
        return wl_claim_sleep(trial, segment, piece, sleep);
    piece->cause = WL_CAUSE_OWN_WORK;
    return wl_is_on_detour(trial->trace, segment->owner, detour, piece->start, &piece->end);
}
