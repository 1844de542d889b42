/* Who is who while a trace is replayed: which task holds each pid, and its name and priority. */
#pragma once

#include "trackers/facts.h"

typedef struct {
    WlTrace *trace;
    WlTask **holders; /* By pid; the idle tasks are not here. */
    guint n_holders;
} WlRoster;

/* Adds the idle tasks. */
void wl_roster_init(WlRoster *roster, WlTrace *trace);
void wl_roster_clear(WlRoster *roster);

/* The task that has or last had `pid`, or NULL. */
static inline WlTask *wl_roster_peek(const WlRoster *roster, int pid, int cpu)
{
    if (pid == 0)
        return roster->trace->tasks->pdata[cpu];
    return (guint)pid < roster->n_holders ? roster->holders[pid] : NULL;
}

/* Starts a lifetime of `pid`. `born` is WL_NO_TIME for a task that is older than the trace. */
WlTask *wl_roster_add(WlRoster *roster, int pid, WlTime born);

/* Notes the name and priority that an event gives. */
static inline void wl_roster_note(WlTask *task, const WlMention *mention, WlTime time)
{
    if (task->is_idle)
        return;
    if (mention->name != WL_NO_NAME)
        wl_steps_change(&task->names, time, mention->name);
    if (mention->priority != WL_NO_PRIORITY)
        wl_steps_change(&task->priorities, time, (gint32)mention->priority);
}

/* Adds the tasks that only emitted events, and settles names. `saved_names` maps pid to WlName. */
void wl_roster_finish(WlRoster *roster, GHashTable *saved_names);
