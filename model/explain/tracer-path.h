/* Of a latency tracer's sample, the task's states may tell only the last part, or nothing. */
#pragma once

#include "explain/path.h"

/* Takes the path through the part that they do not tell. */
void wl_path_add_sample(WlPath *path, const WlTrace *trace, const WlSubject *subject);
