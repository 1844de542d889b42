#include "readers/ctf/boosts.h"

typedef struct {
    gint64 own, boosted;
} Boost;

GHashTable *wl_ctf_boosts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

gint64 wl_ctf_boosts_follow(GHashTable *boosts, int pid, int emitter, gint64 before, gint64 told)
{
    const Boost *open = g_hash_table_lookup(boosts, GINT_TO_POINTER(pid));
    Boost next = {before, told};
    if (open && open->boosted == before)
        next = (Boost){open->own, told == before ? open->own : MIN(told, open->own)};
    /* A waiter lowers nobody. A task that lowers itself was boosted before the trace began. */
    else if (emitter != pid)
        next.boosted = MIN(told, before);
    if (next.boosted < next.own)
        g_hash_table_insert(boosts, GINT_TO_POINTER(pid), g_memdup2(&next, sizeof next));
    else
        g_hash_table_remove(boosts, GINT_TO_POINTER(pid));
    return next.boosted;
}
