/* The clocks of a Perfetto trace, which snapshots tie together. */
#pragma once

#include "base/units.h"

enum {
    WL_CLOCK_MONOTONIC = 3,
    WL_CLOCK_RAW = 5,
    WL_CLOCK_BOOT = 6,
    WL_CLOCK_FIRST_PRIVATE = 64, /* These belong to one sequence, and never reach WlClocks. */
    WL_CLOCK_LAST_PRIVATE = 127,
    WL_CLOCK_FTRACE = WL_CLOCK_FIRST_PRIVATE, /* One that programs cannot read. */
};

typedef struct {
    guint32 clock;
    WlTime time;
} WlClockTime;

typedef GHashTable WlClocks;

WlClocks *wl_clocks_new(void);
/* Of clocks that were read together, all are tied to the one that ranks first. */
gboolean wl_clock_ranks_before(guint32 clock, guint32 other);
void wl_clocks_tie(WlClocks *clocks, WlClockTime time, WlClockTime reference);
/* Fails, leaving `time` as it is, if no snapshots lead to `target`. */
gboolean wl_clocks_convert(WlClocks *clocks, WlClockTime *time, guint32 target);
/* As ftrace calls it, or NULL. */
const char *wl_clock_name(guint32 clock);
