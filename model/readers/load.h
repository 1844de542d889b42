/* Opening a trace in any format. */
#pragma once

#include "trace.h"

/* Whether it can be laid over another trace. Quick for a binary format. */
gboolean wl_file_is_overlay(const WlFile *file);

/*
 * `path` may be "-", or lead into an archive. An error names the file; warnings are in the trace.
 * `job` may be NULL.
 */
WlTrace *wl_trace_load(const char *path, WlJob *job, GError **error);
/*
 * One trace with script lines or Chrome JSON laid over it, in any order; `paths` ends with NULL.
 * The trace's `path` is that of the one beneath, and warnings about the others begin with theirs.
 */
WlTrace *wl_trace_load_all(const char *const *paths, WlJob *job, GError **error);
/* Likewise, but of a file too large for memory only `part` and a margin around it. See
 * WlTrace.part. */
WlTrace *wl_trace_load_part(const char *const *paths, WlRange part, WlJob *job, GError **error);
