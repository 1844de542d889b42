/* Who runs on each CPU, and which task each event is about, from its fork to its exit. */
#pragma once

#include "trackers/histories.h"
#include "trackers/pid-table.h"

typedef struct WlScheduler WlScheduler;

WlScheduler *wl_scheduler_new(WlPidTable *pids, WlHistories *histories);
void wl_scheduler_free(WlScheduler *self);

/* Before the replay: a thread's exec shows in other events before sched_process_exec reports it. */
void wl_scheduler_expect_exec(WlScheduler *self, const WlFact *exec);

/* For an event of the histories' batch. */
void wl_scheduler_feed(WlScheduler *self, const WlTrackedEvent *event);
/* The task in whose context the event lies, or NULL. Its history may be behind. */
WlTask *wl_scheduler_emitter(WlScheduler *self, const WlTrackedEvent *event);
/* `last_seen` is when the kernel's events end. Returns how many switches contradicted the last. */
guint64 wl_scheduler_finish(WlScheduler *self, WlTime last_seen);
