#include "base/arena.h"

#include <string.h>

#include "base/column.h"

#define FIRST_BLOCK_SIZE 4096
#define LARGEST_BLOCK_SIZE (8 * WL_HUGE_PAGE_SIZE)

typedef struct WlArenaBlock {
    struct WlArenaBlock *previous;
    guint64 size;
} Block;

void wl_arena_clear(WlArena *arena)
{
    while (arena->last) {
        Block *block = arena->last;
        arena->last = block->previous;
        wl_column_resize(block, block->size, 0);
    }
}

void wl_arena_absorb(WlArena *arena, WlArena *other)
{
    if (!other->last)
        return;
    Block *first = other->last;
    while (first->previous)
        first = first->previous;
    first->previous = arena->last;
    *arena = *other;
    *other = (WlArena){0};
}

gpointer wl_arena_take(WlArena *arena, gsize size)
{
    gsize rounded = (size + 7) & ~(gsize)7;
    if (!arena->last || rounded > arena->last->size - arena->used) {
        gsize usual =
            arena->last ? MIN(2 * arena->last->size, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        gsize wanted = MAX(usual, sizeof(Block) + rounded);
        Block *block = wl_column_resize(NULL, 0, wanted);
        *block = (Block){arena->last, wanted};
        *arena = (WlArena){block, sizeof *block};
    }
    gpointer room = (guint8 *)arena->last + arena->used;
    arena->used += rounded;
    return room;
}

gpointer wl_arena_copy(WlArena *arena, gconstpointer data, gsize size)
{
    return memcpy(wl_arena_take(arena, size), data, size);
}
