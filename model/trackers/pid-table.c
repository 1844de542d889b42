#include "trackers/pid-table.h"

static WlTask *add_task(WlTrace *trace, int pid)
{
    WlTask *task = wl_task_new(trace->tasks->len, pid);
    g_ptr_array_add(trace->tasks, task);
    return task;
}

void wl_pid_table_init(WlPidTable *pids, WlTrace *trace)
{
    *pids = (WlPidTable){.trace = trace};
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        add_task(trace, 0)->is_idle = TRUE;
}

void wl_pid_table_clear(WlPidTable *pids)
{
    g_free(pids->ids);
}

/* A pid may be reused thousands of times; the far links make a search logarithmic. */
static void link_previous_use(const WlTrace *trace, WlTask *task, const WlTask *earlier)
{
    task->namesake = earlier->id;
    task->generation = earlier->generation + 1;
    while (earlier->generation > (task->generation & (task->generation - 1)))
        earlier = wl_trace_task(trace, earlier->far_namesake);
    task->far_namesake = earlier->id;
}

WlTask *wl_pid_table_add(WlPidTable *pids, int pid, WlTime born)
{
    WlTrace *trace = pids->trace;
    WlTask *task = add_task(trace, pid);
    WlTask *namesake = g_hash_table_lookup(trace->last_task_of_pid, GINT_TO_POINTER(pid));
    if (namesake) {
        link_previous_use(trace, task, namesake);
        namesake->superseded = born;
    }
    task->born = born;
    if (born == WL_NO_TIME)
        wl_steps_append(&task->states, trace->start, WL_STATE_UNKNOWN);
    g_hash_table_insert(trace->last_task_of_pid, GINT_TO_POINTER(pid), task);
    if ((guint)pid >= pids->size) {
        guint count = 1u << g_bit_storage(pid);
        pids->ids = g_renew(guint32, pids->ids, count);
        while (pids->size < count)
            pids->ids[pids->size++] = WL_NO_TASK;
    }
    pids->ids[pid] = task->id;
    return task;
}

static int usual_priority(const WlTask *task, WlTime trace_end)
{
    const WlSteps *steps = &task->priorities;
    if (steps->length < 2)
        return wl_task_priority_at(task, trace_end);
    WlTime held[141] = {0}; /* From -1, deadline. */
    int usual = (gint32)wl_steps_last(steps, 0);
    for (guint32 i = 0; i < steps->length; i++) {
        int priority = (gint32)steps->values[i];
        WlTime end = MIN(wl_steps_end(steps, i), MIN(task->died, trace_end));
        held[priority + 1] += MAX(end - steps->times[i], 0);
        if (held[priority + 1] > held[usual + 1])
            usual = priority;
    }
    return usual;
}

static void add_unscheduled_tasks(WlPidTable *pids)
{
    for (guint i = 0; i < pids->trace->streams->len; i++) {
        const WlArray *runs = wl_trace_stream(pids->trace, i)->runs;
        for (guint run = 0; run < runs->len; run++) {
            int pid = g_array_index(runs, WlRun, run).pid;
            if (pid > 0 && wl_pid_table_find(pids, pid, 0) == WL_NO_TASK)
                wl_pid_table_add(pids, pid, WL_NO_TIME);
        }
    }
}

void wl_pid_table_finish(WlPidTable *pids, GHashTable *saved_names)
{
    WlTrace *trace = pids->trace;
    add_unscheduled_tasks(pids);
    /* A wakeup tracer's report may end before the task that it is about writes a line. */
    if (trace->worst_case_pid > 0 &&
        wl_pid_table_find(pids, trace->worst_case_pid, 0) == WL_NO_TASK)
        wl_pid_table_add(pids, trace->worst_case_pid, WL_NO_TIME);
    for (guint id = 0; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        WlName saved =
            GPOINTER_TO_UINT(g_hash_table_lookup(saved_names, GINT_TO_POINTER(task->pid)));
        WlName name = wl_steps_last(&task->names, saved);
        if (task->is_idle)
            task->name = "<idle>";
        else
            task->name = name ? wl_names_get(trace->names, name) : "<...>";
        task->priority = usual_priority(task, trace->end);
    }
}
