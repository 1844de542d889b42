/* A spinlock of a program's own leaves no event, but its holder's fate shows. */
#pragma once

#include "trace.h"

/* A thread of the same process that was kept off its CPU until just before the task's run ended. */
const WlTask *wl_find_spinlock_holder(const WlTrace *trace, const WlTask *task, WlRange run);
