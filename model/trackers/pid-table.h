/* Who is who while a trace is replayed: which task holds each pid, and its name and priority. */
#pragma once

#include "trackers/facts.h"

typedef struct {
    WlTrace *trace;
    guint32 *ids; /* By pid; the idle tasks are not here. */
    guint size;
} WlPidTable;

/* Adds the idle tasks. */
void wl_pid_table_init(WlPidTable *pids, WlTrace *trace);
void wl_pid_table_clear(WlPidTable *pids);

/* The task that has or last had `pid`, or WL_NO_TASK. */
static inline guint32 wl_pid_table_find(const WlPidTable *pids, int pid, int cpu)
{
    if (pid == 0)
        return cpu;
    return (guint)pid < pids->size ? pids->ids[pid] : WL_NO_TASK;
}

/* Starts a lifetime of `pid`. `born` is WL_NO_TIME for a task that is older than the trace. */
WlTask *wl_pid_table_add(WlPidTable *pids, int pid, WlTime born);

/* Notes the name and priority that an event gives. */
static inline void wl_task_note_mention(WlTask *task, const WlMention *mention, WlTime time)
{
    if (task->is_idle)
        return;
    if (mention->name != WL_NO_NAME)
        wl_steps_change(&task->names, time, mention->name);
    if (mention->priority != WL_NO_PRIORITY)
        wl_steps_change(&task->priorities, time, (gint32)mention->priority);
}

/* Adds the tasks that only emitted events, and settles names. `saved_names` maps pid to WlName. */
void wl_pid_table_finish(WlPidTable *pids, GHashTable *saved_names);
