/* The kinds of latency: four of waiting to run, and whole cycles. docs/latency.md defines them. */
#pragma once

#include "latency/cycles.h"
#include "latency/distribution.h"
#include "selection.h"

typedef enum {
    WL_LATENCY_WAKEUP,
    WL_LATENCY_RUNQUEUE,
    WL_LATENCY_PREEMPT,
    WL_LATENCY_TIMER,
    WL_LATENCY_CYCLE,
    WL_N_LATENCY_KINDS,
} WlLatencyKind;

/* "wakeup", as on the command line and in JSON. */
const char *wl_latency_kind_name(WlLatencyKind kind);
/* "Wake-up latency", translated. */
const char *wl_latency_kind_label(WlLatencyKind kind);
gboolean wl_latency_kind_parse(const char *name, WlLatencyKind *kind);
/* What to record next time, if the trace lacks the events for this kind; else NULL. */
const char *wl_latency_advice(const WlTrace *trace, WlLatencyKind kind);

/* Of WL_LATENCY_CYCLE, a WlCycle in this form: it ends at the next rest. */
typedef struct {
    WlTime start;
    WlTime end; /* The switch-in; or, if that is missing, the latest time at which it can lie. */
    WlTime certain_end; /* Until when it certainly lasted: `end`, unless it is uncertain. */
    guint32 task;
    guint32 step;       /* The waiting one in the task's states. */
    int cpu;            /* Where it then ran, or else where it was queued. */
    gboolean uncertain; /* The task may have run unseen. */
    gboolean open;      /* The trace ends first, at `end`. */
} WlWait;

/* Whether its length is known, so that it belongs in statistics. */
static inline gboolean wl_wait_is_measured(const WlWait *wait)
{
    return !wait->uncertain && !wait->open;
}

WlWait wl_wait_of_cycle(const WlTask *task, const WlCycle *cycle);
/* The wait of this kind that ends where the task's state `step` does, if there is one. */
gboolean wl_wait_at_step(const WlTrace *trace, const WlTask *task, guint32 step, WlLatencyKind kind,
                         WlWait *wait);
/* Likewise, for one of the task's wakes, with no search. */
gboolean wl_wait_of_wake(const WlTrace *trace, const WlTask *task, const WlWake *wake,
                         WlLatencyKind kind, WlWait *wait);

/*
 * Goes through all of a task's waits of a kind, in order. `*position` starts at 0. A wake-up whose
 * sched_waking is missing comes as an uncertain wait from its sched_wakeup.
 */
gboolean wl_next_wait(const WlTrace *trace, const WlTask *task, WlLatencyKind kind,
                      guint32 *position, WlWait *wait);

/* The kind that starts where the wake's step does. */
static inline WlLatencyKind wl_kind_of_wake(const WlWake *wake)
{
    return wake->start_unseen ? WL_LATENCY_RUNQUEUE : WL_LATENCY_WAKEUP;
}

/* A point for each wait: at its start, with its length as the value and its CPU as the tag. */
typedef struct {
    WlSeries certain; /* The measured ones. */
    WlSeries uncertain;
    WlSeries at_least; /* The certain parts of open and uncertain ones, where they have any. */
} WlLatencies;

/* Of one task, or of all for WL_NO_TASK. Made at the first call, and owned by the trace. */
const WlLatencies *wl_latencies(const WlTrace *trace, WlLatencyKind kind, guint32 task);

/* The value of one of those points, after “≥” if it is only a part of its wait. */
WlLabel wl_latency_point_label(const WlTrace *trace, WlLatencyKind kind, const WlPoint *point);

typedef struct {
    guint32 task;
    guint64 uncertain, open;
    WlDistribution waits; /* The measured ones. */
    WlPoint at_least;     /* The longest certain part of the others; its value may be 0. */
} WlLatencyRow;

/* Whether the longest wait is one of which only a part is known. */
static inline gboolean wl_latency_row_is_lower_bound(const WlLatencyRow *row)
{
    return row->at_least.value > row->waits.max;
}

static inline WlTime wl_latency_row_worst(const WlLatencyRow *row)
{
    return MAX(row->at_least.value, row->waits.max);
}

static inline WlTime wl_latency_row_worst_at(const WlLatencyRow *row)
{
    return wl_latency_row_is_lower_bound(row) ? row->at_least.time : row->waits.max_at;
}

/* wl_latency_row_worst() to this many digits, after “≥” if it is a lower bound; or “–”. */
WlLabel wl_latency_row_worst_label(const WlLatencyRow *row, int digits);
WlLabel wl_format_lower_bound(WlTime duration, int digits);

/* A WlLatencyRow for each task with a wait that starts in `range`, worst first. */
GArray *wl_latency_table(const WlTrace *trace, WlLatencyKind kind, WlRange range);
GArray *wl_latency_table_of(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                            WlRange range);
