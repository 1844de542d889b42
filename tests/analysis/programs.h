/* Runs small programs on two CPUs by strict priority, and keeps the truth of their cycles. */
#pragma once

#include "trace.h"

typedef enum {
    OP_WORK,         /* For `time`. */
    OP_REST_TIMED,   /* Until `time`. If that has passed, it leaves out the job that follows. */
    OP_REST_DEVICE,  /* Likewise, until a device's interrupt. */
    OP_REST_REQUEST, /* Until another thread's OP_REQUEST. */
    OP_REQUEST,      /* Of the first thread; lost if that is busy. */
    OP_LOCK,
    OP_UNLOCK,
    OP_READ, /* Blocks for `time`. */
} OpKind;

typedef struct {
    OpKind kind;
    WlTime time;
} Op;

typedef struct {
    int pid, priority, cpu;
    GArray *ops;    /* Op */
    GArray *cycles; /* WlRange: from when each job was due until the next rest. */
} Program;

typedef struct {
    gboolean timers; /* Else there is only sched_switch and sched_wakeup. */
    gboolean futexes;
} Recorded;

void program_add(Program *program, OpKind kind, WlTime time);
WlTrace *run_programs(Program *programs, guint count, Recorded recorded, WlTime until);
