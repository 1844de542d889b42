/* Looks at the events as they come, merged in time order: prints them, measures latencies, and
 * finds the reason to stop a flight recorder. */
#pragma once

#include "server/meter.h"
#include "server/reader.h"
#include "store/settings.h"

typedef struct WlWatch WlWatch;

gboolean wl_watch_is_needed(const WlSetup *setup);
WlWatch *wl_watch_new(const WlSession *session, WlFormats *formats, WlReader *reader,
                      GError **error);
void wl_watch_free(WlWatch *watch);

typedef enum {
    WL_WATCH_NOTHING,
    WL_WATCH_LATENCY, /* the wait of wl_watch_get_worst() is over the limit */
    WL_WATCH_MARKER,
    WL_WATCH_NO_READER, /* no one reads what --print writes */
} WlWatchFinding;

/* Goes on to the reader's horizon. After a finding it goes no further, ever. */
WlWatchFinding wl_watch_advance(WlWatch *watch);

/* What the finding was, if a latency or a marker. */
WlTrigger wl_watch_get_trigger(const WlWatch *watch);

/* NULL if no wait has been measured. */
const WlMeasuredWait *wl_watch_get_worst(const WlWatch *watch);

/* Adds to the open array the worst wait of every 10 ms since the last call. */
void wl_watch_take_points(WlWatch *watch, WlJson *json);

void wl_wait_to_json(const WlMeasuredWait *wait, const char *key, WlJson *json);
