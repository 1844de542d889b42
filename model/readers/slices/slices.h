/*
 * What programs say of themselves, in Perfetto's track events and in Chrome JSON: spans, counters
 * and stack samples. They come in any order and may be described only later, so all are collected
 * first. They then become the marker events of trackers/marker-text.h, and perf's samples.
 */
#pragma once

#include "readers/common/builder.h"

/* Longer texts are shortened. */
#define WL_MAX_SLICE_NAME 1024
#define WL_MAX_SLICE_ARGUMENTS 4096

typedef struct WlSlices WlSlices;
typedef struct WlSliceThread WlSliceThread;

/* Spans begin and end on one track. Starts zeroed, and must be complete by the finish. */
typedef struct {
    WlSliceThread *thread;
    gboolean is_async; /* Its spans do not nest in the thread's own. */
    const char *name;  /* For readings that have none. */
    guint32 innermost; /* The collection's own. */
} WlSliceTrack;

typedef enum {
    WL_SLICE_NONE,
    WL_SLICE_BEGIN,
    WL_SLICE_END,
    WL_SLICE_WHOLE,
    WL_SLICE_INSTANT,
    WL_SLICE_COUNT,
    WL_SLICE_REAL_COUNT,
    WL_SLICE_SAMPLE,
    WL_SLICE_STACK, /* Taken at an event, so it is no part of a profile. */
} WlSliceKind;

/* Texts come from wl_slices_name() and wl_slices_arguments(), or are NULL. */
typedef struct {
    WlTime time;
    union {
        WlTime duration;
        gint64 count; /* Of a sample, its period. */
        double real_count;
    };
    WlSliceTrack *track;
    WlSliceThread *thread; /* NULL for the track's. */
    const char *name, *category;
    union {
        const char *arguments;
        const GString *chain; /* As WL_CHAIN_LINES. */
    };
    guint32 clock;
    guint32 era; /* Changes where events were lost: a span cannot end in another. */
    guint8 kind;
    guint16 cpu_plus_one; /* 0 if not known. */
} WlSlice;

WlSlices *wl_slices_new(void);
void wl_slices_free(WlSlices *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSlices, wl_slices_free)

const char *wl_slices_name(WlSlices *self, const char *text, gsize length);
const char *wl_slices_arguments(WlSlices *self, const GString *text);

/* Thread 0 is the main one. Ids that no kernel could have given are replaced by made-up ones. */
WlSliceThread *wl_slices_thread(WlSlices *self, gint64 process, gint64 id);
/* An id for a process or thread that has only a name. */
gint64 wl_slices_id_of_name(WlSlices *self, const char *name);
/* A process's name is a fallback for its main thread's. */
void wl_slice_thread_name(WlSliceThread *thread, const char *name, gboolean is_fallback);
WlSliceTrack *wl_slice_thread_track(WlSliceThread *thread);
/* The track of the asynchronous spans that `key` pairs. */
WlSliceTrack *wl_slices_async_track(WlSlices *self, const char *key);

/* By the letter of Chrome's Trace Event Format. */
WlSliceKind wl_slice_kind_of_phase(int phase, gboolean *is_async);
void wl_slices_add(WlSlices *self, const WlSlice *slice);
guint wl_slices_count(const WlSlices *self);
/* For moving them all to the trace's clock. */
WlSlice *wl_slices_nth(WlSlices *self, guint index);

/* Adds them to the trace, after its other streams are complete, as the buffer `buffer`. */
gboolean wl_slices_finish(WlSlices *self, WlBuilder *builder, const char *buffer, GError **error);
