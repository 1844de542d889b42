/* Makes traces of catches and writes them to the output, on a thread of its own, so that reading
 * never waits for a disk or a network. One that is not among the worst so far is dropped. */
#pragma once

#include "server/recording.h"

typedef struct {
    WlCatchNote note;
    guint64 from_ns, until_ns;
    WlTime elapsed; /* since the recording began */
    WlReader *pages;
    GArray *steal; /* at its start */
} WlCatch;

typedef struct WlCatchSaver WlCatchSaver;

WlCatchSaver *wl_catch_saver_new(const WlRecording *recording, GError **error);
/* Takes over what `caught` holds. */
void wl_catch_saver_add(WlCatchSaver *self, const WlCatch *caught);
gboolean wl_catch_saver_check(WlCatchSaver *self, GError **error);
/* Waits for those that have been added. */
void wl_catch_saver_finish(WlCatchSaver *self);
void wl_catch_saver_free(WlCatchSaver *self);
