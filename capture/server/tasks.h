/* How the tasks of the trace are set up, and their cgroups. docs/recording.md lists the keys.
 *
 * Each is read at the end. One that starts during the recording may be gone by then, so it is also
 * read once it has had time to set itself up, and again a second later. */
#pragma once

#include "store/settings.h"

typedef struct WlTasks WlTasks;

WlTasks *wl_tasks_new(void);
void wl_tasks_free(WlTasks *tasks);

/* Treats an older task as one that has just started. */
void wl_tasks_add(WlTasks *tasks, int pid);

/* To be called in every round. Returns whether it has read any task. */
gboolean wl_tasks_poll(WlTasks *tasks);

/* Adds the tasks whose thread ids are keys of `pids` to `settings`. Any thread may. */
void wl_tasks_note(WlTasks *tasks, GHashTable *pids, WlSettings *settings);
