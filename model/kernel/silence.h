/* Stretches in which a CPU recorded nothing. */
#pragma once

#include "trace.h"

/* From the CPU's last event at or before `time` to its next; open where there is none. */
WlRange wl_silence_at(const WlTrace *trace, int cpu, WlTime time);
/* Clipped to the range. Of a range with many events, only the start is searched. */
WlRange wl_longest_silence(const WlTrace *trace, int cpu, WlRange range);
/* Whether each was silent for most of the range. Not if some were left out of the recording. */
gboolean wl_all_cpus_were_silent(const WlTrace *trace, WlRange range);
