/* The one sample in the report of a wakeup, irqsoff or preemptoff tracer. */
#pragma once

#include "base/namer.h"
#include "kernel/pass.h"

/* NULL unless the trace is such a report. The tag is the CPU. Cheap. */
const WlPoint *wl_worst_case(const WlTrace *trace);
/* Whether it is of a section with interrupts or preemption off, in which its task ran. */
gboolean wl_worst_case_is_section(const WlTrace *trace, gboolean *interrupts_off);
/* What it is a worst case of, translated: "Interrupts off". */
const char *wl_worst_case_label(const WlTrace *trace);
/* "Interrupts were off on CPU 2 for 412 µs. That began in …" For a trace that has one. */
char *wl_worst_case_sentence(const WlTrace *trace, WlNamer *namer);
