/*
 * What a reader hands its findings to.
 *
 * A reader sets the trace's format, kernel, clock, source and symbols itself, and adds types,
 * streams and events here. Each stream may be filled by a thread of its own.
 */
#pragma once

#include "readers/common/intake.h"

typedef struct {
    WlTrace *trace;
    WlJob *job;       /* The reader begins a stage up to WL_READING_SHARE, and advances it. */
    WlTime boot_time; /* When the monotonic clock read zero, if the trace counts from 1970. */
    WlRange kept;     /* Events outside are dropped, so a reader that can seek may skip them. */
    WlRange extent;   /* Of the whole file, as far as a reader knows it in advance; or empty. */

    GMutex lock;
    WlFactPlan *plans;
    GPtrArray *intakes;
    GHashTable *saved_names;
} WlBuilder;

#define WL_READING_SHARE 0.6

WlBuilder *wl_builder_new(const char *path, WlJob *job);
void wl_builder_free(WlBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlBuilder, wl_builder_free)

/* Takes `type`, whose fields must be complete. Returns NULL past the limit. Thread-safe. */
const WlEventType *wl_builder_add_type(WlBuilder *builder, WlEventType *type);
/* Raises the trace's CPU count to include `cpu`. Fails past the limits. */
WlIntake *wl_builder_add_stream(WlBuilder *builder, const char *buffer, guint64 cpu,
                                gpointer reader_data, GError **error);
/* For a reader that knows, once it has added its streams, from when to when the file runs. */
void wl_builder_set_extent(WlBuilder *builder, WlRange extent);
gboolean wl_builder_has_events_of(const WlBuilder *builder, guint type);
/* A name for a pid that no scheduler event names. */
void wl_builder_name_task(WlBuilder *builder, int pid, const char *name, gsize length);
/* Whole sentences that say what is missing. Not for the streams' threads: keep the order fixed. */
void wl_builder_warn(WlBuilder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Runs the trackers and returns the trace. */
WlTrace *wl_builder_finish(WlBuilder *builder, GError **error);
