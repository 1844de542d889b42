/* When each hrtimer was due, on the trace's clock. */
#pragma once

#include "trackers/fact-log.h"

typedef struct WlTimers WlTimers;

typedef struct {
    WlTime time; /* WL_NO_TIME when the trace does not show it. */
    WlTime set;  /* A loss since then may hide that it was set again. WL_NO_TIME if it is in doubt
                    anyway. */
} WlDue;

WlTimers *wl_timers_new(WlTrace *trace, WlFactLog *const *logs, guint n_logs);
void wl_timers_free(WlTimers *timers);
/* Takes the next events in order, and sets `dues` for those whose origin is a timer. */
void wl_timers_feed(WlTimers *timers, const WlTrackedEvent *events, guint count, WlDue *dues);
