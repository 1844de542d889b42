/* Runs a bpftrace program beside the recording. Its lines become markers in a buffer of their own,
 * "bpftrace": at the time they give, if they begin with `nsecs`, or else when they arrived. */
#pragma once

#include "server/trace-file.h"

typedef struct WlBpftrace WlBpftrace;

/* Returns once the probes are attached. */
WlBpftrace *wl_bpftrace_new(WlTraceFile *file, GError **error);
void wl_bpftrace_free(WlBpftrace *bpftrace);

/* Readable when there are lines; -1 once the program has ended. */
int wl_bpftrace_get_fd(const WlBpftrace *bpftrace);

/* Takes the lines so far. Fails if bpftrace has. */
gboolean wl_bpftrace_read(WlBpftrace *bpftrace, GError **error);

/* Ends the program, and adds the lines of that stretch of CLOCK_MONOTONIC to the file. */
void wl_bpftrace_save(WlBpftrace *bpftrace, gint64 start_ns, gint64 end_ns);
