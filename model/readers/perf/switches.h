/* perf's own records of switches and exits, as far as they tell what sched_switch does not. */
#pragma once

#include "readers/common/builder.h"

/* Starts zeroed. */
typedef struct {
    GArray *cpus;
    guint64 n_unplaced;
    gboolean are_per_task; /* Only the recorded command has them. */
} WlPerfSwitches;

void wl_perf_switches_clear(WlPerfSwitches *switches);
void wl_perf_switches_finish(const WlPerfSwitches *switches, WlBuilder *builder);

typedef enum {
    WL_PERF_SWITCH_IN,
    WL_PERF_SWITCH_OUT,
    WL_PERF_SWITCH_PREEMPTED,
    WL_PERF_SWITCH_EXIT,
} WlPerfSwitchKind;

typedef struct {
    WlPerfSwitchKind kind;
    guint64 cpu; /* From WL_MAX_CPUS up, not known. */
    gint64 pid;
    gboolean is_cpu_wide;
    gint64 other_pid; /* 0 unless it is CPU-wide. */
} WlPerfSwitchRecord;

/* Laid out as an event's record. */
typedef struct {
    gint64 prev_pid;
    char prev_state[8];
    gint64 next_pid;
} WlPerfSwitch;

void wl_perf_switches_note_tracepoint(WlPerfSwitches *switches, guint64 cpu, gint64 next_pid);
/* Whether the record stands for a sched_switch that the file lacks. */
gboolean wl_perf_switches_take(WlPerfSwitches *switches, WlPerfSwitchRecord record,
                               WlPerfSwitch *missing);
