/* Times and tasks as the window and figures show them. */
#pragma once

#include "base/namer.h"
#include "explain/explain.h"

/* A duration, or nothing where the trace's clock gives none. */
WlLabel wl_duration_label(const WlTrace *trace, WlTime duration, int digits);
/* A time with its unit. */
WlLabel wl_time_label(const WlTrace *trace, WlTime time);
/* "+1.5 ms" */
WlLabel wl_offset_label(WlTime offset);
/* `namer` may be NULL. The second gives "audio-engine (222)". */
const char *wl_shown_task(WlNamer *namer, const WlTask *task);
char *wl_shown_task_title(WlNamer *namer, const WlTask *task);
/* Takes `words` that give the reason, and adds that it is inferred if it is. */
char *wl_mark_if_inferred(const WlExplanation *explanation, char *words);
/* "222 · RT 50" */
char *wl_task_detail(const WlTask *task);
