/* Which stack belongs to an event, and where a task left the CPU. */
#pragma once

#include "events/stack.h"
#include "kernel/pass.h"

guint64 wl_count_stacks(const WlTrace *trace);
gboolean wl_trace_has_stacks(const WlTrace *trace);

/*
 * Its WlStackFrames, innermost first, kernel and then user, without those of the tracer
 * itself; perhaps none. They last as long as `reader`. The decoder is left on some other event.
 */
GArray *wl_event_frames(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                        WlEventRef ref);
/* Their names. */
GPtrArray *wl_event_stack(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                          WlEventRef ref);
/* Likewise, for one event now and then. */
GStrv wl_event_stack_copy(const WlTrace *trace, WlDecoder *decoder, WlEventRef ref);
/* The innermost function that is not the scheduler's own, as in /proc/PID/wchan; or NULL. */
const char *wl_blocking_function(const GPtrArray *frames);
/* The length of a name without what the compiler added, as in "do_poll.constprop.0". */
gsize wl_function_stem(const char *name);

/* The switch that began the task's state at `step`. */
gboolean wl_find_switch_out(const WlTrace *trace, const WlTask *task, guint32 step,
                            WlEventRef *ref);
