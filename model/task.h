/* One lifetime of a thread id. */
#pragma once

#include "tracks/nest.h"

#define WL_NO_TASK G_MAXUINT32

/* The classes of a task's `states`. The payload is the CPU where it runs or was preempted. */
typedef enum {
    WL_STATE_DEAD,
    WL_STATE_RUNNING,
    WL_STATE_WOKEN,     /* Waiting after a wake-up. */
    WL_STATE_PREEMPTED, /* Waiting after a switch-out that left it runnable. */
    WL_STATE_SLEEPING,
    WL_STATE_BLOCKED,
    WL_STATE_STOPPED,
    WL_STATE_UNKNOWN,
} WlState;

static inline gboolean wl_state_is_waiting(WlState state)
{
    return state == WL_STATE_WOKEN || state == WL_STATE_PREEMPTED;
}

static inline gboolean wl_state_is_asleep(WlState state)
{
    return state == WL_STATE_SLEEPING || state == WL_STATE_BLOCKED || state == WL_STATE_STOPPED;
}

const char *wl_state_label(WlState state);

typedef enum {
    WL_WAKER_UNKNOWN,
    WL_WAKER_TASK,      /* `waker` is a task's id. */
    WL_WAKER_INTERRUPT, /* `waker` is an interrupt's id: hard, soft or a timer's handler. */
} WlWakerKind;

/* How a WL_STATE_WOKEN step came about. */
typedef struct {
    WlTime queued; /* sched_wakeup, or WL_NO_TIME. */
    WlTime due;    /* Of the timer that woke the task, or WL_NO_TIME. */
    guint32 step;
    guint32 waker;
    guint16 waker_cpu;
    guint16 target_cpu; /* As the wake-up's first event names it; else `waker_cpu`. */
    guint8 waker_kind;
    guint8 start_unseen : 1; /* The trace has sched_waking, but not this one's. */
    guint8 due_doubtful : 1; /* The timer may have been set again unseen. */
    guint8 raced : 1;        /* The waking came before the switch-out where the step starts. */
    guint8 remote : 1;       /* The target CPU finished the wake-up, not the waker's. */
} WlWake;

typedef struct {
    guint32 id;
    int pid;
    const char *name;     /* The last one it had. */
    int priority;         /* The one it had longest. */
    guint32 parent;       /* WL_NO_TASK unless the trace shows the fork. */
    guint32 namesake;     /* The previous task with this pid, or WL_NO_TASK. */
    guint32 generation;   /* How many earlier tasks had it. */
    guint32 far_namesake; /* That of this generation with its lowest bit cleared. */
    WlTime born, died;    /* WL_NO_TIME and WL_TIME_MAX when outside the trace. */
    WlTime superseded;    /* When the next task with this pid was born, or WL_TIME_MAX. */
    gboolean is_idle;     /* An idle task's id is its CPU, and it has no states. */
    gboolean partial; /* A filter, or a CPU that was not recorded, may hide some of its switches. */
    gboolean is_pinned; /* It ran often, and no event puts it on a second CPU. */
    gboolean is_packed;

    WlSteps states;
    WlSteps names;      /* WlName */
    WlSteps priorities; /* As gint32, boosts included, from when an event first showed each. */
    WlSteps cpus;       /* Where it runs or is queued. */
    WlWake *wakes;      /* In the order of their steps. */
    guint32 n_wakes;
    guint32 wakes_capacity; /* 0 while they lie in an arena. */
    guint32 switches;       /* Times switched in. */
    WlNest markers;         /* B| and E| */
    WlNest async_markers;   /* S| and F|, under the task that began them. */

    WlTime run_time;
} WlTask;

WlTask *wl_task_new(guint32 id, int pid);
void wl_task_free(WlTask *task);
/* Room for one more. */
WlWake *wl_task_add_wake(WlTask *task);
/* Moves a dead task's tracks into `arena`, so that later tasks grow in the memory that it leaves.
 */
void wl_task_pack(WlTask *task, WlArena *arena);

/* Before the first event that shows a priority, that first one. */
int wl_task_priority_at(const WlTask *task, WlTime time);
/* NULL unless `step` is a wait after a wake-up. */
const WlWake *wl_task_wake_of(const WlTask *task, guint32 step);
/* "audio-engine (222)" */
char *wl_task_title(const WlTask *task);
