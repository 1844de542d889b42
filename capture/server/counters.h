/* Samples perf counters on each traced CPU, and writes their rates into the trace as the markers
 * "C|pid|NAME/s cpuN|value". */
#pragma once

#include "server/session.h"

typedef struct WlCounters WlCounters;

WlCounters *wl_counters_new(const WlSession *session, GError **error);
void wl_counters_start(WlCounters *counters);

/* Takes a last sample first. */
void wl_counters_free(WlCounters *counters);

/* Fails with errno set. */
gboolean wl_counters_probe_hardware(void);
