/* Comparisons, for sorting and searching. */
#pragma once

#include <glib.h>

/* -1, 0 or 1. Unlike a subtraction, it cannot overflow. */
#define WL_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* Each defines a GCompareFunc that orders structs by one member. */
#define WL_DEFINE_ASCENDING(name, Type, member)                                  \
    static int name(gconstpointer a, gconstpointer b)                            \
    {                                                                            \
        return WL_COMPARE(((const Type *)a)->member, ((const Type *)b)->member); \
    }
#define WL_DEFINE_DESCENDING(name, Type, member)                                 \
    static int name(gconstpointer a, gconstpointer b)                            \
    {                                                                            \
        return WL_COMPARE(((const Type *)b)->member, ((const Type *)a)->member); \
    }

/* For an array of strings. */
static inline int wl_compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/*
 * Binary search: the first index from `from` for which `is_before` is false, or else `to`. That is
 * an expression of `index`, and true of all earlier ones.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared. */
#define WL_BISECT(index, from, to, is_before)                            \
    G_GNUC_EXTENSION({                                                   \
        guint32 bisect_low = (from), bisect_high = (to);                 \
        while (bisect_low < bisect_high) {                               \
            guint32 index = bisect_low + (bisect_high - bisect_low) / 2; \
            if (is_before)                                               \
                bisect_low = index + 1;                                  \
            else                                                         \
                bisect_high = index;                                     \
        }                                                                \
        bisect_low;                                                      \
    })
/* NOLINTEND(bugprone-macro-parentheses) */

/* A place in a table of 2^bits, for keys that may well differ by a power of two. */
static inline guint wl_spread(guint32 key, guint bits)
{
    return key * 2654435769u >> (32 - bits);
}

/* One past an array's last element. An empty one may be NULL, to which C lets nothing be added. */
#define WL_END(array, count) ((count) > 0 ? (array) + (count) : (array))
