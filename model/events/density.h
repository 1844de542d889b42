/* How many events fall between given times, at a cost that follows the times, not the events. */
#pragma once

#include "events/event-set.h"

/* Both add to `counts[i]` the events from `edges[i]` until `edges[i + 1]`, for i below `count`. */
void wl_density_of_cpu(const WlTrace *trace, guint cpu, const WlTime *edges, guint count,
                       guint32 *counts);
void wl_density_of_task(const WlTrace *trace, const WlTask *task, const WlTime *edges, guint count,
                        guint32 *counts);
/* The same for the members of a set. One that belongs to another trace is ignored. */
void wl_density_of_cpu_in(const WlTrace *trace, const WlEventSet *set, guint cpu,
                          const WlTime *edges, guint count, guint32 *counts);
void wl_density_of_task_in(const WlTrace *trace, const WlEventSet *set, const WlTask *task,
                           const WlTime *edges, guint count, guint32 *counts);
