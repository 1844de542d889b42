/* Which threads share a process, as far as task_newtask events show it. */
#pragma once

#include "row.h"

/* When any of its threads ran. The id is what wl_process_of() gives. */
extern const WlRowClass wl_process_row;

/* The process's first known thread; WL_NO_TASK unless the trace shows it to have several. */
guint32 wl_process_of(const WlTrace *trace, guint32 task);
