/* What the judges share who look for a CPU that was not running at all. */
#pragma once

#include "explain/judge.h"

/*
 * The silence of the segment's CPU, if it fills much of the segment and is long enough to need a
 * reason; else a range of no length.
 */
WlRange wl_telling_silence(const WlTrial *trial, const WlSegment *segment);
/* Whether the CPU should have written something in that silence. */
gboolean wl_segment_shows_absence(const WlTrial *trial, const WlSegment *segment, WlRange silence);
/* Whether the piece starts in the silence. Ends it where that changes. */
gboolean wl_claim_silence(WlPart *piece, WlRange silence);
