/* A spinlock of a program's own leaves no event, but its holder's fate shows. */
#pragma once

#include "trace.h"

/* The time around `run` in which the task did not sleep. */
WlRange wl_time_awake(const WlTask *task, WlRange run);
/* A thread of the same process that was mostly kept off its CPU until the end of that time. */
const WlTask *wl_find_spinlock_holder(const WlTrace *trace, const WlTask *task, WlRange awake);
