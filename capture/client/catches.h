/* The folder of --catch. It turns the recorder's stream into files, keeps the worst, and runs
 * --on-catch. It removes only files that it has made itself, and that are still as it made them. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

#include <poll.h>

typedef struct WlCatches WlCatches;

WlCatches *wl_catches_new(const WlSetup *setup, const WlReport *report, GError **error);
void wl_catches_free(WlCatches *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlCatches, wl_catches_free)

/* The end of the stream that the recorder writes to. The caller closes it, once it is handed on. */
WlFd wl_catches_open_stream(WlCatches *self);

/* Like poll() with no timeout, and takes catches meanwhile. The last of `sources` is for its own
 * use. `self` may be NULL. */
int wl_catches_poll(WlCatches *self, struct pollfd *sources, guint n_sources);

/* Takes catches until the stream ends. */
void wl_catches_drain(WlCatches *self);

/* Once the recorder has ended: takes the rest, waits for --on-catch unless a signal comes, and
 * reports the folder. Fails if a catch was lost. */
gboolean wl_catches_finish(WlCatches *self, gboolean has_recorded, int signals, GError **error);
