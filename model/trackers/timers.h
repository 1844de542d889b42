/* When each hrtimer was due, on the trace's clock. */
#pragma once

#include "trackers/fact-log.h"

typedef struct WlTimers WlTimers;

typedef struct {
    WlTime time; /* WL_NO_TIME when the trace does not show it. */
    gboolean doubtful;
} WlDue;

WlTimers *wl_timers_new(WlTrace *trace, WlFactLog *const *logs, guint n_logs);
void wl_timers_free(WlTimers *timers);
void wl_timers_start(WlTimers *timers, const WlTrackedEvent *event);
WlDue wl_timers_expire(WlTimers *timers, const WlTrackedEvent *event);
/*
 * For a waking by the timer that expired last on its CPU, where the trace hides which one that was:
 * a timeout wakes only the task that set it.
 */
WlDue wl_timers_take_timeout(WlTimers *timers, const WlTrackedEvent *waking);
