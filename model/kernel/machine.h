/* Which kind of machine a trace is from, as far as that decides the numbers of system calls. */
#pragma once

#include "kernel/syscall-names.h"

/*
 * The kernel's own ABI: from $WAKELINE_MACHINE, else from the trace's header, else from clues in
 * its first events. Unknown if there is no clue, or if they disagree.
 */
WlAbi wl_find_machine(const WlTrace *trace);
