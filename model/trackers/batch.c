#include "trackers/batch.h"

#include "base/compare.h"

/* Long enough to be worth starting threads for, and short enough to stay in the cache. */
#define ENOUGH_EVENTS 16384

typedef struct WlQueuePart {
    const WlTrackedEvent *first, *end;
} Part;

void wl_batch_clear(WlBatch *self)
{
    WL_RESIZE_COLUMN(self->events, self->capacity, 0);
    WL_RESIZE_COLUMN(self->dues, self->capacity, 0);
    g_free(self->parts);
    for (guint slice = 0; slice < WL_BATCH_SLICES; slice++)
        wl_series_clear(&self->orders[slice].points);
}

static const WlTrackedEvent *first_from(Part part, WlTime time)
{
    return part.first + WL_BISECT(i, 0, part.end - part.first, part.first[i].time < time);
}

static WlTime last_queued(const WlLane *lane)
{
    return lane->queue[lane->end - 1].time;
}

/* The lane whose queue ends first, of those that go on. NULL if none does. */
static WlLane *find_shortest(WlLane *lanes, guint n_lanes)
{
    WlLane *shortest = NULL;
    for (WlLane *lane = lanes; lane < WL_END(lanes, n_lanes); lane++)
        if (wl_lane_has_more_to_queue(lane) &&
            (!shortest || last_queued(lane) < last_queued(shortest)))
            shortest = lane;
    return shortest;
}

void wl_batch_take(WlBatch *self, WlLane *lanes, guint n_lanes)
{
    WlLane *shortest = find_shortest(lanes, n_lanes);
    WlTime until = shortest ? last_queued(shortest) : 0;
    self->parts = g_renew(Part, self->parts, n_lanes);
    self->n_lanes = n_lanes;
    self->length = 0;
    guint longest = 0, most = 0;
    for (guint i = 0; i < n_lanes; i++) {
        WlLane *lane = &lanes[i];
        Part all = {lane->queue + lane->first, lane->queue + lane->end};
        /* Of equal times, the lower lane comes first. */
        guint count =
            (shortest ? first_from(all, until + (lane <= shortest)) : all.end) - all.first;
        self->parts[i] = (Part){all.first, all.first + count};
        lane->first += count;
        self->length += count;
        longest = count > most ? i : longest;
        most = MAX(most, count);
    }
    if (shortest && self->length < ENOUGH_EVENTS) {
        guint count = self->parts[shortest - lanes].end - self->parts[shortest - lanes].first;
        wl_lane_widen(shortest);
        self->parts[shortest - lanes] =
            (Part){shortest->queue + shortest->first - count, shortest->queue + shortest->first};
    }
    for (guint slice = 0; slice < WL_BATCH_SLICES; slice++)
        self->cuts[slice] =
            slice && most ? self->parts[longest].first[(guint64)most * slice / WL_BATCH_SLICES].time
                          : WL_NO_TIME;
    if (self->length > self->capacity) {
        guint capacity = self->length + self->length / 4;
        WL_RESIZE_COLUMN(self->events, self->capacity, capacity);
        WL_RESIZE_COLUMN(self->dues, self->capacity, capacity);
        self->capacity = capacity;
    }
}

/* Dealing by time is quicker than a heap of many lanes. It is stable, so ties stay in their order.
 */
void wl_batch_merge(WlBatch *self, guint slice)
{
    WlSeries *order = &self->orders[slice].points;
    order->length = 0;
    WlTrackedEvent *next = self->events;
    for (guint lane = 0; self->length > 0 && lane < self->n_lanes; lane++) {
        Part whole = self->parts[lane];
        const WlTrackedEvent *event = first_from(whole, self->cuts[slice]);
        next += event - whole.first;
        for (; event < whole.end &&
               (slice + 1 == WL_BATCH_SLICES || event->time < self->cuts[slice + 1]);
             event++)
            wl_series_append(order, (WlPoint){event->time, event - whole.first, 0, lane});
    }
    wl_series_sort(order);
    for (guint32 i = 0; i < order->length; i++)
        next[i] = self->parts[order->points[i].tag].first[order->points[i].value];
}
