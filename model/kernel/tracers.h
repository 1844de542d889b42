/* What the kernel's latency tracers measured. */
#pragma once

#include "kernel/worst-case.h"

typedef enum {
    WL_MEASURE_TIMERLAT_THREAD,
    WL_MEASURE_TIMERLAT_IRQ,
    WL_MEASURE_TIMERLAT_USER,
    WL_MEASURE_OSNOISE,        /* All the noise of one period. */
    WL_MEASURE_OSNOISE_SINGLE, /* Its longest piece. */
    WL_MEASURE_OSNOISE_GAP,    /* Each piece, where osnoise's own events say when it was. */
    WL_MEASURE_HWLAT,
    WL_MEASURE_WAKEUP,     /* Each wake-up that a wakeup tracer followed. */
    WL_MEASURE_WORST_CASE, /* From the header of a wakeup, irqsoff or preemptoff report. */
    WL_MEASURE_BREAK,      /* From cyclictest's message; it has no series. */
    WL_N_MEASURES,
} WlMeasure;

/* "timerlat thread": stable, and made of the kernel's own words. */
const char *wl_measure_name(WlMeasure measure);
/* Cheap: whether the trace has this measure's kind of event. */
gboolean wl_may_have_measure(const WlTrace *trace, WlMeasure measure);
guint64 wl_tracer_events(const WlTrace *trace);

/*
 * A point starts its value before the event that reports it, and has that event's CPU as its tag.
 * osnoise and hwlat do not say when in their period the time was lost. Made at the first call.
 */
const WlSeries *wl_measure_samples(const WlTrace *trace, WlMeasure measure);
