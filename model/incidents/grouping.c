/*
 * Incidents are gathered worst first, which jumps about in time and allows only one thread. But
 * suspects affect each other only where they overlap. So for a long list, time is cut into slices
 * that are gathered side by side, each within the cache. Slices that some suspect ties together are
 * then gathered again as one, which is quick, since nearly all are explained by then.
 */
#include "incidents/grouping.h"

#include "base/compare.h"
#include "incidents/gathering.h"

/* What the recorder caused would not have happened without it. */
#define RECORDER_WEIGHT (1. / 8)
#define MOST_DEFERRED 64
#define LONG_LIST 256
/* In suspects. */
#define SHORT_SLICE 64
#define LONG_SLICE 512

typedef struct {
    guint32 first, end; /* In the order of their starts. */
    gboolean is_tied;   /* Some suspect lasts into the next slice. */
} Slice;

typedef struct {
    WlIncidents *found;
    WlCandidate *candidates;
    WlSeries by_start;
    gboolean finds_sites;
    WlJob *job;
    GAsyncQueue *gatherers; /* Those not in use. */
    GArray *slices;

    GArray *deferred; /* guint32: those that let more harmful ones pass, given their reason. */
    guint room;
} Grouping;

static WlGatherer *borrow_gatherer(Grouping *self)
{
    WlGatherer *idle = g_async_queue_try_pop(self->gatherers);
    return idle ? idle
                : wl_gatherer_new(self->found->trace, self->found->suspects, self->candidates,
                                  self->finds_sites);
}

/* Thousands may join one incident unexplained, and a cut through them would undo that. */
static gboolean do_few_last_into(const WlPoint *first, const WlPoint *next)
{
    gssize count = 0;
    for (const WlPoint *point = first; point < next; point++)
        count += point->value > next->time;
    return count <= (next - first) / 8;
}

static void cut_slices(Grouping *self)
{
    const WlPoint *points = self->by_start.points;
    WlTime latest_end = WL_NO_TIME;
    for (guint32 first = 0, end = 1, enough = LONG_SLICE; end <= self->by_start.length; end++) {
        latest_end = MAX(latest_end, points[end - 1].value);
        gboolean is_last = end == self->by_start.length;
        gboolean is_tied = !is_last && latest_end > points[end].time;
        if (is_tied && end - first == enough && !do_few_last_into(points + first, points + end))
            enough *= 2;
        if (!is_last && end - first < (is_tied ? enough : SHORT_SLICE))
            continue;
        g_array_append_vals(self->slices, &(Slice){first, end, is_tied}, 1);
        first = end;
        enough = LONG_SLICE;
    }
}

/* Leaves one slice for each run of tied ones, and no others. */
static void join_tied_slices(GArray *slices)
{
    Slice *all = (Slice *)slices->data;
    guint kept = 0;
    for (guint first = 0, last; first < slices->len; first = last + 1) {
        for (last = first; all[last].is_tied;)
            last++;
        if (last > first)
            all[kept++] = (Slice){all[first].first, all[last].end, FALSE};
    }
    g_array_set_size(slices, kept);
}

static void gather_slice(guint index, gpointer data)
{
    Grouping *self = data;
    const Slice *slice = &g_array_index(self->slices, Slice, index);
    const WlPoint *points = self->by_start.points + slice->first;
    g_auto(WlSeries) by_harm = {0};
    wl_series_set_length(&by_harm, slice->end - slice->first);
    for (guint32 i = 0; i < by_harm.length; i++) {
        by_harm.points[i] = (WlPoint){.time = points[i].tag};
        self->candidates[points[i].tag].is_placed = FALSE;
    }
    wl_series_sort(&by_harm);

    WlOverlaps overlaps = wl_overlaps(points, by_harm.length);
    WlGatherer *gatherer = borrow_gatherer(self);
    for (guint32 i = 0; i < by_harm.length && wl_job_check(self->job, NULL); i++)
        if (!self->candidates[by_harm.points[i].time].is_placed)
            wl_gather_incident(gatherer, &overlaps, by_harm.points[i].time);
    g_async_queue_push(self->gatherers, gatherer);
    wl_overlaps_clear(&overlaps);
}

