/*
 * The events of several traces as one list: by time on a shared axis, then by trace, then as in
 * events/order.h. Like that order it is never stored.
 */
#pragma once

#include "events/order.h"
#include "filter/filter.h"

#define WL_MAX_LISTED_TRACES 33

typedef struct {
    const WlTrace *trace;
    WlTime offset;            /* Added to its times. */
    const WlEventSet *events; /* NULL for all. */
} WlListingPart;

/* It only borrows its traces and sets, unless it comes from wl_listing_copy(). */
typedef struct {
    guint n_parts;
    WlListingPart parts[WL_MAX_LISTED_TRACES];
} WlListing;

/* An event of part `source`. Its stream is NULL for none. */
typedef struct {
    guint source;
    WlEventRef ref;
} WlListed;

WlListing *wl_listing_copy(const WlListing *listing);
void wl_listing_free(WlListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlListing, wl_listing_free)

guint64 wl_listing_count(const WlListing *listing);
guint64 wl_listing_count_before(const WlListing *listing, WlTime time);
gboolean wl_listing_has(const WlListing *listing, WlListed event);
WlTime wl_listing_time_of(const WlListing *listing, WlListed event);
/* For an event that is not listed, the line of the next that is. */
guint64 wl_listing_line_of(const WlListing *listing, WlListed event);
/* None past the last line. */
WlListed wl_listing_event_at(const WlListing *listing, guint64 line);

typedef struct WlListingCursor WlListingCursor;

WlListingCursor *wl_listing_cursor_new(const WlListing *listing, guint64 line);
void wl_listing_cursor_free(WlListingCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlListingCursor, wl_listing_cursor_free)
gboolean wl_listing_cursor_next(WlListingCursor *cursor, WlListed *event);

/* A WlFilter for each part; NULL if the text has an error. */
GPtrArray *wl_listing_parse_filter(const WlListing *listing, const char *text, WlPlace *fault,
                                   GError **error);
/* Leaves in a copy only the events that pass. */
gboolean wl_listing_narrow(WlListing *listing, const GPtrArray *filters, WlJob *job,
                           GError **error);
