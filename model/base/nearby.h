/*
 * Binary search in a long array, for a thread whose next question is seldom far from its last.
 * A plain one would miss the cache at every step. Any guess is safe, so arrays may share one.
 */
#pragma once

#include "base/compare.h"

#define WL_GUESS_BITS 10
/* Strides from the guess grow by this factor, up to so many elements. */
#define WL_STRIDE_FACTOR 8
#define WL_LONGEST_STRIDE 4096

extern _Thread_local guint32 wl_guesses[1 << WL_GUESS_BITS];

static inline guint32 *wl_guess_in(gconstpointer array)
{
    return &wl_guesses[wl_spread((guintptr)array >> 3, WL_GUESS_BITS)];
}

/* As WL_BISECT() from 0 to `count`. `array` is any address that tells it from others. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared. */
#define WL_BISECT_NEARBY(index, array, count, is_before)                                           \
    G_GNUC_EXTENSION({                                                                             \
        guint32 near_low = 0, near_high = (count), *near_guess = wl_guess_in(array);               \
        guint32 near_probe = *near_guess;                                                          \
        for (guint32 near_stride = 1;                                                              \
             near_probe >= near_low && near_probe < near_high && near_stride <= WL_LONGEST_STRIDE; \
             near_stride *= WL_STRIDE_FACTOR) {                                                    \
            guint32 index = near_probe;                                                            \
            if (is_before)                                                                         \
                near_low = near_probe + 1, near_probe += near_stride;                              \
            else                                                                                   \
                near_high = near_probe, near_probe -= near_stride;                                 \
        }                                                                                          \
        guint32 near_found = WL_BISECT(index, near_low, near_high, is_before);                     \
        *near_guess = near_found - (near_found > 0);                                               \
        near_found;                                                                                \
    })
/* NOLINTEND(bugprone-macro-parentheses) */
