#include "kernel/silence.h"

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

/* It looks only once in each `least` of time, since a silence that long cannot lie in between. */
WlRange wl_longest_silence(const WlTrace *trace, int cpu, WlRange range, WlTime least)
{
    WlRange longest = {0};
    least = MAX(least, 1);
    while (range.to - range.from >= least) {
        WlRange next = wl_silence_at(trace, cpu, range.from + least - 1);
        next = (WlRange){MAX(next.from, range.from), MIN(next.to, range.to)};
        if (wl_range_length(next) >= least) {
            longest = next;
            least = wl_range_length(next) + 1;
        }
        range.from = next.to;
    }
    return longest;
}
