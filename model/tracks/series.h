/*
 * Values at points in time: latencies, lengths of spans, readings of a counter.
 *
 * A pyramid keeps the extremes of each stretch and which bands of magnitude occur in it, so a plot
 * of millions of points costs pixels and still loses no spike.
 */
#pragma once

#include "base/units.h"

#define WL_NO_POINT G_MAXUINT32

typedef struct {
    WlTime time;
    gint64 value;
    guint32 task; /* A task's id, or WL_NO_TASK. */
    guint32 tag;  /* The maker's own; for waits, the CPU on which they ended. */
} WlPoint;

/* Starts zeroed. */
typedef struct {
    WlPoint *points;
    guint32 length, capacity;
    struct WlSeriesPyramid *pyramid;
} WlSeries;

void wl_series_clear(WlSeries *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlSeries, wl_series_clear)
void wl_series_grow(WlSeries *series);

static inline void wl_series_append(WlSeries *series, WlPoint point)
{
    if (G_UNLIKELY(series->length == series->capacity))
        wl_series_grow(series);
    series->points[series->length++] = point;
}

/* New points are left unset. */
void wl_series_set_length(WlSeries *series, guint32 length);
/* Queries need time order; call this if points may have come in another. Ties keep theirs. */
void wl_series_sort(WlSeries *series);
guint32 wl_series_count_before(const WlSeries *series, WlTime time);
/* The same for each of `count` ascending times, into `indices`. */
void wl_series_count_before_each(const WlSeries *series, const WlTime *times, guint count,
                                 guint32 *indices);

/* Eight bands to an octave; the last one is open, and band 0 takes negative values too. */
#define WL_N_BANDS 320
guint wl_band_of(gint64 value);
gint64 wl_band_floor(guint band);

typedef struct {
    guint32 highest, lowest; /* Indices, or WL_NO_POINT, */
    gint64 most, least;      /* and their values. */
    guint64 bands[WL_N_BANDS / 64];
} WlSeriesDigest;

/* Sums up points `first` to `end` - 1. Thread-safe once the series is complete. */
void wl_series_digest(const WlSeries *series, guint32 first, guint32 end, WlSeriesDigest *digest);
/* Builds the pyramid now, to spare the first frame. */
void wl_series_prepare(const WlSeries *series);
