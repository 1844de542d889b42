#include "kernel/block.h"
#include "kernel/span-chart.h"
#include "kernel/span-sources.h"
#include "overview.h"
#include "row-kinds.h"

/* Under a task or a CPU, rows come in this order. */
#define KINDS(X)      \
    X(latency)        \
    X(path)           \
    X(cpu)            \
    X(run_queue)      \
    X(task)           \
    X(cycles)         \
    X(boosts)         \
    X(markers)        \
    X(counter)        \
    X(probes)         \
    X(syscalls)       \
    X(work)           \
    X(off_cpu)        \
    X(samples)        \
    X(calls)          \
    X(frequency)      \
    X(idle_state)     \
    X(cpu_probes)     \
    X(cpu_syscalls)   \
    X(cpu_work)       \
    X(cpu_timers)     \
    X(cpu_samples)    \
    X(cpu_calls)      \
    X(worst_case)     \
    X(tracer)         \
    X(devices)        \
    X(block_latency)  \
    X(block_requests) \
    X(block_depth)    \
    X(own_plot)       \
    X(process)        \
    X(vcpu)

#define DECLARE(kind) extern const WlRowClass wl_##kind##_row;
#define LIST(kind) &wl_##kind##_row,
KINDS(DECLARE)

const WlRowKinds wl_row_kinds = {
    .all = (const WlRowClass *const[]){KINDS(LIST) NULL},
    .trace = &wl_trace_row,
    .latency = &wl_latency_row,
    .path = &wl_path_row,
    .cpu = &wl_cpu_row,
    .task = &wl_task_row,
    .cycles = &wl_cycles_row,
    .process = &wl_process_row,
    .vcpu = &wl_vcpu_row,
};

static void prepare_kernel_rows(const WlTrace *trace)
{
    static const WlSpanSource under_cpus[] = {WL_SPANS_PROBE, WL_SPANS_SAMPLE, WL_SPANS_CALL};
    if (trace->n_cpus == 0)
        return;
    wl_cpu_has_spans(trace, WL_SPANS_CALL, 0);
    wl_block_device_numbers(trace);
    /* The samples tell which tracer rows exist. */
    if (wl_tracer_events(trace) > 0)
        wl_measure_samples(trace, WL_MEASURE_HWLAT);
    /* A sleeping task's tooltip needs it. */
    if (wl_trace_has_spans(trace, WL_SPANS_SYSCALL))
        wl_span_plan(trace, WL_SPANS_SYSCALL);
    /* These are drawn at once, and read the kernel's symbols however few they are. */
    for (gsize i = 0; i < G_N_ELEMENTS(under_cpus); i++)
        if (wl_trace_has_spans(trace, under_cpus[i]) &&
            !wl_is_costly(trace, wl_span_events(trace, under_cpus[i])))
            wl_cpu_chart(trace, under_cpus[i], 0);
}

static void prepare_part(guint index, gpointer data)
{
    const WlTrace *trace = data;
    if (index == 0) {
        wl_latencies(trace, WL_LATENCY_WAKEUP, WL_NO_TASK);
        return;
    }
    if (index == 1) {
        prepare_kernel_rows(trace);
        return;
    }
    const WlCpu *cpu = &trace->cpus[index - 2];
    wl_steps_prepare(&cpu->tasks);
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        wl_steps_prepare(&cpu->interrupts[level]);
}

void wl_rows_prepare(const WlTrace *trace)
{
    wl_parallel_for(trace->n_cpus + 2, prepare_part, (gpointer)trace);
    wl_overview_prepare(trace);
}
