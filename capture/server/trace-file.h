/* The trace.dat that one of the kernel's buffers becomes. */
#pragma once

#include "server/reader.h"
#include "server/server.h"
#include "server/symbols.h"
#include "store/settings.h"

typedef struct {
    const WlRequest *request;
    char *tracefs, *clock;
    guint n_cpus;
    WlFormats *formats;
    WlKernelSymbols *symbols;
    gboolean is_sibling;
    WlDatWriter *writer;
    WlUsage usage;
    WlSettings *settings;
} WlTraceFile;

/* `events` may be NULL. */
WlTraceFile *wl_trace_file_new(const WlRequest *request, const char *tracefs,
                               const char *buffer_dir, const GPtrArray *events);
/* Another file of the same buffer, which borrows the first one's formats and symbols. */
WlTraceFile *wl_trace_file_new_sibling(const WlTraceFile *first, const WlRequest *request);
void wl_trace_file_free(WlTraceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTraceFile, wl_trace_file_free)

/* Call one of these two, once. The text is the buffer's `trace` file, which reading leaves
 * unchanged; it ends after as many events as its header counts, or else `max_events`, since a
 * running buffer never does. G_MAXUINT64 reads it to its end. */
WlDatBuffer *wl_trace_file_add_pages(WlTraceFile *file);
gboolean wl_trace_file_add_text(WlTraceFile *file, guint64 max_events, GError **error);

/* `reader` may be NULL. */
gboolean wl_trace_file_write(WlTraceFile *file, const WlReader *reader, GError **error);
/* The same, and tells the client. */
gboolean wl_trace_file_save(WlTraceFile *file, const WlReader *reader, GError **error);
