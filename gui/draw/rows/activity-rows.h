/* The rows that show what the kernel was doing. */
#pragma once

#include "kernel/tracers.h"
#include "row.h"

extern const WlRowClass wl_probes_row, wl_syscalls_row, wl_work_row, wl_off_cpu_row, wl_samples_row,
    wl_calls_row;
extern const WlRowClass wl_cpu_probes_row, wl_cpu_syscalls_row, wl_cpu_work_row, wl_cpu_timers_row,
    wl_cpu_samples_row, wl_cpu_calls_row;
extern const WlRowClass wl_frequency_row, wl_idle_state_row;
extern const WlRowClass wl_block_latency_row, wl_block_requests_row, wl_block_depth_row;
extern const WlRowClass wl_tracer_row, wl_worst_case_row;

/* All of them, up to a NULL. */
extern const WlRowClass *const wl_activity_rows[];

/* Does what would hold up the first frame of these rows. Thread-safe. */
void wl_activity_rows_prepare(const WlTrace *trace);
/* Gives rows that were added before their data was read the height that it needs. */
void wl_activity_rows_settle(const WlScene *scene);
/* Adds the row that shows a latency tracer's samples. */
void wl_scene_add_measure(WlScene *scene, WlMeasure measure);
