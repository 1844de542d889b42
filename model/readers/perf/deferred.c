#include "readers/perf/reading.h"

/* A cookie is a CPU's number in its lower half, and a count in its upper. */
static guint hash_cookie(gconstpointer cookie)
{
    return (guint)(*(const guint64 *)cookie * 0x9e3779b97f4a7c15u >> 32);
}

static gboolean collect(gpointer data, const WlPerfRecord *record)
{
    WlPerfReading *reading = data;
    WlScanner body = record->body;
    if (record->type != WL_PERF_RECORD_CALLCHAIN_DEFERRED)
        return TRUE;
    guint64 cookie = wl_scan_number(&body, 8), count = wl_scan_number(&body, 8);
    if (body.overrun || count > body.left / 8)
        return TRUE;
    WlPerfDeferred *deferred = g_malloc(sizeof *deferred + 8 * count);
    deferred->cookie = cookie;
    WlPerfSample trailer;
    wl_perf_parse_trailer(&reading->attrs, record->body, &trailer);
    deferred->time = trailer.time;
    deferred->count = count;
    for (guint64 i = 0; i < count; i++)
        deferred->frames[i] = wl_scan_number(&body, 8);
    g_hash_table_add(reading->deferred, deferred);
    return TRUE;
}

const WlPerfDeferred *wl_perf_find_deferred(WlPerfReading *reading, guint64 cookie)
{
    if (!reading->deferred) {
        WlPerfWalk walk = reading->records;
        walk.take = collect;
        reading->deferred = g_hash_table_new_full(hash_cookie, g_int64_equal, g_free, NULL);
        walk.error = NULL; /* The main walk meets the same limit. */
        wl_perf_walk(&walk);
        if (reading->folder)
            wl_perf_walk_threads_files(walk, reading->folder);
    }
    return g_hash_table_lookup(reading->deferred, &cookie);
}
