#include "totals/task-stats.h"

#include "base/compare.h"
#include "latency/migrations.h"

static void add_states(WlTaskStats *row, const WlSelection *chosen, const WlSteps *states,
                       WlRange range)
{
    guint32 step = wl_steps_find(states, range.from - 1);
    for (step = step == WL_NO_STEP ? 0 : step;
         step < states->length && states->times[step] <= range.to; step++) {
        WlState state = wl_span_class(states->values[step]);
        WlTime start = states->times[step];
        WlTime length = MIN(wl_steps_end(states, step), range.to) - MAX(start, range.from);
        if (!wl_selection_covers(chosen, row->task, start))
            continue;
        row->time[state] += length;
        if (state != WL_STATE_RUNNING || (length == 0 && start < range.from))
            continue;
        row->runs++;
        row->longest_run = MAX(row->longest_run, length);
    }
}

/* A CPU's track tells a recorded switch from a task that was merely found running. */
static guint32 *count_switches(const WlTrace *trace, const WlSelection *chosen, WlRange range)
{
    guint32 *switches = g_new0(guint32, trace->tasks->len);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        for (guint32 step = MAX(wl_steps_find(track, range.from - 1) + 1, 1);
             step < track->length && track->times[step] <= range.to; step++)
            if (wl_span_class(track->values[step]) == WL_CPU_BUSY &&
                wl_span_class(track->values[step - 1]) != WL_CPU_UNKNOWN &&
                wl_selection_covers(chosen, wl_span_payload(track->values[step]),
                                    track->times[step]))
                switches[wl_span_payload(track->values[step])]++;
    }
    return switches;
}

WL_DEFINE_DESCENDING(compare_rows, WlTaskStats, time[WL_STATE_RUNNING])

GArray *wl_task_stats(const WlTrace *trace, const WlSelection *chosen, WlLatencyKind kind,
                      WlRange range)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(WlTaskStats));
    WlRange seen = {MAX(range.from, trace->start), MIN(range.to, trace->end)};
    if (seen.from > seen.to)
        return rows;
    g_autofree guint32 *switches = count_switches(trace, chosen, seen);
    g_autoptr(GArray) latencies = wl_latency_table_of(trace, chosen, kind, range);
    g_autofree const WlLatencyRow **by_task = g_new0(const WlLatencyRow *, trace->tasks->len);
    for (guint i = 0; i < latencies->len; i++) {
        const WlLatencyRow *latency = &g_array_index(latencies, WlLatencyRow, i);
        by_task[latency->task] = latency;
    }

    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        if (!wl_selection_has(chosen, id))
            continue;
        const WlTask *task = wl_trace_task(trace, id);
        WlTaskStats row = {.task = id,
                           .switches = switches[id],
                           .migrations = wl_task_count_migrations(task, seen)};
        add_states(&row, chosen, &task->states, seen);
        if (by_task[id])
            row.latency = *by_task[id];
        if (row.runs || by_task[id] || row.time[WL_STATE_WOKEN] || row.time[WL_STATE_PREEMPTED])
            g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}
