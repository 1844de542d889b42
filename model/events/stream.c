#include "events/stream.h"

#define LAST(array, type) (&g_array_index(array, type, (array)->len - 1))

WlStream *wl_stream_new(guint32 id, const char *buffer, int cpu)
{
    WlStream *stream = g_new0(WlStream, 1);
    stream->id = id;
    stream->buffer = buffer;
    stream->cpu = cpu;
    stream->blocks = g_array_new(FALSE, FALSE, sizeof(WlBlock));
    stream->runs = g_array_new(FALSE, FALSE, sizeof(WlRun));
    stream->gaps = g_array_new(FALSE, FALSE, sizeof(WlGap));
    return stream;
}

void wl_stream_free(WlStream *stream)
{
    g_free(stream->times);
    g_free(stream->locations);
    g_free(stream->types);
    g_array_unref(stream->blocks);
    g_array_unref(stream->runs);
    g_array_unref(stream->gaps);
    g_free(stream);
}

/* Large columns grow by remapping, and their unused end is never touched, so it costs nothing. */
static void grow(WlStream *stream)
{
    stream->capacity = CLAMP(2 * (guint64)stream->capacity, 256, G_MAXUINT32);
    stream->times = g_renew(guint32, stream->times, stream->capacity);
    stream->locations = g_renew(guint32, stream->locations, stream->capacity);
    stream->types = g_renew(guint16, stream->types, stream->capacity);
}

void wl_stream_append(WlStream *stream, WlTime time, guint16 type, int pid, guint64 location)
{
    guint32 index = stream->length;
    if (G_UNLIKELY(index == stream->capacity))
        grow(stream);
    if (G_UNLIKELY(index == 0 || time - LAST(stream->blocks, WlBlock)->time > G_MAXUINT32 ||
                   location - LAST(stream->blocks, WlBlock)->location > G_MAXUINT32)) {
        WlBlock block = {index, time, location};
        g_array_append_val(stream->blocks, block);
    }
    if (index == 0 || LAST(stream->runs, WlRun)->pid != pid) {
        WlRun run = {index, pid};
        g_array_append_val(stream->runs, run);
    }
    const WlBlock *block = LAST(stream->blocks, WlBlock);
    stream->times[index] = time - block->time;
    stream->locations[index] = location - block->location;
    stream->types[index] = type;
    stream->length++;
}

/* Blocks and runs both begin with the index of their first event. */
static inline guint32 find_holder(const GArray *array, gsize element_size, guint32 index)
{
    guint32 low = 0;
    for (guint32 count = array->len; count > 1;) {
        guint32 half = count / 2;
        if (*(const guint32 *)(array->data + (low + half) * element_size) <= index)
            low += half;
        count -= half;
    }
    return low;
}

static const WlBlock *find_block(const WlStream *stream, guint32 index)
{
    guint32 block = find_holder(stream->blocks, sizeof(WlBlock), index);
    return &g_array_index(stream->blocks, WlBlock, block);
}

WlTime wl_stream_time(const WlStream *stream, guint32 index)
{
    return find_block(stream, index)->time + stream->times[index];
}

guint64 wl_stream_location(const WlStream *stream, guint32 index)
{
    return find_block(stream, index)->location + stream->locations[index];
}

guint32 wl_stream_find_run(const WlStream *stream, guint32 index)
{
    return find_holder(stream->runs, sizeof(WlRun), index);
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

guint32 wl_stream_count_before(const WlStream *stream, WlTime time, guint32 least)
{
    const WlBlock *blocks = (const WlBlock *)stream->blocks->data;
    guint32 low = 0, high = stream->blocks->len;
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (blocks[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return 0;

    const WlBlock *block = &blocks[low - 1];
    WlTime offset = time - block->time;
    high = low < stream->blocks->len ? blocks[low].first : stream->length;
    low = CLAMP(least, block->first, high);
    /* Callers move left to right, so the answer is usually near `least`. */
    for (guint64 stride = 1; stride < high - low; stride *= 4) {
        if (stream->times[low + stride] >= offset) {
            high = low + stride;
            break;
        }
        low += stride;
    }
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (stream->times[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
