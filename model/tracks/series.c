#include "tracks/series.h"

#include <string.h>

#include "base/column.h"
#include "base/compare.h"
#include "tracks/pyramid.h"

#define SORT_SLICES 2048
#define FEW_POINTS 16
#define EMPTY_DIGEST ((WlSeriesDigest){.highest = WL_NO_POINT, .lowest = WL_NO_POINT})

struct WlSeriesPyramid {
    WlSeriesDigest *levels[WL_N_LEVELS];
};

static void set_capacity(WlSeries *series, guint32 capacity)
{
    WL_RESIZE_COLUMN(series->points, series->capacity, capacity);
    series->capacity = capacity;
}

void wl_series_clear(WlSeries *series)
{
    for (guint level = 1; series->pyramid && level < WL_N_LEVELS; level++)
        wl_bulk_free(series->pyramid->levels[level]);
    g_free(series->pyramid);
    set_capacity(series, 0);
    *series = (WlSeries){0};
}

void wl_series_grow(WlSeries *series)
{
    set_capacity(series, wl_column_next_capacity(series->capacity));
}

void wl_series_set_length(WlSeries *series, guint32 length)
{
    set_capacity(series, length);
    series->length = length;
}

static void sort_by_insertion(WlPoint *points, guint32 count)
{
    for (guint32 i = 1; i < count; i++) {
        WlPoint point = points[i];
        guint32 at = i;
        for (; at > 0 && points[at - 1].time > point.time; at--)
            points[at] = points[at - 1];
        points[at] = point;
    }
}

/* Deals the points into slices of time, and crowded slices again, until each is nearly in place. */
static void deal(WlPoint *points, WlPoint *scratch, guint32 count)
{
    WlTime least = points[0].time, most = least;
    for (guint32 i = 1; i < count; i++) {
        least = MIN(least, points[i].time);
        most = MAX(most, points[i].time);
    }
    guint shift = 0, n_slices = MIN(2 * (guint64)count, SORT_SLICES);
    while ((most - least) >> shift >= n_slices)
        shift++;
    guint32 places[SORT_SLICES + 1];
    memset(places, 0, (n_slices + 1) * sizeof *places);
    for (guint32 i = 0; i < count; i++)
        places[((points[i].time - least) >> shift) + 1]++;
    for (guint slice = 1; slice < n_slices; slice++)
        places[slice] += places[slice - 1];
    memcpy(scratch, points, count * sizeof *points);
    for (guint32 i = 0; i < count; i++)
        points[places[(scratch[i].time - least) >> shift]++] = scratch[i];
    for (guint32 slice = 0, first = 0; shift > 0 && slice < n_slices; first = places[slice++])
        if (places[slice] - first > FEW_POINTS)
            deal(points + first, scratch, places[slice] - first);
}

void wl_series_sort(WlSeries *series)
{
    guint32 in_order = 1;
    while (in_order < series->length &&
           series->points[in_order].time >= series->points[in_order - 1].time)
        in_order++;
    if (in_order >= series->length)
        return;
    wl_autobulk WlPoint *scratch = WL_BULK(WlPoint, series->length);
    deal(series->points, scratch, series->length);
    sort_by_insertion(series->points, series->length);
}

guint32 wl_series_count_before(const WlSeries *series, WlTime time)
{
    return WL_BISECT(i, 0, series->length, series->points[i].time < time);
}

/* The searches advance in step, so that their cache misses overlap. */
void wl_series_count_before_each(const WlSeries *series, const WlTime *times, guint count,
                                 guint32 *indices)
{
    guint32 low = wl_series_count_before(series, times[0]);
    guint32 length = wl_series_count_before(series, times[count - 1]) - low + 1;
    const WlPoint *points = series->points;
    for (guint i = 0; i < count; i++)
        indices[i] = low;
    for (; length > 1; length -= length / 2) {
        guint32 half = length / 2;
        for (guint i = 0; i < count; i++)
            indices[i] += (points[indices[i] + half - 1].time < times[i]) * half;
    }
}

guint wl_band_of(gint64 value)
{
    if (value < 8)
        return MAX(value, 0);
    guint shift = 60 - __builtin_clzll(value);
    return MIN(shift * 8 + (value >> shift), WL_N_BANDS - 1);
}

gint64 wl_band_floor(guint band)
{
    return band < 8 ? band : (gint64)(8 + band % 8) << (band / 8 - 1);
}

static inline void add_extremes(WlSeriesDigest *digest, guint32 highest, gint64 most,
                                guint32 lowest, gint64 least)
{
    if (most > digest->most || digest->highest == WL_NO_POINT) {
        digest->highest = highest;
        digest->most = most;
    }
    if (least < digest->least || digest->lowest == WL_NO_POINT) {
        digest->lowest = lowest;
        digest->least = least;
    }
}

static inline void add_node(WlSeriesDigest *digest, const WlSeries *series,
                            const struct WlSeriesPyramid *pyramid, guint level, guint32 node)
{
    if (level == 0) {
        gint64 value = series->points[node].value;
        guint band = wl_band_of(value);
        digest->bands[band / 64] |= (guint64)1 << band % 64;
        add_extremes(digest, node, value, node, value);
        return;
    }
    const WlSeriesDigest *part = &pyramid->levels[level][node];
    for (gsize i = 0; i < G_N_ELEMENTS(digest->bands); i++)
        digest->bands[i] |= part->bands[i];
    add_extremes(digest, part->highest, part->most, part->lowest, part->least);
}

static struct WlSeriesPyramid *build_pyramid(const WlSeries *series)
{
    struct WlSeriesPyramid *pyramid = g_new0(struct WlSeriesPyramid, 1);
    for (guint level = 1; level < WL_N_LEVELS; level++) {
        guint32 count = wl_pyramid_node(series->length, level);
        pyramid->levels[level] = WL_BULK(WlSeriesDigest, count);
        for (guint32 node = 0; node < count; node++) {
            WlSeriesDigest digest = EMPTY_DIGEST;
            for (guint32 i = node * WL_FANOUT; i < (node + 1) * WL_FANOUT; i++)
                add_node(&digest, series, pyramid, level - 1, i);
            pyramid->levels[level][node] = digest;
        }
    }
    return pyramid;
}

void wl_series_prepare(const WlSeries *series)
{
    WlSeries *cache = (WlSeries *)series;
    if (g_once_init_enter(&cache->pyramid))
        g_once_init_leave(&cache->pyramid, build_pyramid(series));
}

void wl_series_digest(const WlSeries *series, guint32 first, guint32 end, WlSeriesDigest *digest)
{
    *digest = EMPTY_DIGEST;
    wl_series_prepare(series);
    for (guint32 at = first; at < end;) {
        guint level = wl_pyramid_level(at, end);
        add_node(digest, series, series->pyramid, level, wl_pyramid_node(at, level));
        at += wl_pyramid_width(level);
    }
}
