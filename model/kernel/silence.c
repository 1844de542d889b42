#include "kernel/silence.h"

#define MOST_STEPS 1000

WlRange wl_silence_at(const WlTrace *trace, int cpu, WlTime time)
{
    const GPtrArray *streams = trace->cpus[cpu].streams;
    WlRange silence = WL_ALL_TIME;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        guint32 next = wl_stream_count_before(stream, time + 1);
        if (next > 0)
            silence.from = MAX(silence.from, wl_stream_time(stream, next - 1));
        if (next < stream->length)
            silence.to = MIN(silence.to, wl_stream_time(stream, next));
    }
    return silence;
}

gboolean wl_all_cpus_were_silent(const WlTrace *trace, WlRange range)
{
    WlTime length = wl_range_length(range);
    if (length == 0 || trace->has_unrecorded_cpus)
        return FALSE;
    for (int cpu = 0; cpu < (int)trace->n_cpus; cpu++) {
        WlRange own = wl_silence_at(trace, cpu, wl_range_middle(range));
        if (MIN(own.to, range.to) - MAX(own.from, range.from) < length - length / 4)
            return FALSE;
    }
    return TRUE;
}

/* A place in a stream, which only moves on. */
typedef struct {
    const WlStream *stream;
    guint32 next, block_end;
    WlTime base;
} Cursor;

static inline WlTime first_after(Cursor *at, WlTime time)
{
    const WlStream *stream = at->stream;
    for (; at->next < stream->length; at->next++) {
        if (at->next >= at->block_end) {
            const WlBlock *block = wl_stream_find_block(stream, at->next);
            at->base = block->time;
            at->block_end =
                block->first == stream->last_block.first ? stream->length : block[1].first;
        }
        if (at->base + stream->times[at->next] > time)
            return at->base + stream->times[at->next];
    }
    return WL_TIME_MAX;
}

WlRange wl_longest_silence(const WlTrace *trace, int cpu, WlRange range)
{
    const GPtrArray *streams = trace->cpus[cpu].streams;
    g_autofree Cursor *cursors = g_new(Cursor, streams->len);
    for (guint i = 0; i < streams->len; i++)
        cursors[i] = (Cursor){.stream = streams->pdata[i],
                              .next = wl_stream_count_before(streams->pdata[i], range.from + 1)};
    WlRange longest = {range.from, range.from};
    for (guint spent = 0; range.from < range.to && spent < MOST_STEPS; spent += streams->len + 1) {
        WlTime next = range.to;
        for (guint i = 0; i < streams->len; i++) {
            WlTime own = first_after(&cursors[i], range.from);
            next = MIN(next, own);
        }
        if (next - range.from > longest.to - longest.from)
            longest = (WlRange){range.from, next};
        range.from = next;
    }
    return longest;
}
