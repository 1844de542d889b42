/* Which task of the trace a program's thread is, and on which CPU it ran. */
#pragma once

#include "readers/slices/slices.h"

struct WlSliceThread {
    gint64 process, id;
    WlSliceThread *main;
    const char *name;
    WlSliceTrack track;
    int pid;        /* In the trace. */
    guint last_cpu; /* Its place among the WlRunners. */
};

/* Gives each WlSliceThread its pid, and tells the builder its name and process. */
gboolean wl_slice_threads_register(const GPtrArray *threads, WlBuilder *builder, GError **error);

/* Who is on each CPU, going by the streams that the trace has so far. */
typedef GArray WlRunners;

WlRunners *wl_runners_new(const WlTrace *trace);
/* 0 if it is on none. Times must not fall from call to call. */
int wl_runners_find_cpu(WlRunners *runners, WlSliceThread *thread, WlTime time);
