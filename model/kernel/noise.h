/* Who took a CPU, as the noise events of osnoise and timerlat, or a tracer's own lines, tell it. */
#pragma once

#include "kernel/scan.h"

/* Each may come in the middle of those before it. */
typedef enum {
    WL_NOISE_NONE,
    WL_NOISE_THREAD,
    WL_NOISE_SOFT,
    WL_NOISE_HARD,
} WlNoiseLevel;

typedef struct {
    WlTime from, to;
    WlNoiseLevel level;
    const WlTask *task; /* A thread, or NULL. */
    WlName name;        /* An interrupt's. */
} WlNoise;

/* Both give WlNoises that cover the range, in order. The first goes by noise events, */
GArray *wl_noise_between(const WlTrace *trace, int cpu, WlRange range);
/* and the second by the task and the flags of whatever the CPU wrote. */
GArray *wl_noise_of_lines(const WlTrace *trace, int cpu, WlRange range);
