/* Sessions that are saved unasked: where the user was in each trace, and the last of all. */
#pragma once

#include "session/session.h"

/* The paths of their files. */
char *wl_place_of_trace(const WlTrace *trace);
char *wl_place_of_last_session(void);
/* NULL if there is none. A damaged one is set aside, with a line in `remarks`. Thread-safe. */
WlSession *wl_place_read(const WlTrace *trace, GPtrArray *remarks);
