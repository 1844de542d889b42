/* Each CPU's frequency and idle state. */
#pragma once

#include "kernel/pass.h"

guint64 wl_frequency_events(const WlTrace *trace);
guint64 wl_idle_events(const WlTrace *trace);

/* In MHz. All CPUs' are made at the first call. */
const WlSeries *wl_cpu_frequency(const WlTrace *trace, guint32 cpu);
/* Spans of a WlSpanClass, whose payload is the state's number in cpuidle. Likewise. */
const WlSteps *wl_cpu_idle_states(const WlTrace *trace, guint32 cpu);
/* The same for one time, without a pass over the trace; -1 if the CPU was in none. */
int wl_idle_state_at(const WlTrace *trace, int cpu, WlTime time);

/* What a CPU could do at some time. */
typedef struct {
    double share;        /* Of the fastest CPU's top speed; 1 if nothing is known. */
    gint64 mhz, top_mhz; /* 0 if not known. */
    gboolean is_little;  /* Another CPU is built to be faster. */
} WlSpeed;

/* Brings `until`, which may be NULL, forward to the next change. */
WlSpeed wl_cpu_speed(const WlTrace *trace, guint32 cpu, WlTime time, WlTime *until);
