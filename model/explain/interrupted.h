/* What the judges of hard and soft interrupts share. */
#pragma once

#include "explain/judge.h"

/* Claims the time that the segment's CPU spent at this level. */
gboolean wl_claim_interrupt(WlTrial *trial, const WlSegment *segment, WlPart *piece,
                            WlInterruptLevel level);
const char *wl_tell_interrupt(WlWords *words, const WlExplanation *found);
/* The application that wrote most of these events around the delay, if at least `least` of them. */
const WlTask *wl_blame_sender(WlTrial *trial, const WlRoles *events, int cpu, gint64 least);
void wl_doubt_interrupt(WlWords *words, const WlExplanation *found);

/* An interrupt, or a way out of idle, that takes longer than this wants a reason. */
#define WL_SUSPICIOUS (200 * WL_MICROSECOND)
