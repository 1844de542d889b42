#pragma once

#include "shell/window.h"

/* All that the window shows now. A trace must be open. */
WlSession *wl_window_session(WlWindow *window);
/* Brings back `session`, which it takes, reading its traces from their files again. */
WlOpening *wl_opening_new_reload(WlSession *session);
