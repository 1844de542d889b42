/* The tables waits, cycles and uncertain_waits. A lane is one task's waits of one kind. */
#include <glib/gi18n-lib.h>

#include "query/scan.h"

static WlLatencyKind kind_of(const WlSqlRow *row)
{
    return row->lane % WL_N_LATENCY_KINDS;
}

static guint32 step_of(const WlTask *task, WlLatencyKind kind, guint32 index)
{
    return kind == WL_LATENCY_PREEMPT ? index : task->wakes[index].step;
}

/* A wait whose switch-in is missing may last through the next state. */
static WlTime latest_end(const WlTask *task, guint32 step)
{
    return wl_steps_end(&task->states, MIN(step + 1, task->states.length - 1));
}

static void add_waits_of_kind(WlSqlScan *scan, const WlTask *task, WlLatencyKind kind)
{
    WlRange time = wl_wanted_time(&scan->wanted);
    guint32 count = kind == WL_LATENCY_PREEMPT ? task->states.length : task->n_wakes;
    guint32 first = WL_BISECT(i, 0, count, latest_end(task, step_of(task, kind, i)) < time.from);
    /* A timer may have been due at any earlier time. */
    if (kind != WL_LATENCY_TIMER)
        count = WL_BISECT(i, first, count,
                          step_of(task, kind, i) == 0 ||
                              task->states.times[step_of(task, kind, i) - 1] <= time.to);
    wl_sql_add_lane(scan, task->id * WL_N_LATENCY_KINDS + kind, first, count);
}

static void add_waits(WlSqlScan *scan, const WlTask *task)
{
    for (WlLatencyKind kind = 0; kind < WL_LATENCY_CYCLE; kind++)
        if (wl_wanted_label(&scan->wanted, wl_latency_kind_name(kind)))
            add_waits_of_kind(scan, task, kind);
}

static void add_cycles(WlSqlScan *scan, const WlTask *task)
{
    if (!wl_wanted_label(&scan->wanted, wl_latency_kind_name(WL_LATENCY_CYCLE)) ||
        !wl_job_check(scan->context->job, NULL))
        return;
    const WlCycles *cycles = wl_cycles_of(scan->trace, task);
    WlRange time = wl_wanted_time(&scan->wanted);
    guint32 first = WL_BISECT(i, 0, cycles->count, cycles->all[i].end < time.from);
    wl_sql_add_lane(scan, task->id * WL_N_LATENCY_KINDS + WL_LATENCY_CYCLE, first,
                    WL_BISECT(i, first, cycles->count, cycles->all[i].start <= time.to));
}

static void list_waits(WlSqlScan *scan)
{
    wl_sql_each_task(scan, add_waits);
}

static void list_cycles(WlSqlScan *scan)
{
    wl_sql_each_task(scan, add_cycles);
}

static void list_uncertain(WlSqlScan *scan)
{
    list_waits(scan);
    list_cycles(scan);
}

static gboolean find_wait(const WlTrace *trace, const WlTask *task, WlSqlRow *row)
{
    WlLatencyKind kind = kind_of(row);
    if (kind == WL_LATENCY_PREEMPT)
        return wl_wait_at_step(trace, task, row->index, kind, &row->wait);
    if (kind == WL_LATENCY_CYCLE) {
        row->wait = wl_wait_of_cycle(task, &wl_cycles_of(trace, task)->all[row->index]);
        return TRUE;
    }
    /* As in wl_next_wait(), a wake-up whose sched_waking is missing is uncertain. */
    const WlWake *wake = &task->wakes[row->index];
    WlLatencyKind seen = kind == WL_LATENCY_WAKEUP ? wl_kind_of_wake(wake) : kind;
    if (!wl_wait_of_wake(trace, task, wake, seen, &row->wait))
        return FALSE;
    row->wait.uncertain |= seen != kind;
    return TRUE;
}

static gboolean read_any(WlSqlScan *scan, WlSqlRow *row)
{
    row->task = wl_trace_task(scan->trace, row->lane / WL_N_LATENCY_KINDS);
    if (!find_wait(scan->trace, row->task, row))
        return FALSE;
    row->start = row->wait.start;
    row->end = row->wait.end;
    row->cpu = row->wait.cpu;
    return wl_sql_starts_in_range(scan, row);
}

static gboolean read_measured(WlSqlScan *scan, WlSqlRow *row)
{
    return read_any(scan, row) && wl_wait_is_measured(&row->wait);
}

static gboolean read_uncertain(WlSqlScan *scan, WlSqlRow *row)
{
    return read_any(scan, row) && !wl_wait_is_measured(&row->wait);
}

static WlValue kind_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_latency_kind_name(kind_of(row)));
}

