#include "kernel/silence.h"

#define MOST_SEARCHES 1000

WlRange wl_silence_at(const WlTrace *trace, int cpu, WlTime time)
{
    const GPtrArray *streams = trace->cpus[cpu].streams;
    WlRange silence = WL_ALL_TIME;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        guint32 next = wl_stream_count_before(stream, time + 1, 0);
        if (next > 0)
            silence.from = MAX(silence.from, wl_stream_time(stream, next - 1));
        if (next < stream->length)
            silence.to = MIN(silence.to, wl_stream_time(stream, next));
    }
    return silence;
}

WlRange wl_longest_silence(const WlTrace *trace, int cpu, WlRange range)
{
    WlRange longest = {range.from, range.from};
    guint cost = trace->cpus[cpu].streams->len + 1;
    for (guint spent = 0; range.from < range.to && spent < MOST_SEARCHES; spent += cost) {
        WlTime next = MIN(wl_silence_at(trace, cpu, range.from).to, range.to);
        if (next - range.from > longest.to - longest.from)
            longest = (WlRange){range.from, next};
        range.from = next;
    }
    return longest;
}
