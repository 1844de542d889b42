#include "events/order.h"

#include "base/merge.h"

struct WlCursor {
    const WlTrace *trace;
    guint32 *positions;
    WlMerge merge;
};

guint64 wl_order_count_before(const WlTrace *trace, WlTime time)
{
    guint64 count = 0;
    for (guint i = 0; i < trace->streams->len; i++)
        count += wl_stream_count_before(wl_trace_stream(trace, i), time, 0);
    return count;
}

guint64 wl_order_row_of(const WlTrace *trace, WlEventRef event)
{
    WlTime time = wl_stream_time(event.stream, event.index);
    guint64 row = event.index;
    for (guint i = 0; i < trace->streams->len; i++)
        if (i != event.stream->id)
            row +=
                wl_stream_count_before(wl_trace_stream(trace, i), time + (i < event.stream->id), 0);
    return row;
}

static WlTime time_of_row(const WlTrace *trace, guint64 row)
{
    WlTime low = trace->start, high = trace->end;
    while (low < high) {
        WlTime middle = high - (high - low) / 2;
        if (wl_order_count_before(trace, middle) <= row)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

WlCursor *wl_cursor_new(const WlTrace *trace, guint64 row)
{
    WlCursor *cursor = g_new0(WlCursor, 1);
    cursor->trace = trace;
    cursor->positions = g_new(guint32, trace->streams->len);
    cursor->merge.heads = g_new(WlMergeHead, trace->streams->len);

    WlTime time = time_of_row(trace, row);
    guint64 ties_to_skip = row - wl_order_count_before(trace, time);
    for (guint i = 0; i < trace->streams->len; i++) {
        const WlStream *stream = wl_trace_stream(trace, i);
        guint32 position = wl_stream_count_before(stream, time, 0);
        guint32 ties = wl_stream_count_before(stream, time + 1, position) - position;
        guint32 skipped = MIN(ties, ties_to_skip);
        ties_to_skip -= skipped;
        cursor->positions[i] = position += skipped;
        if (position < stream->length)
            wl_merge_add(&cursor->merge, i, wl_stream_time(stream, position));
    }
    return cursor;
}

void wl_cursor_free(WlCursor *cursor)
{
    g_free(cursor->positions);
    g_free(cursor->merge.heads);
    g_free(cursor);
}

gboolean wl_cursor_next(WlCursor *cursor, WlEventRef *event)
{
    if (cursor->merge.count == 0)
        return FALSE;
    guint32 id = cursor->merge.heads[0].source;
    *event = (WlEventRef){wl_trace_stream(cursor->trace, id), cursor->positions[id]++};
    if (event->index + 1 < event->stream->length)
        wl_merge_advance(&cursor->merge, wl_stream_time(event->stream, event->index + 1));
    else
        wl_merge_drop(&cursor->merge);
    return TRUE;
}
