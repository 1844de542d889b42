/* One CPU's hard interrupts, softirqs and timer handlers as nested spans, and which of them woke a
 * task. */
#pragma once

#include "trackers/facts.h"
#include "trackers/interrupt-ids.h"

typedef struct WlInterrupts WlInterrupts;

WlInterrupts *wl_interrupts_new(WlTrace *trace, guint cpu, WlInterruptIds *ids);
/* Hands its tracks to the trace. */
void wl_interrupts_free(WlInterrupts *self);

/* Takes every event of the CPU, and sets its `origin`. Returns whether other trackers need it. */
gboolean wl_interrupts_feed(WlInterrupts *self, WlTrackedEvent *event);