/* The task that took over the CPU, or NULL. */
static const WlTask *preemptor_of(const WlSqlScan *scan, const WlSqlRow *row)
{
    if (kind_of(row) != WL_LATENCY_PREEMPT)
        return NULL;
    int cpu = (int)wl_span_payload(row->task->states.values[row->index]);
    const WlSteps *tasks = &scan->trace->cpus[cpu].tasks;
    /* On a coarse clock, several switches may share the time. */
    for (guint32 step = wl_steps_find(tasks, row->start);
         step != WL_NO_STEP && step > 0 && tasks->times[step] == row->start; step--) {
        if (wl_cpu_task_in(scan->trace, cpu, step - 1) != row->task)
            continue;
        const WlTask *next = wl_cpu_task_in(scan->trace, cpu, step);
        return next && !next->is_idle ? next : NULL;
    }
    return NULL;
}

static WlValue preemptor_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_name_value(preemptor_of(scan, row));
}

static WlValue preemptor_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(preemptor_of(scan, row));
}

static WlWakerKind waker_of(const WlSqlRow *row, guint32 *waker)
{
    if (kind_of(row) == WL_LATENCY_PREEMPT)
        return WL_WAKER_UNKNOWN;
    *waker = row->task->wakes[row->index].waker;
    return row->task->wakes[row->index].waker_kind;
}

static WlValue waker_name(WlSqlScan *scan, const WlSqlRow *row)
{
    guint32 waker = WL_NO_TASK;
    WlWakerKind kind = waker_of(row, &waker);
    if (kind == WL_WAKER_INTERRUPT && waker != WL_NO_INTERRUPT)
        return wl_sql_interrupt_name(scan, waker);
    return wl_name_value(kind == WL_WAKER_TASK ? wl_sql_task(scan, waker) : NULL);
}

static WlValue waker_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    guint32 waker = WL_NO_TASK;
    return wl_pid_value(waker_of(row, &waker) == WL_WAKER_TASK ? wl_sql_task(scan, waker) : NULL);
}

#define KIND_COLUMN WL_TEXT_COLUMN("kind", kind_name, WL_KEY_LABEL, WL_COLUMN_FEW)

static const WlSqlColumn wait_columns[] = {
    WL_TASK_COLUMNS("name"),
    KIND_COLUMN,
    WL_TIME_COLUMNS,
    WL_CPU_COLUMN,
    WL_PRIORITY_COLUMN,
    WL_TEXT_COLUMN("woken_by", waker_name, 0, WL_COLUMN_FEW),
    WL_INTEGER_COLUMN("woken_by_pid", waker_pid, 0, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("preempted_by", preemptor_name, 0, WL_COLUMN_FEW),
    WL_INTEGER_COLUMN("preempted_by_pid", preemptor_pid, 0, WL_COLUMN_FEW),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_waits_table = {
    .name = "waits",
    .description =
        N_("Each measured latency, once for each kind: wakeup, runqueue, preempt, timer"),
    .columns = wait_columns,
    .rows_per_event = 0.4,
    .has_task_lanes = TRUE,
    .list = list_waits,
    .read = read_measured,
};

static WlValue period(WlSqlScan *scan, const WlSqlRow *row)
{
    WlTime length = wl_cycles_of(scan->trace, row->task)->period;
    return length ? wl_integer_value(length) : WL_NULL_VALUE;
}

static WlValue misses_period(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(
        wl_cycle_misses_period(wl_cycles_of(scan->trace, row->task), row->end - row->start));
}

static const WlSqlColumn cycle_columns[] = {
    WL_TASK_COLUMNS("name"),
    WL_TIME_COLUMNS,
    WL_CPU_COLUMN,
    WL_INTEGER_COLUMN("period_ns", period, 0, 0),
    WL_INTEGER_COLUMN("missed", misses_period, 0, WL_COLUMN_FEW),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_cycles_table = {
    .name = "cycles",
    .description = N_("Each measured job of a thread, from its start to the next rest"),
    .columns = cycle_columns,
    .rows_per_event = 0.1,
    .has_task_lanes = TRUE,
    .has_sorted_lanes = TRUE,
    .list = list_cycles,
    .read = read_measured,
};

static WlValue certain_part(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(MAX(row->wait.certain_end - row->start, 0));
}

static WlValue is_uncertain(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(row->wait.uncertain != 0);
}

static WlValue is_open(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(row->wait.open != 0);
}

static const WlSqlColumn uncertain_columns[] = {
    WL_TASK_COLUMNS("name"),
    KIND_COLUMN,
    WL_START_COLUMN("start_ns"),
    WL_INTEGER_COLUMN("at_least_ns", certain_part, 0, 0),
    WL_CPU_COLUMN,
    WL_INTEGER_COLUMN("uncertain", is_uncertain, 0, WL_COLUMN_FEW),
    WL_INTEGER_COLUMN("open", is_open, 0, WL_COLUMN_FEW),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_uncertain_waits_table = {
    .name = "uncertain_waits",
    .description = N_("Waits and cycles of which only a part is known"),
    .columns = uncertain_columns,
    .rows_per_event = 0.4,
    .has_task_lanes = TRUE,
    .list = list_uncertain,
    .read = read_uncertain,
};
