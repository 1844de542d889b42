/* What one task was inside of, from the events close by. The work is bounded. */
#pragma once

#include "kernel/spans.h"

/*
 * Where the task left the CPU to begin the state at `step`: "openat", "p9_client_rpc", or
 * "openat (p9_client_rpc)" if both system calls and stacks were recorded. A futex comes
 * with its address. NULL if it is not known.
 */
char *wl_sleep_place(const WlTrace *trace, const WlTask *task, guint32 step);

typedef struct {
    WlName name;
    WlSpanSource source;
    gint64 amount, whole; /* Samples, or nanoseconds. */
} WlOccupation;

/*
 * The function, system call, probe or work item that took over half of the task's running time
 * in the range. Fails if none did.
 */
gboolean wl_main_occupation(const WlTrace *trace, const WlTask *task, WlRange range,
                            WlOccupation *found);
