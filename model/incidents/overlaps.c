/* The suspects by start, read as a binary tree whose nodes know the latest end below them. */
#include "incidents/overlaps.h"

#include "base/compare.h"

void wl_sort_by_start(const WlArray *suspects, WlSeries *points)
{
    wl_series_set_length(points, suspects->len);
    for (guint32 i = 0; i < suspects->len; i++) {
        const WlSubject *subject = &g_array_index(suspects, WlSuspect, i).subject;
        points->points[i] = (WlPoint){subject->start, subject->end, subject->task, i};
    }
    wl_series_sort(points);
}

static WlTime summarise(WlOverlaps *self, guint first, guint count)
{
    if (count == 0)
        return WL_NO_TIME;
    guint root = first + count / 2;
    WlTime left = summarise(self, first, count / 2);
    WlTime right = summarise(self, root + 1, (count - 1) / 2);
    return self->latest_ends[root] = MAX(self->by_start[root].value, MAX(left, right));
}

WlOverlaps wl_overlaps(const WlPoint *by_start, guint count)
{
    WlOverlaps self = {by_start, count, WL_BULK(WlTime, count)};
    summarise(&self, 0, count);
    return self;
}

void wl_overlaps_clear(WlOverlaps *self)
{
    wl_bulk_free(self->latest_ends);
}

static void search(const WlOverlaps *self, guint first, guint count, const WlSubject *stretch,
                   guint32 after, GArray *found)
{
    guint root = first + count / 2;
    if (count == 0 || self->latest_ends[root] <= stretch->start)
        return;
    search(self, first, count / 2, stretch, after, found);
    const WlPoint *point = &self->by_start[root];
    if (point->time >= stretch->end)
        return;
    if (point->value > stretch->start && point->tag > after)
        g_array_append_val(found, point->tag);
    search(self, root + 1, (count - 1) / 2, stretch, after, found);
}

static int compare_indices(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

void wl_overlaps_find(const WlOverlaps *self, const WlSubject *stretch, guint32 after,
                      GArray *found)
{
    g_array_set_size(found, 0);
    search(self, 0, self->count, stretch, after, found);
    g_array_sort(found, compare_indices);
}
