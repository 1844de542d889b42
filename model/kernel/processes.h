/* Which threads share a process: by the process ids that a file gives, and by task_newtask. */
#pragma once

#include "trace.h"

/*
 * The task that stands for the process: its main thread, or else the first that the trace has.
 * WL_NO_TASK unless the trace shows the process to have several threads.
 */
guint32 wl_process_of(const WlTrace *trace, guint32 task);
/* The id of the task's process, which is its own where the trace shows no other. */
int wl_process_id(const WlTrace *trace, guint32 task);
/* The ids of its tasks, as guint32. Owned by the trace. */
const GArray *wl_process_threads(const WlTrace *trace, guint32 process);
/* Its main thread's name; or its id, if that thread is not in the trace. */
char *wl_process_name(const WlTrace *trace, guint32 process);
