/* The tables of totals. totals/stats.c lists them. */
#pragma once

#include "totals/stats.h"

extern const WlStatsKind wl_task_run_stats, wl_cpu_run_stats, wl_marker_stats, wl_interrupt_stats,
    wl_event_stats, wl_function_stats, wl_syscall_stats, wl_probe_stats, wl_work_stats,
    wl_timer_stats, wl_off_cpu_stats, wl_sample_stats, wl_block_stats, wl_tracer_stats;
