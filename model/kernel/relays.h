/* Kernel threads that stand between a task and a device or a timer, and may be kept from running.
 */
#pragma once

#include "trace.h"

/* The trace's IRQ and softirq threads. Owned by the trace. */
typedef struct WlRelays WlRelays;
const WlRelays *wl_relays(const WlTrace *trace);

/* Such a thread, if the wake-up was its work; and since when it had waited to run, with that due.
 */
const WlTask *wl_relay_of_wake(const WlTrace *trace, const WlRelays *relays, const WlTask *task,
                               const WlWake *wake, WlTime *since);
/*
 * A worker that the task woke just before it blocked at `step`, and that had to wait for a CPU for
 * most of that time. It was to pass the task's request on, so the device had none until `ran`.
 */
const WlTask *wl_starved_worker(const WlTrace *trace, const WlTask *task, guint32 step,
                                WlTime *ran);
