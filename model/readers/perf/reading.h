/* What the parts of the perf.data reader share while they work through a file. */
#pragma once

#include "readers/perf/attrs.h"
#include "readers/perf/processes.h"
#include "readers/perf/records.h"
#include "readers/perf/switches.h"
#include "readers/spool/spool.h"

typedef struct {
    WlBuilder *builder;
    WlSpool *spool;
    WlStore *store;
    WlPerfAttrs attrs;
    WlProcesses *processes;
    /* Unwinding needs the maps, which may come later in the file; so they are read ahead. */
    gboolean has_read_ahead;
    gboolean is_folder;
    GArray *chain;
    const WlEventType *switch_type; /* Of those made from switch records. */
    WlPerfSwitches switches;

    guint64 n_events, n_damaged, n_without_cpu, n_without_format;
    guint64 lost_samples;
    gboolean has_losses, has_hardware_trace, header_damaged;
    GError *error;
} WlPerfReading;

/* features.c: the parts of the header, which a file has at its end and a pipe has as records. */
enum {
    WL_PERF_FEATURE_TRACING_DATA = 1,
    WL_PERF_FEATURE_BUILD_IDS = 2,
    WL_PERF_FEATURE_HOSTNAME = 3,
    WL_PERF_FEATURE_RELEASE = 4,
    WL_PERF_FEATURE_MACHINE = 6,
    WL_PERF_FEATURE_CPUS = 7,
    WL_PERF_FEATURE_EVENT_NAMES = 12,
};
void wl_perf_read_feature(WlPerfReading *reading, guint64 feature, WlScanner bytes);
void wl_perf_read_build_id(WlPerfReading *reading, const WlPerfRecord *record);

/* events.c: a WlPerfWalk's `take`. */
gboolean wl_perf_take_record(gpointer data, const WlPerfRecord *record);
/* Likewise, but only what happens to processes. */
gboolean wl_perf_take_change(gpointer data, const WlPerfRecord *record);
