/* Comparison functions for sorting. */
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
