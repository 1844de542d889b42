/* A thread's jobs: each from when it should have started until the thread rests again. */
#pragma once

#include "trace.h"

typedef struct {
    WlTime start;       /* Its timer's due time, else the wake-up that ended the rest. */
    WlTime end;         /* The next rest; or the latest time at which that can have begun. */
    WlTime certain_end; /* Until when it certainly lasted. */
    guint32 step;       /* Its first in the task's states. */
    gint16 cpu;         /* Where it first ran, or else was queued. */
    guint8 uncertain, open;
} WlCycle;

typedef struct {
    /* By start, and by end. One begins before the last has ended if its timer was due by then. */
    WlCycle *all;
    guint32 count;
    guint8 *rests;      /* A bit for each of the task's states. */
    WlTime usual;       /* The median length; 0 if they are too few to say. */
    WlTime period;      /* The median time between starts, if a clock sets the pace; else 0. */
    gboolean has_clock; /* A timer or an interrupt wakes it, and not another task. */
} WlCycles;

WlCycles *wl_cycles_new(const WlTrace *trace, const WlTask *task);
void wl_cycles_free(WlCycles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlCycles, wl_cycles_free)
/* Made at the first call, and owned by the trace. */
const WlCycles *wl_cycles_of(const WlTrace *trace, const WlTask *task);

/* The cycle that starts at `time`, or else the one that the thread was working on; or NULL. */
const WlCycle *wl_cycle_at(const WlCycles *self, WlTime time);

static inline gboolean wl_cycles_rest_at(const WlCycles *cycles, guint32 step)
{
    return cycles->rests[step / 8] >> step % 8 & 1;
}

/* A thread whose usual cycle is longer than its period has none to keep. */
static inline gboolean wl_cycle_misses_period(const WlCycles *cycles, WlTime length)
{
    return cycles->usual && cycles->period > cycles->usual && length > cycles->period;
}

/* How much of the time from `from` to `to` the task rested. */
WlTime wl_time_at_rest(const WlCycles *self, const WlTask *task, WlTime from, WlTime to);
