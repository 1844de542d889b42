/* Walks the records of perf.data: a u32 type, a u16 of flags, a u16 size, and a body. */
#pragma once

#include "base/bytes.h"
#include "base/file.h"
#include "base/job.h"

/* The kernel's, since Linux 6.19: a cookie, a count and the user frames. */
#define WL_PERF_RECORD_CALLCHAIN_DEFERRED 22

/* The records that perf adds to the kernel's. */
enum {
    WL_PERF_RECORD_ATTR = 64,
    WL_PERF_RECORD_TRACING_DATA = 66,
    WL_PERF_RECORD_BUILD_ID = 67,
    WL_PERF_RECORD_FINISHED_ROUND = 68,
    WL_PERF_RECORD_AUXTRACE = 71,
    WL_PERF_RECORD_EVENT_UPDATE = 78,
    WL_PERF_RECORD_FEATURE = 80,
    WL_PERF_RECORD_COMPRESSED = 81,
    WL_PERF_RECORD_COMPRESSED2 = 83,
    /* Ours: bytes were skipped here. */
    WL_PERF_RECORD_DAMAGE = 1 << 16,
};

typedef struct {
    guint32 type;
    guint16 flags;
    WlScanner body; /* For tracing data, the bytes that follow the record. */
} WlPerfRecord;

typedef struct {
    const WlFile *file;
    guint64 offset, end;
    gboolean swap;
    WlJob *job;
    /* Returns FALSE to stop the walk. */
    gboolean (*take)(gpointer data, const WlPerfRecord *record);
    gpointer data;
    GError **error; /* Set when the walk stops at a limit. */
} WlPerfWalk;

/* Unpacks compressed records. Returns FALSE if the data ends inside a record. */
gboolean wl_perf_walk(const WlPerfWalk *walk);
/* The same over each thread's file in a folder of `perf record --threads`. */
gboolean wl_perf_walk_threads_files(WlPerfWalk walk, const char *folder);
guint64 wl_perf_size_of_threads_files(const char *folder);
/* `size` bytes of the file to free, in `scanner` too, which has overrun if they are not there. */
guint8 *wl_perf_load(const WlFile *file, guint64 offset, guint64 size, gboolean swap,
                     WlScanner *scanner);
