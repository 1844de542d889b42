/*
 * All streams as one list: by time, then by stream, then as recorded.
 *
 * The order is never stored. The number of rows before a time is a sum of binary searches, and a
 * row is found by bisecting time with that sum, so any length costs no memory and no loading time.
 */
#pragma once

#include "events/event-set.h"

typedef struct {
    const WlStream *stream;
    guint32 index;
} WlEventRef;

/* Each lists the members of `set`, or all events for NULL. The set must outlast its cursors. */

/* How many events are earlier than `time`: the row of the first one at or after it. */
guint64 wl_order_count_before_in(const WlTrace *trace, const WlEventSet *set, WlTime time);
guint64 wl_order_count_before(const WlTrace *trace, WlTime time); /* Among all. */
/* For an event that is no member, the row of the next that is. */
guint64 wl_order_row_in(const WlTrace *trace, const WlEventSet *set, WlEventRef event);

typedef struct WlCursor WlCursor;

WlCursor *wl_cursor_new_in(const WlTrace *trace, const WlEventSet *set, guint64 row);
void wl_cursor_free(WlCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlCursor, wl_cursor_free)
gboolean wl_cursor_next(WlCursor *cursor, WlEventRef *event);

/* Fails past the last row. */
gboolean wl_order_event_at(const WlTrace *trace, const WlEventSet *set, guint64 row,
                           WlEventRef *event);
