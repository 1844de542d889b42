/* The samples of the kernel's latency tracers, as things that were late. */
#pragma once

#include "explain/subject.h"
#include "kernel/tracers.h"

/* The other measures are parts or sums of these. */
#define WL_N_LATE_MEASURES 5
extern const WlMeasure wl_late_measures[WL_N_LATE_MEASURES];

WlSubject wl_subject_of_sample(const WlPoint *sample, WlMeasure measure);
/* The task's sample that lasts exactly from `from` to `to`, if there is one. */
gboolean wl_tracer_subject_at(const WlTrace *trace, guint32 task, WlTime from, WlTime to,
                              WlSubject *subject);
/* Whether the scheduler's events account for the sample. */
gboolean wl_tracer_subject_is_placed(const WlTrace *trace, const WlSubject *subject);
/* When timerlat's interrupt came; for other samples, or if that is not known, their start. */
WlTime wl_tracer_subject_interrupt(const WlTrace *trace, const WlSubject *subject);
