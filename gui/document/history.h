/* The views that were left, to go back and forward through. Starts zeroed. */
#pragma once

#include "base/units.h"

#define WL_HISTORY_LENGTH 200

typedef struct {
    WlRange views[WL_HISTORY_LENGTH];
    guint here, end; /* Those before `here` lie behind; those from it to `end` lie ahead. */
    gint64 last_glide;
} WlHistory;

/* A glide that closely follows another continues it. */
void wl_history_leave(WlHistory *history, WlRange view, gboolean glides);
gboolean wl_history_can_step(const WlHistory *history, int direction);
/* Returns `view` if there is nowhere to go. */
WlRange wl_history_step(WlHistory *history, WlRange view, int direction);
