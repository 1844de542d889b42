/* KernelShark marks an event by its row in the list, where each loss of events is a row too. */
#include <glib/gi18n-lib.h>

#include "session/format.h"

/* A loss is listed this many nanoseconds before the event that follows it. */
#define LEAD_OF_LOSS 10

static guint64 count_losses_before(const WlListingPart *part, WlTime time)
{
    guint64 count = 0;
    for (guint id = 0; id < part->trace->streams->len; id++) {
        const WlStream *stream = wl_trace_stream(part->trace, id);
        for (guint i = 0; i < stream->gaps->len; i++) {
            guint32 next = g_array_index(stream->gaps, WlGap, i).next;
            count += next < stream->length &&
                     wl_stream_time(stream, next) + part->offset - LEAD_OF_LOSS < time;
        }
    }
    return count;
}

static guint64 count_rows_before(const WlListing *listing, WlTime time)
{
    guint64 count = wl_listing_count_before(listing, time);
    for (guint i = 0; i < listing->n_parts; i++)
        count += count_losses_before(&listing->parts[i], time);
    return count;
}

WlTime wl_time_of_imported_row(const WlScene *scene, guint64 row)
{
    WlListing all = wl_scene_listing(scene, NULL);
    WlRange range = wl_scene_extent(scene);
    GStrv overlays = wl_scene_source(scene, 0)->overlays;
    if (wl_trace_is_part(scene->trace) || (overlays && *overlays) ||
        count_rows_before(&all, range.to + 1) <= row)
        return WL_NO_TIME;
    while (range.from < range.to) {
        WlTime middle = range.to - (range.to - range.from) / 2;
        if (count_rows_before(&all, middle) <= row)
            range.from = middle;
        else
            range.to = middle - 1;
    }
    return range.from;
}

const char *wl_session_marker_warning(const WlSession *session, const WlScene *scene)
{
    for (guint i = 0; i < WL_N_MARKS && wl_session_fits(session, scene->trace); i++)
        if (session->mark_rows[i] >= 0 &&
            wl_time_of_imported_row(scene, session->mark_rows[i]) == WL_NO_TIME)
            return _("A marker was left out: these are not the events that KernelShark listed");
    return NULL;
}
