/* The tables tasks, runs and states. */
#include <glib/gi18n-lib.h>

#include "kernel/processes.h"
#include "query/scan.h"

static void add_task(WlSqlScan *scan, const WlTask *task)
{
    wl_sql_add_lane(scan, task->id, 0, 1);
}

static void list_tasks(WlSqlScan *scan)
{
    wl_sql_each_task(scan, add_task);
}

static gboolean read_task(WlSqlScan *scan, WlSqlRow *row)
{
    row->task = wl_trace_task(scan->trace, row->lane);
    row->cpu = -1;
    return row->task->born <= scan->context->range.to &&
           row->task->died >= scan->context->range.from;
}

static WlValue usual_priority(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_sql_priority(scan, row->task->priority);
}

static WlValue role(WlSqlScan *scan, const WlSqlRow *row)
{
    static const char *const names[] = {[WL_ROLE_APPLICATION] = "application",
                                        [WL_ROLE_KERNEL] = "kernel",
                                        [WL_ROLE_RECORDER] = "recorder"};
    return wl_text_value(row->task->is_idle ? "idle" : names[wl_task_role(scan->trace, row->task)]);
}

static WlValue parent_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(wl_sql_task(scan, row->task->parent));
}

static WlValue process_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(wl_sql_task(scan, wl_process_of(scan->trace, row->task->id)));
}

static WlValue born(WlSqlScan *scan, const WlSqlRow *row)
{
    return row->task->born == WL_NO_TIME ? WL_NULL_VALUE : wl_integer_value(row->task->born);
}

static WlValue died(WlSqlScan *scan, const WlSqlRow *row)
{
    return row->task->died == WL_TIME_MAX ? WL_NULL_VALUE : wl_integer_value(row->task->died);
}

