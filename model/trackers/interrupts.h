/* Hard interrupts, softirqs and timer handlers as nested spans, and which of them woke a task. */
#pragma once

#include "trackers/timers.h"

typedef struct WlInterrupts WlInterrupts;

WlInterrupts *wl_interrupts_new(WlTrace *trace, WlTimers *timers);
void wl_interrupts_free(WlInterrupts *self);

/* Takes the entries and exits of all three kinds, switches, and the edges of gaps. */
void wl_interrupts_feed(WlInterrupts *self, const WlTrackedEvent *event);
/* If the event lies in an interrupt, makes that the waker of `wake` and returns TRUE. */
gboolean wl_interrupts_claim_wake(WlInterrupts *self, const WlTrackedEvent *event, WlWake *wake);
/* For an unclaimed wake-up without flags: whether no unseen interrupt can have made it. */
gboolean wl_interrupts_rule_out_wake(const WlInterrupts *self, const WlTrackedEvent *event);
void wl_interrupts_finish(WlInterrupts *self);
