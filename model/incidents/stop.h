/* A tool that stops a trace does so because of one delay, which is what its user came for. */
#pragma once

#include "incidents/suspects.h"

/* `suspects` are the trace's WlSuspects, worst first. */
gboolean wl_find_stop(const WlTrace *trace, const WlArray *suspects, WlSuspect *stop);
