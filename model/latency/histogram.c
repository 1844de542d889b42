#include "latency/histogram.h"
#include "base/column.h"

#include <math.h>

static void add_bin(GArray *bins, gint64 from, gint64 to)
{
    g_array_append_vals(bins, &(WlBin){from, to, 0, WL_NO_POINT}, 1);
}

/* Widths are 1, 2 or 5 times a power of ten. */
static void lay_out_linear(GArray *bins, gint64 least, gint64 most, guint max_bins)
{
    gint64 width = 1;
    for (guint turn = 0; most / width - least / width >= max_bins; turn++)
        width = turn % 3 == 1 ? width / 2 * 5 : width * 2;
    for (gint64 bin = least / width; bin <= most / width; bin++)
        add_bin(bins, bin * width, (bin + 1) * width);
}

static gint64 log_edge(int index, double per_decade)
{
    const WlTime most = WL_TIME_MAX;
    return (gint64)MIN(round(pow(10, index / per_decade)), (double)most);
}

static void lay_out_log(GArray *bins, gint64 least, gint64 most, guint max_bins)
{
    static const double choices[] = {50, 20, 10, 5, 2, 1, 0.5, 0.1, 0.05};
    for (gsize i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_array_set_size(bins, 0);
        if (least == 0)
            add_bin(bins, 0, 1);
        gint64 from = 1;
        for (int index = 1; from <= most; index++) {
            gint64 to = log_edge(index, choices[i]);
            if (to > from && to > least)
                add_bin(bins, from, to);
            from = to;
        }
        if (bins->len <= max_bins)
            return;
    }
}

GArray *wl_histogram(const WlPoint *points, guint32 count, gint64 least, gint64 most, WlScale scale,
                     guint max_bins)
{
    GArray *array = g_array_new(FALSE, FALSE, sizeof(WlBin));
    least = CLAMP(least, 0, WL_TIME_MAX - 1);
    most = CLAMP(most, least, WL_TIME_MAX - 1);
    if (scale == WL_SCALE_LOG)
        lay_out_log(array, least, most, MAX(max_bins, 2));
    else
        lay_out_linear(array, least, most, MAX(max_bins, 2));

    WlBin *bins = (WlBin *)array->data;
    for (guint32 i = 0; i < count; i++) {
        gint64 value = points[i].value;
        if (value < least || value > most)
            continue;
        WlBin *bin = bins;
        for (guint left = array->len, half; (half = left / 2) > 0; left -= half)
            bin += bin[half].from <= value ? half : 0;
        if (bin->count++ == 0 || value > points[bin->highest].value)
            bin->highest = i;
    }
    return array;
}

static int compare_values(gconstpointer a, gconstpointer b, gpointer points)
{
    gint64 left = ((const WlPoint *)points)[*(const guint32 *)a].value;
    gint64 right = ((const WlPoint *)points)[*(const guint32 *)b].value;
    return (left > right) - (left < right);
}

GArray *wl_tail(const WlPoint *points, guint32 count)
{
    wl_autobulk guint32 *order = WL_BULK(guint32, MAX(count, 1));
    for (guint32 i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, compare_values, (gpointer)points);

    GArray *tail = g_array_new(FALSE, FALSE, sizeof(WlTailPoint));
    guint32 next = 0;
    for (guint32 rank = 0; rank < count; rank++) {
        gint64 value = points[order[rank]].value;
        if ((rank < next && value < points[order[count - 1]].value) ||
            (rank > 0 && value == points[order[rank - 1]].value))
            continue;
        g_array_append_vals(tail,
                            &(WlTailPoint){value, (double)(count - rank) / count, order[rank]}, 1);
        next = rank + (count - rank) / 100;
    }
    return tail;
}

guint32 wl_count_above(const WlPoint *points, guint32 count, gint64 threshold)
{
    guint32 above = 0;
    for (guint32 i = 0; i < count; i++)
        above += points[i].value > threshold;
    return above;
}

void wl_points_in_bin(const WlPoint *points, guint32 count, const WlBin *bin, WlSeries *found)
{
    for (guint32 i = 0; i < count; i++)
        if (points[i].value >= bin->from && points[i].value < bin->to)
            wl_series_append(found, points[i]);
}
