/* From a page's raw time stamps to nanoseconds: guest to host, cycles to time, then an offset. */
#pragma once

#include "base/bytes.h"

/* Starts zeroed, which changes nothing. */
typedef struct {
    GPtrArray *shifts; /* By CPU: a GArray of samples of the host's clock. */
    gboolean interpolate;
    guint32 multiplier, shift;
    guint64 offset;
} WlDatClock;

void wl_dat_clock_clear(WlDatClock *clock);
gboolean wl_dat_clock_read_shift(WlDatClock *clock, WlScanner option);
gboolean wl_dat_clock_read_scale(WlDatClock *clock, WlScanner option);
guint64 wl_dat_clock_correct(const WlDatClock *clock, guint cpu, guint64 stamp);

static inline guint64 wl_dat_clock_convert(const WlDatClock *clock, guint cpu, guint64 stamp)
{
    if (G_UNLIKELY(clock->shifts || clock->multiplier))
        stamp = wl_dat_clock_correct(clock, cpu, stamp);
    return stamp + clock->offset;
}
