/*
 * Which CPUs each task uses. Traces do not record affinity, so it is inferred: a task is taken to
 * keep to the CPUs on which some event puts it.
 */
#pragma once

#include "trace.h"

typedef struct WlPlacement WlPlacement;

WlPlacement *wl_placement_new(WlTrace *trace);
void wl_placement_free(WlPlacement *self);
/* After tasks were added to the trace. */
void wl_placement_admit(WlPlacement *self);
/* An event puts the task on a CPU that its `cpus` track does not show. Tasks may differ in thread.
 */
void wl_placement_note(WlPlacement *self, const WlTask *task, guint cpu);
/* Sets `is_pinned`, and `partial` for the tasks that use a CPU which was not recorded. */
void wl_placement_finish(WlPlacement *self);
