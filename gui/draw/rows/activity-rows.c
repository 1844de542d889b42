#include "rows/activity-rows.h"

#include "kernel/block.h"
#include "kernel/span-chart.h"
#include "kernel/span-sources.h"
#include "rows/row-data.h"

/* Under a task or a CPU, in this order: from the outside in. */
const WlRowClass *const wl_activity_rows[] = {
    &wl_probes_row,        &wl_syscalls_row,       &wl_work_row,        &wl_off_cpu_row,
    &wl_samples_row,       &wl_calls_row,          &wl_frequency_row,   &wl_idle_state_row,
    &wl_cpu_probes_row,    &wl_cpu_syscalls_row,   &wl_cpu_work_row,    &wl_cpu_timers_row,
    &wl_cpu_samples_row,   &wl_cpu_calls_row,      &wl_worst_case_row,  &wl_tracer_row,
    &wl_block_latency_row, &wl_block_requests_row, &wl_block_depth_row, NULL,
};

void wl_activity_rows_prepare(const WlTrace *trace)
{
    static const WlSpanSource under_cpus[] = {WL_SPANS_PROBE, WL_SPANS_SAMPLE, WL_SPANS_CALL};
    if (trace->n_cpus == 0)
        return;
    wl_cpu_has_spans(trace, WL_SPANS_CALL, 0);
    wl_block_device_numbers(trace);
    /* A sleeping task's tooltip needs it. */
    if (wl_trace_has_spans(trace, WL_SPANS_SYSCALL))
        wl_span_plan(trace, WL_SPANS_SYSCALL);
    /* These are drawn at once, and read the kernel's symbols however few they are. */
    for (gsize i = 0; i < G_N_ELEMENTS(under_cpus); i++)
        if (wl_trace_has_spans(trace, under_cpus[i]) &&
            !wl_is_costly(trace, wl_span_events(trace, under_cpus[i])))
            wl_cpu_chart(trace, under_cpus[i], 0);
}

static gboolean is_activity_row(const WlRow *row)
{
    for (const WlRowClass *const *kind = wl_activity_rows; *kind; kind++)
        if (row->kind == *kind)
            return TRUE;
    return FALSE;
}

void wl_activity_rows_settle(const WlScene *scene)
{
    for (guint i = 0; i < scene->rows->len; i++) {
        WlRow *row = scene->rows->pdata[i];
        if (row->height == WL_PENDING_HEIGHT && is_activity_row(row))
            row->height = row->kind->natural_height(scene->trace, row->id);
    }
}
