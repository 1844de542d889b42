#include "latency/run-queue.h"

typedef struct {
    guint n_cpus;
    WlSteps *depths;
} Queues;

/* A change is its time, doubled, plus one for an arrival. So departures sort first. */
static void add_stay(WlArray *changes, WlTime from, WlTime to)
{
    guint64 pair[] = {(guint64)from * 2 + 1, (guint64)to * 2};
    if (from < to)
        wl_array_append(changes, pair, 2);
}

static void add_wait(const WlTrace *trace, const WlTask *task, guint32 step, WlArray **changes)
{
    const WlSteps *states = &task->states, *cpus = &task->cpus;
    const WlWake *wake = wl_task_wake_of(task, step);
    WlTime time = states->times[step], end = MIN(wl_steps_end(states, step), trace->end);
    if (wake && wake->queued == WL_NO_TIME) {
        if (step + 1 < states->length &&
            wl_span_class(states->values[step + 1]) == WL_STATE_RUNNING)
            add_stay(changes[wl_span_payload(states->values[step + 1])], time, end);
        return;
    }
    time = wake ? wake->queued : time;
    for (guint32 at = wl_steps_find(cpus, time); at < cpus->length && time < end; at++) {
        WlTime until = MIN(wl_steps_end(cpus, at), end);
        add_stay(changes[cpus->values[at]], time, until);
        time = until;
    }
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    guint64 left = *(const guint64 *)a, right = *(const guint64 *)b;
    return (left > right) - (left < right);
}

static void add_up(WlArray *changes, WlTime start, WlSteps *depths)
{
    wl_array_sort(changes, compare_changes);
    const guint64 *all = (const guint64 *)changes->data;
    wl_steps_append(depths, start, 0);
    guint32 depth = 0;
    for (guint i = 0; i < changes->len; i++) {
        depth = all[i] % 2 ? depth + 1 : depth - 1;
        if (i + 1 == changes->len || all[i + 1] / 2 > all[i] / 2)
            wl_steps_change(depths, (WlTime)(all[i] / 2),
                            wl_span_value(MIN(depth, WL_DEEP_QUEUE), depth));
    }
    wl_steps_prepare(depths);
}

/* All at once, since finding one CPU's waits means going through every task. */
static gpointer make_queues(const WlTrace *trace, guint key)
{
    g_autofree WlArray **changes = g_new(WlArray *, trace->n_cpus);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        changes[cpu] = wl_array_new(sizeof(guint64));
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        for (guint32 step = 0; !task->partial && step < task->states.length; step++)
            if (wl_state_is_waiting(wl_span_class(task->states.values[step])))
                add_wait(trace, task, step, changes);
    }
    Queues *queues = g_new(Queues, 1);
    *queues = (Queues){trace->n_cpus, g_new0(WlSteps, trace->n_cpus)};
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        add_up(changes[cpu], trace->start, &queues->depths[cpu]);
        wl_array_free(changes[cpu]);
    }
    return queues;
}

static void free_queues(gpointer data)
{
    Queues *queues = data;
    for (guint cpu = 0; cpu < queues->n_cpus; cpu++)
        wl_steps_clear(&queues->depths[cpu]);
    g_free(queues->depths);
    g_free(queues);
}

const WlSteps *wl_run_queue(const WlTrace *trace, guint cpu)
{
    static const WlDerived derived = {make_queues, free_queues};
    return &((const Queues *)wl_trace_derive(trace, &derived, 0))->depths[cpu];
}

static gpointer make_series(const WlTrace *trace, guint cpu)
{
    const WlSteps *depths = wl_run_queue(trace, cpu);
    WlSeries *series = g_new0(WlSeries, 1);
    for (guint32 step = 0; step < depths->length; step++)
        wl_series_append(series, (WlPoint){depths->times[step],
                                           wl_span_payload(depths->values[step]), WL_NO_TASK, cpu});
    wl_series_prepare(series);
    return series;
}

static void free_series(gpointer series)
{
    wl_series_clear(series);
    g_free(series);
}

const WlSeries *wl_run_queue_series(const WlTrace *trace, guint cpu)
{
    static const WlDerived derived = {make_series, free_series};
    return wl_trace_derive(trace, &derived, cpu);
}
