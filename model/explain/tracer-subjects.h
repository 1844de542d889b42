/* The samples of the kernel's latency tracers, as things that were late. */
#pragma once

#include "explain/ledger.h"
#include "incidents/suspects.h"

/* Adds the worst `limit` samples of each tracer that took too long. `wanted` has a flag a task. */
void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted, guint limit);
/* The sample that is exactly this stretch of the task's time. */
gboolean wl_tracer_subject_at(const WlTrace *trace, guint32 task, WlTime from, WlTime to,
                              WlSubject *subject);

/* Like wl_charge_task(), with what the tracer knows. The subject may begin before the trace. */
void wl_charge_tracer_subject(WlLedger *ledger, const WlSubject *subject);
/* Whether the tracer says when the time was lost, and the trace who ran then. */
gboolean wl_tracer_subject_is_placed(const WlTrace *trace, const WlSubject *subject);
char *wl_tracer_subject_what(const WlSubject *subject);
char *wl_tracer_subject_sentence(const WlTrace *trace, const WlSubject *subject);
