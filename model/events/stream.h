/*
 * The events of one CPU of one buffer, in time order, in ten bytes each.
 *
 * Columns hold a 32-bit time and a 32-bit location, both counted from the base of the event's
 * block, and a type. A block ends only when an offset no longer fits. The task changes seldom, so
 * it is kept per run of events. Fields stay in the file; the location leads the reader back there.
 */
#pragma once

#include "base/units.h"

typedef struct {
    guint32 first;
    WlTime time;
    guint64 location;
} WlBlock;

typedef struct {
    guint32 first;
    gint32 pid;
} WlRun;

typedef struct {
    guint32 next;  /* The first event after the gap; the stream's length if there is none. */
    guint64 count; /* 0 when the file does not say. */
} WlGap;

typedef struct {
    guint32 id;
    int cpu;
    const char *buffer; /* The instance's name; empty for the top buffer. */
    gpointer reader_data;

    guint32 length, capacity;
    guint32 *times, *locations;
    guint16 *types;
    GArray *blocks, *runs, *gaps;
} WlStream;

WlStream *wl_stream_new(guint32 id, const char *buffer, int cpu);
void wl_stream_free(WlStream *stream);
/* `time` is not before the last event's. */
void wl_stream_append(WlStream *stream, WlTime time, guint16 type, int pid, guint64 location);

WlTime wl_stream_time(const WlStream *stream, guint32 index);
guint64 wl_stream_location(const WlStream *stream, guint32 index);
int wl_stream_pid(const WlStream *stream, guint32 index);
/* The position in `runs` of the run that holds the event. */
guint32 wl_stream_find_run(const WlStream *stream, guint32 index);
/* One past the last event of a run. */
guint32 wl_stream_run_end(const WlStream *stream, guint32 run);
/* How many events are earlier than `time`. The answer is known to be at least `least`. */
guint32 wl_stream_count_before(const WlStream *stream, WlTime time, guint32 least);
