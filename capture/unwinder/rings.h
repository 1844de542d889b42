/* perf's events for user stacks, and the ring on each CPU that they write to. */
#pragma once

#include "symbols/unwind.h"
#include "unwinder/unwinder.h"

#include <linux/perf_event.h>
#include <poll.h>

typedef struct WlRings WlRings;

/* A record as the kernel wrote it. */
typedef struct {
    guint64 time_ns;
    guint cpu;
    struct perf_event_header header;
    guint8 body[];
} WlPerfRecord;

typedef struct {
    WlStackKind kind;
    int pid, tid;
    const guint8 *kernel_frames;
    guint64 n_kernel_frames;
    WlUserState user;
} WlStackSample;

/* For these threads and all that they start; for the whole machine if there are none. */
WlRings *wl_rings_open(const WlUnwinderJob *job, const GArray *threads, GError **error);
void wl_rings_stop(WlRings *self);
/* Adds a struct pollfd for each ring. */
void wl_rings_add_sources(const WlRings *self, GArray *sources);
/* Empties them, adding a WlPerfRecord to free for each record. */
void wl_rings_read(WlRings *self, GPtrArray *records);
gboolean wl_rings_parse_sample(const WlRings *self, const WlPerfRecord *record,
                               WlStackSample *sample);

static inline WlScanner wl_perf_record_body(const WlPerfRecord *record)
{
    return (WlScanner){record->body, record->header.size - sizeof record->header, FALSE, FALSE};
}
