/* The hrtimers that tasks sleep on, and those by which the scheduler ends throttling. */
#pragma once

#include "kernel/scan.h"

/* The handler of a timer among the trace's interrupts, such as "hrtimer_wakeup"; else "". */
const char *wl_timer_function(const WlTrace *trace, guint32 interrupt);
/* Whether the interrupt is a timer's handler, or the softirq that runs them. */
gboolean wl_interrupt_is_timer(const WlTrace *trace, guint32 interrupt);
/* Whether it is the handler of nanosleep() and of timeouts. */
gboolean wl_timer_is_timeout(const WlTrace *trace, guint32 interrupt);
/* When this handler last began in the range, on any CPU; or WL_NO_TIME. */
WlTime wl_timer_last_fired(const WlTrace *trace, const char *function, WlRange range);

/* Whether the task may have set a timer just before it fell asleep at `step`. */
gboolean wl_sleep_may_be_timed(const WlTrace *trace, const WlTask *task, guint32 step);

typedef struct {
    WlTime set, due; /* On the trace's clock. */
    WlTime slack;    /* By how much the kernel may let it be late. */
} WlTimeout;

/* The timeout that ended the sleep before `wake`. */
gboolean wl_timeout_of_wake(const WlTrace *trace, WlDecoder *decoder, const WlTask *task,
                            const WlWake *wake, WlTimeout *timeout);
/*
 * Appends the WlTimeouts that the task set between the steps, and that ran out before it could fall
 * asleep. `wake` is by a timeout, and tells the timers' clock. `decoder` is made when first needed.
 */
void wl_missed_timeouts(const WlTrace *trace, WlDecoder **decoder, const WlTask *task,
                        guint32 first_step, guint32 end_step, const WlWake *wake, GArray *timeouts);
