/* --catch: cuts the ring after each spike and goes on. Catches never overlap, and each ends at a
 * time that no spike spans, so a spike is whole in one catch and absent from all others. */
#pragma once

#include "server/recording.h"

WlCatcher *wl_catcher_new(const WlRecording *recording, GError **error);
void wl_catcher_free(WlCatcher *self);

/* The watch has just found it. */
void wl_catcher_add(WlCatcher *self, const WlMeasured *spike);
/* The watch has reached the reader's horizon. Cuts if it is time, and returns from when on the
 * ring is needed. */
guint64 wl_catcher_settle(WlCatcher *self);
/* Fails if catches can no longer be delivered. */
gboolean wl_catcher_check(WlCatcher *self, GError **error);
/* Cuts what is left, and waits until all is saved. */
void wl_catcher_finish(WlCatcher *self);

guint64 wl_catcher_count_spikes(const WlCatcher *self);
