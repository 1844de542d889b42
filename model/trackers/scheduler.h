/* Who runs on each CPU, and each task's life from fork to exit. */
#pragma once

#include "trackers/interrupts.h"
#include "trackers/roster.h"

typedef struct WlScheduler WlScheduler;

WlScheduler *wl_scheduler_new(WlRoster *roster, WlInterrupts *interrupts);
void wl_scheduler_free(WlScheduler *self);

/* Before the replay: a thread's exec shows in other events before sched_process_exec reports it. */
void wl_scheduler_expect_exec(WlScheduler *self, const WlFact *exec);
/* Before the replay: `pid` is on `cpu` when the trace begins. */
void wl_scheduler_seed(WlScheduler *self, int cpu, int pid, WlTime since);

/* Fetches into the cache what is needed for some of the WL_MOMENTS_FORESEEN after `moment`. */
#define WL_MOMENTS_FORESEEN 24
void wl_scheduler_foresee(const WlScheduler *self, const WlMoment *moment);
void wl_scheduler_feed(WlScheduler *self, const WlMoment *moment);
/* The task in whose context the moment lies, or NULL. */
WlTask *wl_scheduler_emitter(WlScheduler *self, const WlMoment *moment);
/* Returns how many switches contradicted the one before. */
guint64 wl_scheduler_finish(WlScheduler *self);
