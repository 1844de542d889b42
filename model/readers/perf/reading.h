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
    const char *folder; /* Of `perf record --threads`, or NULL. */
    WlPerfWalk records; /* Those of the first file. */
    GArray *chain;
    GHashTable *deferred; /* WlPerfDeferred; NULL until a sample refers to one. */
    GPtrArray *totals;    /* GBytes: the off-CPU totals, which wait for the last event's time. */
    guint64 latest;
    const WlEventType *switch_type; /* Of those made from switch records. */
    const WlEventType *off_cpu_type;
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

/* The user frames that samples in the kernel left to be taken at the return to user space. */
typedef struct {
    guint64 cookie, time, count;
    guint64 frames[];
} WlPerfDeferred;

/* deferred.c: NULL if the file lacks them. The first call walks the whole file. */
const WlPerfDeferred *wl_perf_find_deferred(WlPerfReading *reading, guint64 cookie);

/* events.c: call after the last record. */
void wl_perf_take_totals(WlPerfReading *reading);
/* A WlPerfWalk's `take`. */
gboolean wl_perf_take_record(gpointer data, const WlPerfRecord *record);
/* Likewise, but only what happens to processes. */
gboolean wl_perf_take_change(gpointer data, const WlPerfRecord *record);
