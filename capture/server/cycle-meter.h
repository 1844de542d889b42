/* One thread's cycles while recording. latency/rests.c judges each sleep with the whole trace in
 * hand; here a sleep is a rest unless the thread's last 16 say otherwise. docs/recording.md has
 * the rules. */
#pragma once

#include "server/timer-meter.h"

/* Starts zeroed. A time of 0 is none. */
typedef struct {
    WlTime start; /* of the open cycle */
    WlTime slept; /* when its present interruptible sleep began */
    gboolean is_resting;
    guint16 timed_sleeps, paced_sleeps; /* a bit for each of the last */
    WlLiveTimer own_timer;              /* the last that it set and that woke it */
    WlTime timer_set;                   /* when it set the next such */
    WlTime last_interrupt, interval;
    WlRange last;
} WlCycleMeter;

/* Each returns the cycle that has ended, or an empty range. */
WlRange wl_cycle_meter_sleep(WlCycleMeter *self, WlTime time);
/* At its switch-in. `due` is that of the timer that woke it, or else WL_NO_TIME. */
WlRange wl_cycle_meter_run(WlCycleMeter *self, WlTime woken, WlTime due, gboolean by_interrupt);
/* These two are for the timers that the thread sets itself. */
WlRange wl_cycle_meter_set_timer(WlCycleMeter *self, const WlLiveTimer *timer);
WlRange wl_cycle_meter_expire(WlCycleMeter *self, const WlLiveTimer *timer);
