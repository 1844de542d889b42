/* Stretches in which a CPU recorded nothing. */
#pragma once

#include "trace.h"

/* From the CPU's last event at or before `time` to its next; open where there is none. */
WlRange wl_silence_at(const WlTrace *trace, int cpu, WlTime time);
/* Clipped to the range; empty unless it lasts `least`, which should be a good share of that. */
WlRange wl_longest_silence(const WlTrace *trace, int cpu, WlRange range, WlTime least);
/* Whether each was silent for most of the range. Not if some were left out of the recording. */
gboolean wl_all_cpus_were_silent(const WlTrace *trace, WlRange range);
