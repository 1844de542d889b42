/*
 * A subject's time in order, following wakers: while a task sleeps until another wakes it, the path
 * runs through that other task. It records who was where, and knows no causes.
 */
#pragma once

#include "explain/subject.h"
#include "kernel/noise.h"

#define WL_MAX_DEPTH 8
#define WL_NO_HOP G_MAXUINT32
#define WL_NO_INTERRUPT G_MAXUINT32

/* One state of one task on the path. */
typedef struct {
    const WlTask *task;
    guint32 step;    /* In its states; WL_NO_STEP before the first. */
    guint32 parent;  /* The sleep that waits for it, or WL_NO_HOP for the subject's own. */
    WlTime from, to; /* The share of that state that lies on the path. */
} WlHop;

typedef enum {
    WL_PHASE_RUNNING = 1 << 0,
    WL_PHASE_RESTING = 1 << 1, /* Asleep between jobs. */
    WL_PHASE_ASLEEP = 1 << 2,  /* In any other way, with no task to follow. */
    WL_PHASE_OVERDUE = 1 << 3, /* Asleep, though its timer is due. */
    WL_PHASE_WAKING = 1 << 4,  /* From sched_waking to sched_wakeup, so not yet in a run queue. */
    WL_PHASE_QUEUED = 1 << 5,
    WL_PHASE_UNKNOWN = 1 << 6,
} WlPhase;

#define WL_PHASES_LATE (WL_PHASE_OVERDUE | WL_PHASE_WAKING | WL_PHASE_QUEUED)
#define WL_PHASES_ALL (2 * WL_PHASE_UNKNOWN - 1)

/* A stretch in which none of this changes. Interrupts come and go within it. */
typedef struct {
    WlTime from, to;
    const WlTask *owner;    /* The subject's task, or one that it waits for. */
    const WlTask *occupant; /* What `cpu` ran, perhaps its idle task; NULL if that is not known. */
    guint32 hop;
    guint32 cpu_step; /* In the `tasks` of `cpu`. */
    int cpu;          /* Where it runs, is queued, or has its timer; else -1. */
    int priority, occupant_priority;
    guint8 depth; /* 0 for the subject's task. */
    guint8 phase;
    guint8 moves_unseen; /* It leaves this run queue at a time that was not recorded. */
    WlTime queued;       /* Since when it surely was in this run queue; else WL_TIME_MAX. */
    /* Where a latency tracer's own events tell who had the CPU: a WlNoiseLevel, */
    guint8 noise;
    guint8 was_first; /* whether that thread should have given way, */
    WlName interrupt; /* or the interrupt's name. */
} WlSegment;

typedef struct {
    GArray *hops;     /* WlHop */
    GArray *segments; /* WlSegment, with no gaps between them. */
    WlTime end;       /* Before the subject's, if that has too many steps to follow. */
} WlPath;

void wl_path_init(WlPath *path, const WlTrace *trace, const WlSubject *subject);
void wl_path_clear(WlPath *path);
/* Takes the path on to `to`, with no occupant. The result is valid until the next call. */
WlSegment *wl_path_add_segment(WlPath *path, guint32 hop, WlPhase phase, int cpu, WlTime to);

static inline const WlHop *wl_path_hop(const WlPath *path, guint32 hop)
{
    return &g_array_index(path->hops, WlHop, hop);
}

/* The hop at `depth` on the way to the segment, which is at least that deep. */
const WlHop *wl_path_hop_above(const WlPath *path, const WlSegment *segment, guint depth);

static inline WlState wl_hop_state(const WlHop *hop)
{
    return hop->step == WL_NO_STEP ? WL_STATE_UNKNOWN
                                   : wl_span_class(hop->task->states.values[hop->step]);
}

/* The task that the sleep at `step` waited for, or NULL. */
const WlTask *wl_awaited_task(const WlTrace *trace, const WlTask *task, guint32 step);
