/* What perf.data and `perf script` text have in common. */
#pragma once

#include "readers/common/builder.h"

/* "sched:sched_switch" does; "cycles:ppp" does not. */
gboolean wl_perf_names_tracepoint(const char *name);
/* Drops settings: "cpu-clock/period=2000000/" becomes "cpu-clock". */
void wl_perf_shorten_name(GString *name);
void wl_warn_of_missing_cpus(WlBuilder *builder, guint64 n_without_cpu);
