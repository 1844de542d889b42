/*
 * Room for many arrays that have stopped growing and are freed together. It comes in huge pages,
 * which cost a tenth of what small ones do to fault in.
 */
#pragma once

#include <glib.h>

/* Starts zeroed. */
typedef struct {
    struct WlArenaBlock *last;
    gsize used; /* Of that block. */
} WlArena;

void wl_arena_clear(WlArena *arena);
/* Takes over the blocks of `other`. */
void wl_arena_absorb(WlArena *arena, WlArena *other);
/* Uninitialised, and aligned for 64-bit numbers. */
gpointer wl_arena_take(WlArena *arena, gsize size);
gpointer wl_arena_copy(WlArena *arena, gconstpointer data, gsize size);
