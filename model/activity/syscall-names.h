/* Names for the numbers in raw system call events. */
#pragma once

#include "trace.h"

#define WL_N_SYSCALLS 512
/* Results from minus this to -1 are errors. */
#define WL_MAX_ERRNO 4095

/*
 * Fills the zeroed `table` for the machine that the trace or $WAKELINE_MACHINE names. Fails if
 * neither names one that is known: a guess would give wrong names.
 */
gboolean wl_syscall_names(const WlTrace *trace, WlName table[WL_N_SYSCALLS]);
/* "ENOENT" */
WlLabel wl_errno_name(int number);
