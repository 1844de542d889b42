#include "store/stream.h"

#include "base/column.h"
#include "base/compare.h"

#define MOVED_AT_ONCE (1u << 20)

WlStream *wl_stream_new(guint32 id, const char *buffer, int cpu)
{
    WlStream *stream = g_aligned_alloc0(1, sizeof *stream, WL_CACHE_LINE_SIZE);
    stream->id = id;
    stream->buffer = buffer;
    stream->cpu = cpu;
    stream->last_pid = G_MININT32;
    stream->blocks = wl_array_new(sizeof(WlBlock));
    stream->anchors = wl_array_new(sizeof(WlAnchor));
    stream->runs = wl_array_new(sizeof(WlRun));
    stream->gaps = g_array_new(FALSE, FALSE, sizeof(WlGap));
    return stream;
}

void wl_stream_free(WlStream *stream)
{
    wl_stream_set_capacity(stream, 0);
    wl_array_free(stream->blocks);
    wl_array_free(stream->anchors);
    wl_array_free(stream->runs);
    g_array_unref(stream->gaps);
    g_aligned_free(stream);
}

void wl_stream_set_capacity(WlStream *stream, guint32 capacity)
{
    WL_RESIZE_COLUMN(stream->times, stream->capacity, capacity);
    WL_RESIZE_COLUMN(stream->locations, stream->capacity, capacity);
    WL_RESIZE_COLUMN(stream->types, stream->capacity, capacity);
    stream->capacity = capacity;
}

void wl_stream_make_way(WlStream *stream, WlTime time, int pid, guint64 location)
{
    guint32 index = stream->length;
    if (index == stream->capacity)
        wl_stream_set_capacity(stream, MAX(wl_column_next_capacity(index), 256));
    if (index == 0 || time - stream->last_block.time > G_MAXUINT32) {
        stream->last_block = (WlBlock){index, time};
        WL_APPEND(stream->blocks, stream->last_block);
    }
    if (index == 0 || location - stream->last_anchor.location > G_MAXUINT16) {
        stream->last_anchor = (WlAnchor){index, location};
        WL_APPEND(stream->anchors, stream->last_anchor);
    }
    if (pid != stream->last_pid) {
        WlRun run = {index, pid};
        WL_APPEND(stream->runs, run);
        stream->last_pid = pid;
    }
}

static void join_holders(WlArray *to, const WlArray *from, guint32 n_skipped, guint32 shift)
{
    guint32 joint = to->len;
    wl_array_append(to, from->data + n_skipped * from->element_size, from->len - n_skipped);
    for (gsize i = joint; i < to->len; i++)
        *(guint32 *)(to->data + i * to->element_size) += shift;
}

void wl_stream_join(WlStream *stream, WlStream *sequel)
{
    guint32 joint = stream->length;
    stream->length += sequel->length;
    wl_stream_set_capacity(stream, stream->length);
    /* From the end, so that the sequel's memory is given back on the way. */
    while (sequel->length > 0) {
        guint32 count = MIN(sequel->length, MOVED_AT_ONCE), first = sequel->length - count;
        memcpy(stream->times + joint + first, sequel->times + first, count * sizeof *sequel->times);
        memcpy(stream->locations + joint + first, sequel->locations + first,
               count * sizeof *sequel->locations);
        memcpy(stream->types + joint + first, sequel->types + first, count * sizeof *sequel->types);
        wl_stream_set_capacity(sequel, sequel->length = first);
    }
    join_holders(stream->blocks, sequel->blocks, 0, joint);
    join_holders(stream->anchors, sequel->anchors, 0, joint);
    join_holders(stream->runs, sequel->runs, wl_stream_pid(sequel, 0) == stream->last_pid, joint);
    stream->last_block = g_array_index(stream->blocks, WlBlock, stream->blocks->len - 1);
    stream->last_anchor = g_array_index(stream->anchors, WlAnchor, stream->anchors->len - 1);
    stream->last_pid = sequel->last_pid;
    for (guint i = 0; i < sequel->gaps->len; i++) {
        WlGap gap = g_array_index(sequel->gaps, WlGap, i);
        gap.next += joint;
        g_array_append_val(stream->gaps, gap);
    }
}

WlRange wl_streams_extent(const GPtrArray *streams)
{
    WlRange extent = {WL_TIME_MAX, WL_NO_TIME};
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        if (stream->length > 0)
            extent = (WlRange){MIN(extent.from, wl_stream_time(stream, 0)),
                               MAX(extent.to, wl_stream_time(stream, stream->length - 1))};
    }
    return extent;
}

guint32 wl_stream_find_run(const WlStream *stream, guint32 index)
{
    return wl_stream_find_holder(stream->runs, sizeof(WlRun), index);
}

int wl_stream_pid(const WlStream *stream, guint32 index)
{
    return g_array_index(stream->runs, WlRun, wl_stream_find_run(stream, index)).pid;
}

guint32 wl_stream_run_end(const WlStream *stream, guint32 run)
{
    return run + 1 < stream->runs->len ? g_array_index(stream->runs, WlRun, run + 1).first
                                       : stream->length;
}

guint32 wl_stream_count_before(const WlStream *stream, WlTime time)
{
    const WlBlock *blocks = (const WlBlock *)stream->blocks->data;
    guint32 next = WL_BISECT_NEARBY(i, blocks, stream->blocks->len, blocks[i].time < time);
    if (next == 0)
        return 0;
    const WlBlock *block = &blocks[next - 1];
    const guint32 *offsets = stream->times + block->first;
    guint32 end = next < stream->blocks->len ? blocks[next].first : stream->length;
    return block->first +
           WL_BISECT_NEARBY(i, stream, end - block->first, offsets[i] < time - block->time);
}

/* One search among a block's offsets. Its answer lies within `length` places from the lowest. */
typedef struct {
    guint32 length;
    WlTime offset;
} Search;

/* The searches advance in step, so that their cache misses overlap. */
void wl_stream_count_before_each(const WlStream *stream, const WlTime *times, guint count,
                                 guint32 *indices)
{
    if (count == 0)
        return;
    const WlBlock *blocks = (const WlBlock *)stream->blocks->data;
    guint32 least = wl_stream_count_before(stream, times[0]), longest = 1;
    guint32 most = wl_stream_count_before(stream, times[count - 1]);
    g_autofree Search *searches = g_new(Search, count);
    for (guint i = 0; i < count; i++) {
        guint32 next = WL_BISECT_NEARBY(b, blocks, stream->blocks->len, blocks[b].time < times[i]);
        guint32 end = next < stream->blocks->len ? MIN(blocks[next].first, most) : most;
        indices[i] = next ? MAX(blocks[next - 1].first, least) : 0;
        searches[i] = (Search){end - indices[i] + 1, next ? times[i] - blocks[next - 1].time : 0};
        longest = MAX(longest, searches[i].length);
    }
    for (const guint32 *offsets = stream->times; longest > 1; longest -= longest / 2) {
        for (guint i = 0; i < count; i++) {
            guint32 half = searches[i].length / 2;
            if (half > 0)
                indices[i] += (offsets[indices[i] + half - 1] < searches[i].offset) * half;
            searches[i].length -= half;
        }
    }
}
