/* Tables of the time on a CPU, by task and by CPU. */
#include <glib/gi18n-lib.h>

#include "totals/kinds.h"

static guint32 first_step(const WlSteps *steps, WlRange range)
{
    guint32 step = wl_steps_find(steps, range.from);
    return step == WL_NO_STEP ? 0 : step;
}

/* The share of a step that lies in the range. */
static WlPoint clip(const WlTrace *trace, const WlSteps *steps, guint32 step, WlRange range)
{
    WlTime start = MAX(steps->times[step], range.from);
    WlTime end = MIN(wl_steps_end(steps, step), MIN(range.to, trace->end));
    return (WlPoint){.time = start, .value = end - start};
}

static void collect_tasks(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    g_auto(WlSeries) runs = {0};
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        const WlSteps *states = &task->states;
        runs.length = 0;
        for (guint32 step = first_step(states, scope->range);
             wl_selection_has(sieve.tasks, id) && step < states->length &&
             states->times[step] <= scope->range.to;
             step++) {
            WlPoint run = clip(trace, states, step, scope->range);
            run.task = id;
            run.tag = wl_span_payload(states->values[step]);
            if (wl_span_class(states->values[step]) == WL_STATE_RUNNING && sieve.cpus[run.tag] &&
                run.value >= 0 && wl_sieve_has_task(&sieve, id, run.time))
                wl_series_append(&runs, run);
        }
        wl_stats_add_row(rows, g_strdup(task->name), &runs);
    }
}

static void collect_cpus(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    g_auto(WlSeries) runs = {0};
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        WlTime unknown = 0;
        runs.length = 0;
        for (guint32 step = first_step(track, scope->range);
             sieve.cpus[cpu] && step < track->length && track->times[step] <= scope->range.to;
             step++) {
            WlPoint run = clip(trace, track, step, scope->range);
            run.task = wl_span_payload(track->values[step]);
            run.tag = cpu;
            if (wl_span_class(track->values[step]) == WL_CPU_BUSY &&
                wl_sieve_has_task(&sieve, run.task, run.time) && run.value >= 0)
                wl_series_append(&runs, run);
            if (wl_span_class(track->values[step]) == WL_CPU_UNKNOWN)
                unknown += MAX(run.value, 0);
        }
        /* A CPU without a row was idle, so one that is unknown needs a row. */
        if (runs.length > 0)
            wl_stats_add_row(rows, g_strdup_printf(_("CPU %u"), cpu), &runs);
        else if (unknown > 0 && !scope->tasks && trace->contents & WL_HAS_SWITCH)
            g_array_append_vals(rows,
                                &(WlStatsRow){.name = g_strdup_printf(_("CPU %u"), cpu),
                                              .task = WL_NO_TASK,
                                              .cpu = (int)cpu,
                                              .untimed = TRUE},
                                1);
        else
            continue;
        g_array_index(rows, WlStatsRow, rows->len - 1).cells[0] = wl_stats_number((double)unknown);
    }
}

const WlStatsKind wl_task_run_stats = {
    .name = "task",
    .heading = N_("Task"),
    .count_heading = N_("Runs"),
    .description = N_("Time on a CPU, by task"),
    .timed = TRUE,
    .collect = collect_tasks,
};

static const WlStatsColumn cpu_columns[] = {{"unknown_ns", N_("Unknown"), WL_STATS_DURATION}, {0}};

const WlStatsKind wl_cpu_run_stats = {
    .name = "cpu",
    .heading = N_("CPU"),
    .count_heading = N_("Runs"),
    .description = N_("Time spent running tasks, by CPU"),
    .timed = TRUE,
    .collect = collect_cpus,
    .columns = cpu_columns,
};
