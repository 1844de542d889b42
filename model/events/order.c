#include "events/order.h"

#include "base/merge.h"

struct WlCursor {
    const WlTrace *trace;
    const WlEventSet *set;
    guint32 *positions;
    WlMerge merge;
};

static guint32 count_members_before(const WlEventSet *set, const WlStream *stream, WlTime time)
{
    return wl_event_set_rank(set, stream, wl_stream_count_before(stream, time));
}

guint64 wl_order_count_before_in(const WlTrace *trace, const WlEventSet *set, WlTime time)
{
    guint64 count = 0;
    for (guint i = 0; i < trace->streams->len; i++)
        count += count_members_before(set, wl_trace_stream(trace, i), time);
    return count;
}

guint64 wl_order_count_before(const WlTrace *trace, WlTime time)
{
    return wl_order_count_before_in(trace, NULL, time);
}

guint64 wl_order_row_in(const WlTrace *trace, const WlEventSet *set, WlEventRef event)
{
    WlTime time = wl_stream_time(event.stream, event.index);
    guint64 row = wl_event_set_rank(set, event.stream, event.index);
    for (guint i = 0; i < trace->streams->len; i++)
        if (i != event.stream->id)
            row +=
                count_members_before(set, wl_trace_stream(trace, i), time + (i < event.stream->id));
    return row;
}

static WlTime time_of_row(const WlTrace *trace, const WlEventSet *set, guint64 row)
{
    WlTime low = trace->start, high = trace->end;
    while (low < high) {
        WlTime middle = high - (high - low) / 2;
        if (wl_order_count_before_in(trace, set, middle) <= row)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

WlCursor *wl_cursor_new_in(const WlTrace *trace, const WlEventSet *set, guint64 row)
{
    WlCursor *cursor = g_new0(WlCursor, 1);
    cursor->trace = trace;
    cursor->set = set;
    cursor->positions = g_new(guint32, trace->streams->len);
    cursor->merge.heads = g_new(WlMergeHead, trace->streams->len);

    WlTime time = time_of_row(trace, set, row);
    guint64 ties_to_skip = row - wl_order_count_before_in(trace, set, time);
    for (guint i = 0; i < trace->streams->len; i++) {
        const WlStream *stream = wl_trace_stream(trace, i);
        guint32 rank = count_members_before(set, stream, time);
        guint32 ties = count_members_before(set, stream, time + 1) - rank;
        guint32 skipped = MIN(ties, ties_to_skip);
        ties_to_skip -= skipped;
        guint32 position = cursor->positions[i] = wl_event_set_select(set, stream, rank + skipped);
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
    *event = (WlEventRef){wl_trace_stream(cursor->trace, id), cursor->positions[id]};
    guint32 next = wl_event_set_next(cursor->set, event->stream, event->index + 1);
    cursor->positions[id] = next;
    if (next < event->stream->length)
        wl_merge_advance(&cursor->merge, wl_stream_time(event->stream, next));
    else
        wl_merge_drop(&cursor->merge);
    return TRUE;
}

gboolean wl_order_event_at(const WlTrace *trace, const WlEventSet *set, guint64 row,
                           WlEventRef *event)
{
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, set, row);
    return wl_cursor_next(cursor, event);
}
