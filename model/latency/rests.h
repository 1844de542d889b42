/*
 * Which sleeps are rests between jobs, and which hold a job up. A sleep in the thread's usual way,
 * or on its own timer, is a rest. Any other interruptible sleep is one too, unless something shows
 * that it was not: a false incident is worse than a cycle counted as two. docs/latency.md has the
 * rules.
 */
#pragma once

#include "kernel/retries.h"
#include "latency/habit.h"

typedef struct {
    const WlTrace *trace;
    const WlTask *task;
    WlHabit habit;
    guint n_examined;         /* Sleeps that were read from the file. */
    const WlRetries *retries; /* NULL if it does not rest on a timer. */
    WlWay ways[WL_N_WAYS];
    guint8 places[WL_N_WAYS];      /* Where each way sleeps, once looked up. */
    WlTime usual_yield, usual_run; /* Of a deadline task that rests by yielding; else 0. */
} WlRests;

void wl_rests_init(WlRests *self, const WlTrace *trace, const WlTask *task);
/* Whether it waits there, with timeout after timeout, for a task that is at work. */
gboolean wl_is_retrying(const WlRests *self, guint32 step);

/*
 * Whether the state at `step` is a rest. `wake` is what ends it, or NULL. A wake-up that raced with
 * the switch-out stands for a sleep of no length, and is its own `wake`.
 */
gboolean wl_is_rest(WlRests *self, guint32 step, const WlWake *wake);
/* Whether the last state is a sleep that the usual timer would long have ended. */
gboolean wl_last_sleep_is_overlong(const WlRests *self);
