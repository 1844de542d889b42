/* A track that is 1 while events were lost. */
#pragma once

#include "tracks/steps.h"

/* The first blind time from `from` to `to`, or WL_TIME_MAX. */
static inline WlTime wl_blind_from(const WlSteps *blind, WlTime from, WlTime to)
{
    if (blind->length == 0)
        return WL_TIME_MAX;
    /* Steps alternate, starting with a blind one. */
    guint32 step = wl_steps_find(blind, from);
    if (step == WL_NO_STEP || !blind->values[step])
        step++;
    return step < blind->length && blind->times[step] < to ? MAX(blind->times[step], from)
                                                           : WL_TIME_MAX;
}
