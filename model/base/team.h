/*
 * Threads that stay together for many short loops. Each takes the same indices every time, and
 * others' only when it has run out, so what they work on stays in its cache and its part of the
 * heap.
 */
#pragma once

#include <glib.h>

typedef struct WlTeam WlTeam;

/* Of up to `size` threads, the caller's included, for loops of up to `most_indices`. */
WlTeam *wl_team_new(guint size, guint most_indices);
void wl_team_free(WlTeam *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlTeam, wl_team_free)

/* Calls `work` for each index below `count`, and returns when all are done. */
void wl_team_run(WlTeam *self, guint count, void (*work)(guint index, gpointer data),
                 gpointer data);
