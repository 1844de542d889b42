/* How many events fall between given times, at a cost that follows the times, not the events. */
#pragma once

#include "events/event-set.h"

/*
 * Both add to `counts[i]` the events from `edges[i]` until `edges[i + 1]`, for i below `count`.
 * Only the members of `set` count, unless it is NULL or belongs to another trace.
 */
void wl_density_of_cpu(const WlTrace *trace, const WlEventSet *set, guint cpu, const WlTime *edges,
                       guint count, guint32 *counts);
void wl_density_of_task(const WlTrace *trace, const WlEventSet *set, const WlTask *task,
                        const WlTime *edges, guint count, guint32 *counts);

/* Sets `marks[i]` to 1 where any CPU has a member of `set`; at less cost than counting on each. */
void wl_mark_members(const WlTrace *trace, const WlEventSet *set, const WlTime *edges, guint count,
                     guint8 *marks);
