/*
 * The events of one CPU of one buffer, in time order, in eight bytes each.
 *
 * Columns hold a type, a 32-bit time counted from the event's block, and a 16-bit location counted
 * from its anchor. A new block or anchor begins when the offset no longer fits. The task
 * changes seldom, so it is kept per run of events. Fields stay in the file; the location leads the
 * reader back there.
 */
#pragma once

#include "base/column.h"
#include "base/nearby.h"
#include "base/units.h"

typedef struct {
    guint32 first;
    WlTime time;
} WlBlock;

typedef struct {
    guint32 first;
    guint64 location;
} WlAnchor;

typedef struct {
    guint32 first;
    gint32 pid;
} WlRun;

typedef struct {
    guint32 next;  /* The first event after the gap; the stream's length if there is none. */
    guint64 count; /* 0 when the file does not say. */
} WlGap;

/* What one thread writes at every event gets cache lines of its own. */
#define WL_CACHE_LINE_SIZE 64

typedef struct {
    _Alignas(WL_CACHE_LINE_SIZE) guint32 id;
    int cpu;
    const char *buffer; /* The instance's name; empty for the top buffer. */
    guint source;       /* Its index among the trace's. */
    gpointer reader_data;

    guint32 length, capacity;
    guint32 *times;
    guint16 *locations, *types;
    WlArray *blocks, *anchors, *runs;
    GArray *gaps;
    WlBlock last_block;
    WlAnchor last_anchor;
    gint32 last_pid;
} WlStream;

WlStream *wl_stream_new(guint32 id, const char *buffer, int cpu);
void wl_stream_free(WlStream *stream);
/* Makes room for this many events in all, or gives back what is unused. */
void wl_stream_set_capacity(WlStream *stream, guint32 capacity);
/* The slow path of wl_stream_append(). */
void wl_stream_make_way(WlStream *stream, WlTime time, int pid, guint64 location);

/* Moves here the events and gaps of `sequel`, which has some, and none before the last of these. */
void wl_stream_join(WlStream *stream, WlStream *sequel);

/* `time` is not before the last event's. */
static inline void wl_stream_append(WlStream *stream, WlTime time, guint16 type, int pid,
                                    guint64 location)
{
    guint32 index = stream->length;
    if (G_UNLIKELY(index == stream->capacity || pid != stream->last_pid ||
                   time - stream->last_block.time > G_MAXUINT32 ||
                   location - stream->last_anchor.location > G_MAXUINT16))
        wl_stream_make_way(stream, time, pid, location);
    stream->times[index] = time - stream->last_block.time;
    stream->locations[index] = location - stream->last_anchor.location;
    stream->types[index] = type;
    stream->length = index + 1;
}

/* Blocks, anchors and runs all begin with the index of their first event. */
static inline guint32 wl_stream_find_holder(const WlArray *array, gsize element_size, guint32 index)
{
    guint32 next = WL_BISECT_NEARBY(i, array, array->len,
                                    *(const guint32 *)(array->data + i * element_size) <= index);
    return MAX(next, 1) - 1;
}

/* Likewise, but quicker when the answer is `guess` or one of the next few. */
static inline guint32 wl_stream_find_holder_near(const WlArray *array, gsize element_size,
                                                 guint32 index, guint32 guess)
{
    const char *at = array->data + guess * element_size;
    for (guint step = 0; step < 4 && *(const guint32 *)at <= index; step++, guess++) {
        at += element_size;
        if (guess + 1 == array->len || *(const guint32 *)at > index)
            return guess;
    }
    return wl_stream_find_holder(array, element_size, index);
}

static inline const WlBlock *wl_stream_find_block(const WlStream *stream, guint32 index)
{
    guint32 block = wl_stream_find_holder(stream->blocks, sizeof(WlBlock), index);
    return &g_array_index(stream->blocks, WlBlock, block);
}

static inline WlTime wl_stream_time(const WlStream *stream, guint32 index)
{
    return wl_stream_find_block(stream, index)->time + stream->times[index];
}

/* `block` speeds up a scan: start it at 0, and keep it between calls. */
static inline WlTime wl_stream_time_near(const WlStream *stream, guint32 index, guint32 *block)
{
    *block = wl_stream_find_holder_near(stream->blocks, sizeof(WlBlock), index, *block);
    return g_array_index(stream->blocks, WlBlock, *block).time + stream->times[index];
}

/* Likewise with `anchor`. */
static inline guint64 wl_stream_location(const WlStream *stream, guint32 index, guint32 *anchor)
{
    *anchor = wl_stream_find_holder_near(stream->anchors, sizeof(WlAnchor), index, *anchor);
    return g_array_index(stream->anchors, WlAnchor, *anchor).location + stream->locations[index];
}

/* From the first event of any to the last; from WL_TIME_MAX to WL_NO_TIME if all are empty. */
WlRange wl_streams_extent(const GPtrArray *streams);
int wl_stream_pid(const WlStream *stream, guint32 index);
/* The position in `runs` of the run that holds the event. */
guint32 wl_stream_find_run(const WlStream *stream, guint32 index);
/* One past the last event of a run. */
guint32 wl_stream_run_end(const WlStream *stream, guint32 run);
/* How many events are earlier than `time`. */
guint32 wl_stream_count_before(const WlStream *stream, WlTime time);
/* The same for each of `count` ascending times, into `indices`. */
void wl_stream_count_before_each(const WlStream *stream, const WlTime *times, guint count,
                                 guint32 *indices);
