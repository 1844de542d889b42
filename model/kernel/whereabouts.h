/* What one task was inside of, from the events close by. The work is bounded. */
#pragma once

#include "kernel/spans.h"

typedef struct {
    WlName name;   /* WL_NO_NAME if the task is not known to be in a call. */
    guint64 futex; /* Its address, if the call is on one. */
    guint32 futex_operation, futex_value;
} WlSyscall;

/* The call that the task was in at `time`, if it began within `reach` of the task's states. */
WlSyscall wl_syscall_at(const WlTrace *trace, WlPass *pass, const WlTask *task, WlTime time,
                        guint reach);
/* The call by which a stack entered the kernel, or WL_NO_NAME. */
WlName wl_syscall_of_stack(const WlTrace *trace, const GPtrArray *frames);

/*
 * The kernel code that stacks taken in the range show `task` in on `cpu`, innermost first:
 * "do_sys_poll ← poll". NULL if there is none. `task` may be NULL for any.
 */
char *wl_interrupted_code(const WlTrace *trace, const WlTask *task, int cpu, WlRange range);

typedef struct {
    WlName name;
    WlSpanSource source;
    gint64 amount, whole; /* Samples, or nanoseconds. */
} WlOccupation;

/*
 * The function, system call, probe or work item that took over half of the task's running time
 * in the range. Fails if none did.
 */
gboolean wl_main_occupation(const WlTrace *trace, const WlTask *task, int cpu, WlRange range,
                            WlOccupation *found);
