/* The one way to work off the main thread. Of the requests in a slot, only the latest counts. */
#pragma once

#include "base/job.h"
#include "store/outline.h"

typedef struct {
    /* Runs in a thread. May return NULL. */
    gpointer (*work)(gpointer input, WlJob *job);
    /* Runs in the main loop, unless cancelled. Takes over `result`. */
    void (*done)(gpointer owner, gpointer result);
    GDestroyNotify free_input, free_result;
} WlWork;

typedef struct WlBackground WlBackground;

/* Cancels what `slot` holds, and starts `work` in its place. The slot is cleared at its end. */
void wl_background_start(WlBackground **slot, const WlWork *work, gpointer input, gpointer owner);
/* The same, with an outline for the job to fill in. */
void wl_background_load(WlBackground **slot, const WlWork *work, gpointer input, gpointer owner);
/* On a huge trace, pauses in case a newer request follows. FALSE if cancelled meanwhile. */
gboolean wl_background_hold_back(guint64 n_events, WlJob *job);
/* The owner must call this before it goes. */
void wl_background_cancel(WlBackground **slot);
/* Blocks until the work in `slot`, if any, has ended and `done` has been called. */
void wl_background_wait(WlBackground **slot);
double wl_background_progress(WlBackground *self);
/* Of work that loads a trace, and was started with wl_background_load(). */
WlOutline *wl_background_outline(WlBackground *self);
