#include "tracks/gather.h"

#include "base/job.h"

/* Fewer points are not worth another thread. */
#define MANY_POINTS 65536

void wl_gather_init(WlGather *gather, WlSeries *series, WlRange range)
{
    *gather = (WlGather){.series = series, .range = range};
    while ((range.to - range.from) >> gather->shift >= WL_GATHER_SLICES)
        gather->shift++;
}

static void sort_slice(guint slice, gpointer data)
{
    const WlGather *gather = data;
    guint32 first = slice ? gather->places[slice - 1] : 0;
    wl_series_sort(&(WlSeries){.points = gather->series->points + first,
                               .length = gather->places[slice] - first});
}

void wl_gather_end_pass(WlGather *gather)
{
    WlSeries *series = gather->series;
    if (series->length >= MANY_POINTS) {
        wl_parallel_for(WL_GATHER_SLICES, sort_slice, gather);
        return;
    }
    if (series->length > 0) {
        wl_series_sort(series);
        return;
    }
    guint32 total = 0;
    for (guint slice = 0; slice < WL_GATHER_SLICES; slice++) {
        guint32 count = gather->places[slice];
        gather->places[slice] = total;
        total += count;
    }
    wl_series_set_length(series, total);
}
