/* Opening a trace in any format. */
#pragma once

#include "trace.h"

/* `path` may be "-". An error names the file; warnings are in the trace. `job` may be NULL. */
WlTrace *wl_trace_load(const char *path, WlJob *job, GError **error);
