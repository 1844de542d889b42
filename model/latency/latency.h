/* The four kinds of scheduling latency. docs/latency.md defines them. */
#pragma once

#include "latency/distribution.h"
#include "trace.h"

typedef enum {
    WL_LATENCY_WAKEUP,
    WL_LATENCY_RUNQUEUE,
    WL_LATENCY_PREEMPT,
    WL_LATENCY_TIMER,
    WL_N_LATENCY_KINDS,
} WlLatencyKind;

/* "wakeup", as on the command line and in JSON. */
const char *wl_latency_kind_name(WlLatencyKind kind);
/* "Wake-up latency", translated. */
const char *wl_latency_kind_label(WlLatencyKind kind);
gboolean wl_latency_kind_parse(const char *name, WlLatencyKind *kind);
/* What to record next time, if the trace lacks the events for this kind; else NULL. */
const char *wl_latency_advice(const WlTrace *trace, WlLatencyKind kind);

typedef struct {
    WlTime start, end;
    guint32 task;
    guint32 step; /* The waiting one in the task's states. */
    int cpu;      /* Where it then ran. */
    gboolean uncertain;
} WlWait;

/* The wait of this kind that ends where the task's state `step` does, if there is one. */
gboolean wl_wait_at_step(const WlTrace *trace, const WlTask *task, guint32 step, WlLatencyKind kind,
                         WlWait *wait);
/* Likewise, for one of the task's wakes, with no search. */
gboolean wl_wait_of_wake(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                         WlLatencyKind kind, WlWait *wait);

/* The kind that starts where the wake's step does. */
static inline WlLatencyKind wl_kind_of_wake(const WlWake *wake)
{
    return wake->start_unseen ? WL_LATENCY_RUNQUEUE : WL_LATENCY_WAKEUP;
}

/* A point for each wait: at its start, with its length as the value and its CPU as the tag. */
typedef struct {
    WlSeries certain, uncertain;
} WlLatencies;

/* Of one task, or of all for WL_NO_TASK. Made at the first call, and owned by the trace. */
const WlLatencies *wl_latencies(const WlTrace *trace, WlLatencyKind kind, guint32 task);

typedef struct {
    guint32 task;
    guint64 uncertain;
    WlDistribution waits;
} WlLatencyRow;

/* A WlLatencyRow for each task with a wait that starts in `range`, worst first. */
GArray *wl_latency_table(const WlTrace *trace, WlLatencyKind kind, WlRange range);
