/*
 * A small random kernel that keeps the truth of what it did, and records a trace of it.
 *
 * It picks tasks strictly by priority and never throttles. Every event has a time of its own.
 */
#pragma once

#include "latency/latency.h"

#define SIM_CPUS 3

typedef struct {
    gboolean waking, wakeup; /* Which of the two events are recorded. */
    gboolean lossy;          /* CPUs lose stretches of events. */
    gboolean filtered;       /* As set_event_pid does, for the tasks that are `followed`. */
} SimOptions;

typedef struct {
    WlTime time;
    WlState state;
    gboolean hidden; /* A wake-up that bears on it came before the recording. */
} SimState;

/* What had the CPU in whose queue a task was. */
typedef struct {
    WlTime hard, soft, idle;
    WlTime by_task; /* The sum of time by pid, which a wrongly blamed task would change. */
} SimShares;

typedef struct {
    WlTime start[WL_N_LATENCY_KINDS]; /* WL_NO_TIME where the kind does not apply. */
    WlTime end;
    WlTime since;    /* The earliest event that is needed to see it: the switch-in before. */
    WlTime needless; /* A sched_wakeup that came while it was preempted, or WL_NO_TIME. */
    int cpu;
    int waker; /* A pid, or 0 for an interrupt. */
    SimShares shares;
} SimWait;

typedef enum {
    RACE_NONE,
    RACE_PENDING,
    RACE_FUTILE
} SimRace;

typedef struct {
    int pid, priority, cpu;
    char name[16];
    gboolean followed, met_idle, pid_reused;
    GArray *states; /* SimState */
    GArray *waits;  /* SimWait */

    WlState state;
    gboolean queued, owed_wakeup;
    SimRace race;
    WlTime waking, timer_due;
    SimWait wait;
} SimTask;

typedef struct {
    WlTrace *trace;
    GPtrArray *tasks;
} Simulation;

Simulation *simulate(guint32 seed, SimOptions options);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)
