/* Chooses events by pattern, and enables them with their filters and triggers. */
#pragma once

#include "server/session.h"

/* "system/name" of every event, sorted. */
GStrv wl_events_list(const char *tracefs);

/* A pattern is SYSTEM:NAME or SYSTEM/NAME, or one word for either; each part may be a glob. */
gboolean wl_event_matches(const char *event, const char *pattern);

/* " Did you mean ...?" or "". */
char *wl_events_suggest(GStrv events, const char *pattern);

/* All that -f asks of the event, as one expression; or "". */
char *wl_event_filter(const WlSetup *setup, const char *event);

gboolean wl_events_enable(WlSession *session, GError **error);
