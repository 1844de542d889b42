/* What perf.data and `perf script` text have in common. */
#pragma once

#include "events/stack.h"
#include "readers/common/builder.h"

/* From here up, a sample's time only says that it is a total of `perf record --off-cpu`. */
#define WL_PERF_TIME_OF_TOTALS (G_MAXUINT64 << 32)
/* Off-CPU samples say nothing of who is running, so they are kept apart. */
#define WL_PERF_OFF_CPU_BUFFER "off-cpu"

/* "sched:sched_switch" does; "cycles:ppp" does not. */
gboolean wl_perf_names_tracepoint(const char *name);
/* Drops settings: "cpu-clock/period=2000000/" becomes "cpu-clock". */
void wl_perf_shorten_name(GString *name);
void wl_warn_of_missing_cpus(WlBuilder *builder, guint64 n_without_cpu);
