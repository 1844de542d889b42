/* What perf.data and `perf script` text have in common. */
#pragma once

#include "readers/builder.h"

/* "sched:sched_switch" does; "cycles:ppp" does not. */
gboolean wl_perf_names_tracepoint(const char *name);
/* Drops settings: "cpu-clock/period=2000000/" becomes "cpu-clock". */
void wl_perf_shorten_name(GString *name);
/* The prev_state of a sched_switch made from a switch record, which tells no more than this. */
const char *wl_perf_switch_state(gint64 pid, gboolean preempted);
void wl_perf_warn_of_limits(WlBuilder *builder, guint64 n_without_cpu, guint64 n_unplaced_switches,
                            gboolean sees_only_some_tasks);