static void gather_all(Grouping *self)
{
    cut_slices(self);
    wl_parallel_for(self->slices->len, gather_slice, self);
    join_tied_slices(self->slices);
    wl_parallel_for(self->slices->len, gather_slice, self);
}

static const WlSuspect *suspect_at(const Grouping *self, guint32 index)
{
    return &g_array_index(self->found->suspects, WlSuspect, index);
}

static void hand_over(Grouping *self, guint32 first, double weight)
{
    const WlCandidate *all = self->candidates;
    guint32 leader = all[first].leader, n_others = 0;
    for (guint32 other = all[leader].next; other != WL_NO_CANDIDATE; other = all[other].next)
        n_others++;
    const WlSubject **others = wl_arena_take(&self->found->arena, n_others * sizeof(gpointer));
    for (guint32 i = 0, other = all[leader].next; i < n_others; other = all[other].next)
        others[i++] = &suspect_at(self, other)->subject;
    const WlSuspect *led = suspect_at(self, leader);
    WlIncident incident = {
        &led->subject, all[leader].gist, others,      n_others,
        led->tier,     led->lost,        led->missed, suspect_at(self, first)->harm * weight};
    WL_APPEND(self->found->list, incident);
    self->room--;
}

static void hand_over_deferred(Grouping *self, double harm)
{
    while (self->deferred->len > 0 && self->room > 0) {
        guint32 first = g_array_index(self->deferred, guint32, 0);
        if (suspect_at(self, first)->harm * RECORDER_WEIGHT <= harm)
            return;
        hand_over(self, first, RECORDER_WEIGHT);
        g_array_remove_index(self->deferred, 0);
    }
}

/* Without a gatherer, all are gathered already. Returns whether some were left. */
static gboolean hand_over_all(Grouping *self, WlGatherer *gatherer, const WlOverlaps *overlaps)
{
    const WlCandidate *all = self->candidates;
    for (guint32 i = 0; i < self->found->suspects->len; i++) {
        hand_over_deferred(self, suspect_at(self, i)->harm);
        if (all[i].is_placed)
            continue;
        if (self->room == 0 || !wl_job_check(self->job, NULL))
            return TRUE;
        if (gatherer)
            wl_gather_incident(gatherer, overlaps, i);
        if (self->deferred->len < MOST_DEFERRED && all[all[i].leader].gist->is_recorder_s)
            g_array_append_val(self->deferred, i);
        else
            hand_over(self, i, 1);
    }
    hand_over_deferred(self, -1);
    return self->deferred->len > 0;
}

void wl_group_suspects(WlIncidents *incidents, const WlIncidentOptions *options, WlJob *job)
{
    const WlArray *suspects = incidents->suspects;
    wl_autobulk WlCandidate *candidates = WL_BULK0(WlCandidate, suspects->len);
    g_autoptr(GAsyncQueue) gatherers = g_async_queue_new();
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(Slice));
    g_autoptr(GArray) deferred = g_array_new(FALSE, FALSE, sizeof(guint32));
    Grouping self = {
        incidents, candidates, .finds_sites = options->finds_sites,       job, gatherers,
        slices,    deferred,   CLAMP(options->limit, 1, WL_MAX_INCIDENTS)};
    wl_sort_by_start(suspects, &self.by_start);
    if (self.room >= LONG_LIST && suspects->len / WL_SUSPECTS_PER_INCIDENT <= self.room) {
        gather_all(&self);
        incidents->has_more = hand_over_all(&self, NULL, NULL);
    } else {
        WlOverlaps overlaps = wl_overlaps(self.by_start.points, self.by_start.length);
        WlGatherer *gatherer = borrow_gatherer(&self);
        incidents->has_more = hand_over_all(&self, gatherer, &overlaps);
        g_async_queue_push(gatherers, gatherer);
        wl_overlaps_clear(&overlaps);
    }
    for (WlGatherer *gatherer; (gatherer = g_async_queue_try_pop(gatherers));) {
        wl_arena_absorb(&incidents->arena, &gatherer->gists);
        wl_gatherer_free(gatherer);
    }
    wl_series_clear(&self.by_start);
}
