/* What the judges of reclaim and compaction share: a task may run through those, or sleep. */
#pragma once

#include "explain/sleeping.h"
#include "kernel/detours.h"

gboolean wl_claim_detour(WlTrial *trial, const WlSegment *segment, WlPart *piece, WlDetour detour,
                         WlSleepKind sleep);
