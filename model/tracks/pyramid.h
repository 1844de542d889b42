/* The shape that all summaries share: each node of a level sums up WL_FANOUT of the level below. */
#pragma once

#include <glib.h>

#define WL_FANOUT_BITS 4
#define WL_FANOUT (1u << WL_FANOUT_BITS)
/* Level 0 is the items themselves. */
#define WL_N_LEVELS (32 / WL_FANOUT_BITS)

/* The level of the largest node that starts at item `at` and does not reach past `end`. */
static inline guint wl_pyramid_level(guint32 at, guint32 end)
{
    guint fitting = (31 - __builtin_clz(end - at)) / WL_FANOUT_BITS;
    guint aligned = __builtin_ctz(at | 1u << 31) / WL_FANOUT_BITS;
    return MIN(fitting, aligned);
}

static inline guint32 wl_pyramid_width(guint level)
{
    return 1u << (level * WL_FANOUT_BITS);
}

/* Which node of `level` holds item `at`; for a count of items, how many whole nodes they make. */
static inline guint32 wl_pyramid_node(guint32 at, guint level)
{
    return at >> (level * WL_FANOUT_BITS);
}
