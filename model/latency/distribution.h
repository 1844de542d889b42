#pragma once

#include "tracks/series.h"

/* Percentiles are by nearest rank, so each is a value that occurred. All is 0 without samples. */
typedef struct {
    guint64 count;
    gint64 total, mean, min, p50, p99, p999, max;
    WlTime max_at;
} WlDistribution;

WlDistribution wl_distribution_of(const WlPoint *points, guint32 count);
/* Without `max_at`. Reorders the values. */
WlDistribution wl_distribution_of_values(gint64 *values, guint32 count);
/* Reorders `values`. */
gint64 wl_median_of(gint64 *values, guint32 count);
/* The value that `rank` others come before. Reorders `values`. */
gint64 wl_ranked_value(gint64 *values, guint32 count, guint32 rank);
/* The median of a few hundred of them, spread over all; exact if there are no more. */
gint64 wl_rough_median_of(const gint64 *values, guint32 count);
