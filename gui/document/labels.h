/* Times and tasks as the window and figures show them. */
#pragma once

#include "trace.h"

/* A duration, or nothing where the trace's clock gives none. */
WlLabel wl_duration_label(const WlTrace *trace, WlTime duration, int digits);
/* A time with its unit. */
WlLabel wl_time_label(const WlTrace *trace, WlTime time);
/* "+1.5 ms" */
WlLabel wl_offset_label(WlTime offset);
/* "222 · RT 50" */
char *wl_task_detail(const WlTask *task);
