#include "filter/listing.h"

struct WlListingCursor {
    WlListing listing;
    WlCursor *cursors[WL_MAX_LISTED_TRACES];
    WlEventRef heads[WL_MAX_LISTED_TRACES];
};

WlListing *wl_listing_copy(const WlListing *listing)
{
    for (guint i = 0; i < listing->n_parts; i++) {
        wl_trace_ref(listing->parts[i].trace);
        if (listing->parts[i].events)
            wl_event_set_ref(listing->parts[i].events);
    }
    return g_memdup2(listing, sizeof *listing);
}

static void take_events(WlListingPart *part, WlEventSet *events)
{
    if (part->events)
        wl_event_set_unref((WlEventSet *)part->events);
    part->events = events;
}

void wl_listing_free(WlListing *listing)
{
    for (guint i = 0; i < listing->n_parts; i++) {
        take_events(&listing->parts[i], NULL);
        wl_trace_unref((WlTrace *)listing->parts[i].trace);
    }
    g_free(listing);
}

guint64 wl_listing_count(const WlListing *listing)
{
    guint64 count = 0;
    for (guint i = 0; i < listing->n_parts; i++)
        count += wl_event_set_count(listing->parts[i].events, listing->parts[i].trace);
    return count;
}

static guint64 count_in_part(const WlListingPart *part, WlTime time)
{
    WlTime from = part->trace->start + part->offset, to = part->trace->end + part->offset + 1;
    return wl_order_count_before_in(part->trace, part->events,
                                    CLAMP(time, from, to) - part->offset);
}

guint64 wl_listing_count_before(const WlListing *listing, WlTime time)
{
    guint64 count = 0;
    for (guint i = 0; i < listing->n_parts; i++)
        count += count_in_part(&listing->parts[i], time);
    return count;
}

gboolean wl_listing_has(const WlListing *listing, WlListed event)
{
    return wl_event_set_has(listing->parts[event.source].events, event.ref.stream, event.ref.index);
}

WlTime wl_listing_time_of(const WlListing *listing, WlListed event)
{
    return wl_stream_time(event.ref.stream, event.ref.index) + listing->parts[event.source].offset;
}

guint64 wl_listing_line_of(const WlListing *listing, WlListed event)
{
    WlTime time = wl_listing_time_of(listing, event);
    guint64 line = 0;
    for (guint i = 0; i < listing->n_parts; i++) {
        const WlListingPart *part = &listing->parts[i];
        line += i == event.source ? wl_order_row_in(part->trace, part->events, event.ref)
                                  : count_in_part(part, time + (i < event.source));
    }
    return line;
}

static WlTime time_of_line(const WlListing *listing, guint64 line)
{
    WlTime low = G_MAXINT64, high = G_MININT64;
    for (guint i = 0; i < listing->n_parts; i++) {
        low = MIN(low, listing->parts[i].trace->start + listing->parts[i].offset);
        high = MAX(high, listing->parts[i].trace->end + listing->parts[i].offset);
    }
    while (low < high) {
        WlTime middle = high - (high - low) / 2;
        if (wl_listing_count_before(listing, middle) <= line)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* How many of each part's events come before the line. */
static void share_out(const WlListing *listing, guint64 line, guint64 *rows)
{
    if (listing->n_parts == 1) {
        rows[0] = line;
        return;
    }
    WlTime time = time_of_line(listing, line);
    guint64 ties_left = line - wl_listing_count_before(listing, time);
    for (guint i = 0; i < listing->n_parts; i++) {
        guint64 before = count_in_part(&listing->parts[i], time);
        guint64 ties = count_in_part(&listing->parts[i], time + 1) - before;
        rows[i] = before + MIN(ties, ties_left);
        ties_left -= rows[i] - before;
    }
}

static void advance(WlListingCursor *cursor, guint source)
{
    if (!wl_cursor_next(cursor->cursors[source], &cursor->heads[source]))
        cursor->heads[source].stream = NULL;
}

WlListingCursor *wl_listing_cursor_new(const WlListing *listing, guint64 line)
{
    WlListingCursor *cursor = g_new0(WlListingCursor, 1);
    guint64 rows[WL_MAX_LISTED_TRACES] = {0};
    share_out(listing, line, rows);
    cursor->listing = *listing;
    for (guint i = 0; i < listing->n_parts; i++) {
        const WlListingPart *part = &listing->parts[i];
        cursor->cursors[i] = wl_cursor_new_in(part->trace, part->events, rows[i]);
        advance(cursor, i);
    }
    return cursor;
}

void wl_listing_cursor_free(WlListingCursor *cursor)
{
    for (guint i = 0; i < cursor->listing.n_parts; i++)
        wl_cursor_free(cursor->cursors[i]);
    g_free(cursor);
}

gboolean wl_listing_cursor_next(WlListingCursor *cursor, WlListed *event)
{
    const WlListing *listing = &cursor->listing;
    *event = (WlListed){0};
    for (guint i = 0; i < listing->n_parts; i++) {
        WlListed head = {i, cursor->heads[i]};
        if (head.ref.stream && (!event->ref.stream || wl_listing_time_of(listing, head) <
                                                          wl_listing_time_of(listing, *event)))
            *event = head;
    }
    if (event->ref.stream)
        advance(cursor, event->source);
    return event->ref.stream != NULL;
}

WlListed wl_listing_event_at(const WlListing *listing, guint64 line)
{
    g_autoptr(WlListingCursor) cursor = wl_listing_cursor_new(listing, line);
    WlListed event;
    wl_listing_cursor_next(cursor, &event);
    return event;
}

GPtrArray *wl_listing_parse_filter(const WlListing *listing, const char *text, WlPlace *fault,
                                   GError **error)
{
    const WlTrace *traces[WL_MAX_LISTED_TRACES + 1] = {0};
    for (guint i = 0; i < listing->n_parts; i++)
        traces[i] = listing->parts[i].trace;
    g_autoptr(GPtrArray) filters = g_ptr_array_new_with_free_func((GDestroyNotify)wl_filter_free);
    for (guint i = 0; i < listing->n_parts; i++) {
        WlFilter *filter = wl_filter_parse_among(traces[i], traces, text, fault, error);
        if (!filter)
            return NULL;
        g_ptr_array_add(filters, filter);
    }
    return g_steal_pointer(&filters);
}

gboolean wl_listing_narrow(WlListing *listing, const GPtrArray *filters, WlJob *job, GError **error)
{
    for (guint i = 0; i < listing->n_parts; i++) {
        WlEventSet *passed = wl_filter_run(filters->pdata[i], listing->parts[i].events, job, error);
        if (!passed)
            return FALSE;
        take_events(&listing->parts[i], passed);
    }
    return TRUE;
}
