/* --on-catch: runs a command for each file, one at a time, as the user. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

typedef struct WlHook WlHook;

/* Finds the program, so that a typing error does not show only days later. */
WlHook *wl_hook_new(const WlSetup *setup, const WlReport *report, GError **error);
void wl_hook_free(WlHook *self);

/* Fails, with a warning, if it cannot be started. */
gboolean wl_hook_start(WlHook *self, const char *file);
/* Warns if it has just ended badly. */
gboolean wl_hook_is_running(WlHook *self);
