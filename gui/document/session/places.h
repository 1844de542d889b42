/*
 * Sessions that are saved unasked: where the user was in each trace, and the last of all. Several
 * windows may have one trace open. The last to save decides the view, but notes are merged.
 */
#pragma once

#include "session/session.h"

/* The paths of their files. */
char *wl_place_of_trace(const WlTrace *trace);
char *wl_place_of_last_session(void);
/* NULL if there is none. A damaged one is set aside, with a line in `remarks`. Thread-safe. */
WlSession *wl_place_read(const WlTrace *trace, GPtrArray *remarks);
/*
 * Saves `session` as the last one, and at `place` unless that is NULL. `known` has the notes that
 * the caller read from there or last saved: of the notes in the file, only those that it has since
 * added or removed change. Thread-safe.
 */
gboolean wl_place_write(const WlSession *session, const char *place, const GArray *known,
                        GError **error);
