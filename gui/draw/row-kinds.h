/* The kinds of row. Each is a file in rows/, and a line in the table in rows/kinds.c. */
#pragma once

#include "kernel/tracers.h"
#include "scene.h"

extern const WlRowKinds wl_row_kinds;
/* Those that other code asks for. */
extern const WlRowClass wl_latency_row, wl_path_row, wl_cpu_row, wl_task_row, wl_process_row,
    wl_vcpu_row, wl_trace_row, wl_tracer_row, wl_own_plot_row, wl_reason_row;

/* Does what is costly for a first frame. Thread-safe. */
void wl_rows_prepare(const WlTrace *trace);
/* Adds the row that shows a latency tracer's samples. */
void wl_scene_add_measure(WlScene *scene, WlMeasure measure);
