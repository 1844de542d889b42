#include "latency/distribution.h"
#include "base/column.h"

/* Moves the value of rank `wanted` to that index, with none larger before it (quickselect). */
static gint64 select_rank(gint64 *values, gint64 low, gint64 high, gint64 wanted)
{
    guint64 seed = 1;
    while (low < high) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        gint64 pivot = values[low + (gint64)((seed >> 33) % (guint64)(high - low + 1))];
        gint64 left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                gint64 swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if (wanted <= right)
            high = right;
        else if (wanted >= left)
            low = left;
        else
            break;
    }
    return values[wanted];
}

static gint64 rank_of(guint32 count, guint thousandths)
{
    return ((gint64)count * thousandths + 999) / 1000 - 1;
}

WlDistribution wl_distribution_of_values(gint64 *values, guint32 count)
{
    WlDistribution result = {.count = count};
    if (count == 0)
        return result;
    result.min = result.max = values[0];
    long double total = 0;
    for (guint32 i = 0; i < count; i++) {
        total += values[i];
        result.min = MIN(result.min, values[i]);
        result.max = MAX(result.max, values[i]);
    }
    const WlTime most = WL_TIME_MAX;
    result.total = (gint64)CLAMP(total, -most, most);
    result.mean = (gint64)CLAMP(total / count + (total < 0 ? -0.5L : 0.5L), -most, most);
    result.p50 = select_rank(values, 0, count - 1, rank_of(count, 500));
    result.p99 = select_rank(values, rank_of(count, 500), count - 1, rank_of(count, 990));
    result.p999 = select_rank(values, rank_of(count, 990), count - 1, rank_of(count, 999));
    return result;
}

WlDistribution wl_distribution_of(const WlPoint *points, guint32 count)
{
    wl_autobulk gint64 *values = WL_BULK(gint64, count);
    guint32 highest = 0;
    for (guint32 i = 0; i < count; i++) {
        values[i] = points[i].value;
        highest = values[i] > values[highest] ? i : highest;
    }
    WlDistribution result = wl_distribution_of_values(values, count);
    result.max_at = count ? points[highest].time : 0;
    return result;
}

gint64 wl_ranked_value(gint64 *values, guint32 count, guint32 rank)
{
    return select_rank(values, 0, count - 1, rank);
}

gint64 wl_median_of(gint64 *values, guint32 count)
{
    return count ? select_rank(values, 0, count - 1, rank_of(count, 500)) : 0;
}

gint64 wl_rough_median_of(const gint64 *values, guint32 count)
{
    gint64 sample[255];
    guint32 taken = MIN(count, G_N_ELEMENTS(sample));
    /* Steps of the golden ratio cannot fall in with a pattern in the values. */
    for (guint32 i = 0; i < taken; i++)
        sample[i] = values[taken == count ? i : (guint64)(guint32)(i * 2654435769u) * count >> 32];
    return wl_median_of(sample, taken);
}
