/* Finding the places in a trace that one may want to go to. A direction is -1 or 1. */
#pragma once

#include "events/order.h"
#include "scene.h"

/* On `cpu`, unless that is negative. Its stream is NULL if there is none. */
WlEventRef wl_find_nearest_event(const WlTrace *trace, WlTime time, int cpu);
/* The row's CPU, or the one on which its task runs at `time`; else -1. */
int wl_cpu_of_row(const WlScene *scene, const WlRow *row, WlTime time);
/* The nearest of the row's state changes or events within `reach`, or else `time`. */
WlTime wl_snap_time(const WlScene *scene, const WlRow *row, WlTime time, WlTime reach);
/* The task's own event next to the event `at`, which lies at `time`; its stream may be NULL. */
WlEventRef wl_find_task_event(const WlTrace *trace, const WlTask *task, WlEventRef at, WlTime time,
                              int direction);
/* The step of the task's states that starts next to `time`, or WL_NO_STEP. */
guint32 wl_find_task_state(const WlTask *task, WlTime time, int direction, gboolean only_wakes);
