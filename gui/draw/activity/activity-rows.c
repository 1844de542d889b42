#include "activity/activity-rows.h"

/* Under a task or a CPU, in this order: from the outside in. */
const WlRowClass *const wl_activity_rows[] = {
    &wl_probes_row,        &wl_syscalls_row,       &wl_work_row,        &wl_off_cpu_row,
    &wl_samples_row,       &wl_calls_row,          &wl_frequency_row,   &wl_idle_state_row,
    &wl_cpu_probes_row,    &wl_cpu_syscalls_row,   &wl_cpu_work_row,    &wl_cpu_timers_row,
    &wl_cpu_samples_row,   &wl_cpu_calls_row,      &wl_worst_case_row,  &wl_tracer_row,
    &wl_block_latency_row, &wl_block_requests_row, &wl_block_depth_row, NULL,
};