static const WlSqlColumn task_columns[] = {
    WL_TASK_COLUMNS("name"),
    WL_TEXT_COLUMN("priority", usual_priority, 0, 0),
    WL_TEXT_COLUMN("role", role, 0, 0),
    WL_INTEGER_COLUMN("parent_pid", parent_pid, 0, 0),
    WL_INTEGER_COLUMN("process_pid", process_pid, 0, 0),
    WL_INTEGER_COLUMN("born_at_ns", born, 0, 0),
    WL_INTEGER_COLUMN("died_at_ns", died, 0, 0),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_tasks_table = {
    .name = "tasks",
    .description = N_("Each lifetime of a thread id"),
    .columns = task_columns,
    .rows_per_event = 0.001,
    .has_task_lanes = TRUE,
    .list = list_tasks,
    .read = read_task,
};

/* The share of a step that lies in the range, as `stats` takes it. */
static gboolean clip(const WlSqlScan *scan, const WlSteps *steps, WlSqlRow *row)
{
    WlRange range = scan->context->range;
    WlTime end = wl_steps_end(steps, row->index);
    row->start = MAX(steps->times[row->index], range.from);
    row->end = MIN(end, MIN(range.to, scan->trace->end));
    return end > range.from && row->end >= row->start;
}

/* Only from the first state of the wanted tasks until their last can they have run. */
static WlRange lives_of(WlSqlScan *scan, const GArray *pids)
{
    WlRange lives = {WL_TIME_MAX, WL_NO_TIME};
    for (guint i = 0; i < pids->len; i++) {
        const GPtrArray *tasks = wl_tasks_of_pid(scan->context, g_array_index(pids, gint64, i));
        for (guint t = 0; tasks && t < tasks->len; t++) {
            const WlSteps *states = &((const WlTask *)tasks->pdata[t])->states;
            if (states->length == 0)
                continue;
            gboolean runs_on = wl_span_class(wl_steps_last(states, 0)) == WL_STATE_RUNNING;
            lives.from = MIN(lives.from, states->times[0]);
            lives.to = MAX(lives.to, runs_on ? WL_TIME_MAX : states->times[states->length - 1]);
        }
    }
    return lives;
}

static void list_runs(WlSqlScan *scan)
{
    WlWanted *wanted = &scan->wanted;
    WlRange lives = wanted->pids ? lives_of(scan, wanted->pids) : WL_ALL_TIME;
    wanted->least_end = MAX(wanted->least_end, lives.from);
    wanted->starts.to = MIN(wanted->starts.to, lives.to);
    for (guint cpu = 0; cpu < scan->trace->n_cpus; cpu++) {
        const WlSteps *tasks = &scan->trace->cpus[cpu].tasks;
        if (wl_list_allows(wanted->cpus, cpu))
            wl_sql_add_steps(scan, cpu, tasks, tasks->length);
    }
}

static gboolean read_run(WlSqlScan *scan, WlSqlRow *row)
{
    const WlSteps *tasks = &scan->trace->cpus[row->lane].tasks;
    guint32 value = tasks->values[row->index];
    if (wl_span_class(value) != WL_CPU_BUSY)
        return FALSE;
    row->task = wl_trace_task(scan->trace, wl_span_payload(value));
    row->cpu = (int)row->lane;
    return clip(scan, tasks, row);
}

static const WlSqlColumn run_columns[] = {
    WL_TASK_COLUMNS("name"), WL_TIME_COLUMNS,   WL_CPU_COLUMN,
    WL_PRIORITY_COLUMN,      WL_TASK_ID_COLUMN, {0},
};

const WlSqlTable wl_runs_table = {
    .name = "runs",
    .description = N_("Each turn of a task on a CPU"),
    .columns = run_columns,
    .rows_per_event = 0.2,
    .has_sorted_lanes = TRUE,
    .list = list_runs,
    .read = read_run,
};

static void add_states(WlSqlScan *scan, const WlTask *task)
{
    wl_sql_add_steps(scan, task->id, &task->states, task->states.length);
}

static void list_states(WlSqlScan *scan)
{
    wl_sql_each_task(scan, add_states);
}

static gboolean read_state(WlSqlScan *scan, WlSqlRow *row)
{
    row->task = wl_trace_task(scan->trace, row->lane);
    guint32 value = row->task->states.values[row->index];
    WlState state = wl_span_class(value);
    gboolean has_cpu = state == WL_STATE_RUNNING || state == WL_STATE_PREEMPTED;
    row->cpu = has_cpu ? (int)wl_span_payload(value) : -1;
    return state != WL_STATE_DEAD && clip(scan, &row->task->states, row);
}

static WlValue state_name(WlSqlScan *scan, const WlSqlRow *row)
{
    static const char *const names[] = {
        [WL_STATE_RUNNING] = "running",     [WL_STATE_WOKEN] = "woken",
        [WL_STATE_PREEMPTED] = "preempted", [WL_STATE_SLEEPING] = "sleeping",
        [WL_STATE_BLOCKED] = "blocked",     [WL_STATE_STOPPED] = "stopped",
        [WL_STATE_UNKNOWN] = "unknown",
    };
    return wl_text_value(names[wl_span_class(row->task->states.values[row->index])]);
}

static WlValue is_uncertain(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(wl_task_is_in_doubt(scan->trace, row->task, row->start, row->end));
}

static const WlSqlColumn state_columns[] = {
    WL_TASK_COLUMNS("name"),
    WL_TEXT_COLUMN("state", state_name, 0, WL_COLUMN_FEW),
    WL_TIME_COLUMNS,
    WL_CPU_COLUMN,
    WL_INTEGER_COLUMN("uncertain", is_uncertain, 0, WL_COLUMN_FEW),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_states_table = {
    .name = "states",
    .description = N_("Each stretch of a task in one state"),
    .columns = state_columns,
    .rows_per_event = 0.5,
    .has_task_lanes = TRUE,
    .has_sorted_lanes = TRUE,
    .list = list_states,
    .read = read_state,
};
