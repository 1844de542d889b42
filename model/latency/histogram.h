/* The values of points as a histogram, and as a tail. */
#pragma once

#include "tracks/series.h"

typedef enum {
    WL_SCALE_LINEAR,
    WL_SCALE_LOG,
} WlScale;

typedef struct {
    gint64 from, to; /* It holds the values from `from` to `to` - 1. */
    guint32 count;
    guint32 highest; /* The index of its highest point, or WL_NO_POINT. */
} WlBin;

/*
 * At most `max_bins` adjoining WlBin with round edges, which cover `least` to `most`; values
 * outside them are left out. The same limits give the same bins, so histograms can be overlaid.
 * On the log scale, a first bin from 0 to 1 holds the zeros, if `least` is 0.
 */
GArray *wl_histogram(const WlPoint *points, guint32 count, gint64 least, gint64 most, WlScale scale,
                     guint max_bins);

typedef struct {
    gint64 value;
    double share;  /* Of the points whose value is at least this; never 0, for a log axis. */
    guint32 point; /* The index of one with this value. */
} WlTailPoint;

/* WlTailPoint by rising value: one for each 1% by which the share falls, and all of the highest. */
GArray *wl_tail(const WlPoint *points, guint32 count);

guint32 wl_count_above(const WlPoint *points, guint32 count, gint64 threshold);
/* Appends to `found` the points whose values lie in the bin. */
void wl_points_in_bin(const WlPoint *points, guint32 count, const WlBin *bin, WlSeries *found);
