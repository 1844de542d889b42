/* Looks at the events as they come, merged in time order: prints them, measures latencies, and
 * finds spikes. */
#pragma once

#include "server/meter.h"
#include "server/reader.h"

typedef struct WlWatch WlWatch;

gboolean wl_watch_is_needed(const WlSetup *setup);
WlWatch *wl_watch_new(const WlSession *session, WlFormats *formats, WlReader *reader,
                      GError **error);
void wl_watch_free(WlWatch *watch);

/* Returns whether to go on. A marker of --stop-marker is a spike with no duration. */
typedef gboolean (*WlSpikeHandler)(gpointer owner, const WlMeasured *spike);

/* Goes on to the reader's horizon. Once the handler has said no it goes no further, ever. Returns
 * FALSE if no one reads what --print writes. */
gboolean wl_watch_advance(WlWatch *watch, WlSpikeHandler handler, gpointer owner);

/* The time of the last event that it has looked at, and how many those are. */
guint64 wl_watch_get_time(const WlWatch *watch);
guint64 wl_watch_count_events(const WlWatch *watch);
/* What may yet turn out to be a spike; see wl_meter_get_oldest(). */
WlMeasured wl_watch_get_oldest_open(const WlWatch *watch, guint64 since_ns);

/* NULL if nothing has been measured. */
const WlMeasured *wl_watch_get_worst(const WlWatch *watch);

/* Adds to the open array the worst of every 10 ms since the last call, as many as keep a line short
 * enough to be written at once. Returns whether more are left. */
gboolean wl_watch_take_points(WlWatch *watch, WlJson *json);
