#include "incidents/gathering.h"

#include "explain/judge.h"

/* How many of those that overlap an incident are explained, to see whether they belong to it. */
#define MOST_COMPARED 8

WlGatherer *wl_gatherer_new(const WlTrace *trace, const WlArray *suspects, WlCandidate *candidates,
                            gboolean finds_sites)
{
    WlGatherer self = {trace,
                       (const WlSuspect *)suspects->data,
                       candidates,
                       finds_sites,
                       wl_pass_new_reader(trace),
                       .near = g_array_new(FALSE, FALSE, sizeof(guint32)),
                       .victims = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&self, sizeof self);
}

void wl_gatherer_free(WlGatherer *self)
{
    wl_pass_free(self->pass);
    wl_arena_clear(&self->gists);
    g_array_unref(self->near);
    g_hash_table_unref(self->victims);
    g_free(self);
}

static const WlGist *gist_of(WlGatherer *self, guint32 index)
{
    WlCandidate *candidate = &self->candidates[index];
    if (candidate->gist)
        return candidate->gist;
    g_autoptr(WlExplanation) found =
        wl_explain_with(self->trace, &self->suspects[index].subject, self->pass);
    WlName site = self->finds_sites ? wl_victim_s_function(found, self->pass) : WL_NO_NAME;
    return candidate->gist = wl_gist_new(&self->gists, found, site);
}

/* Whether `inner` is a stage of the delay that `outer` tells of. */
static gboolean is_stage_of(const WlGist *inner, const WlGist *outer)
{
    for (guint i = 0; i < outer->n_links; i++)
        if (outer->links[i] == inner->task &&
            (i < outer->depth || inner->cause == WL_CAUSE_OWN_WORK))
            return TRUE;
    return FALSE;
}

static gboolean have_one_cause(const WlGist *a, const WlGist *b)
{
    if (is_stage_of(a, b) || is_stage_of(b, a))
        return TRUE;
    if (a->judge == b->judge && a->judge->stops_all_cpus)
        return TRUE;
    if (a->cause == WL_CAUSE_THROTTLED && a->judge == b->judge)
        return a->cpu == b->cpu;
    if (a->culprit != WL_NO_TASK || b->culprit != WL_NO_TASK)
        return a->culprit == b->culprit;
    return a->cause == b->cause && a->cause != WL_CAUSE_OWN_WORK && a->cpu == b->cpu && a->cpu >= 0;
}

/* The list is of victims: one that the leader delayed takes its place, unless hardly hurt. */
static gboolean should_lead(const WlGatherer *self, guint32 newcomer_index, guint32 leader_index)
{
    const WlSuspect *newcomer = &self->suspects[newcomer_index];
    const WlSuspect *leader = &self->suspects[leader_index];
    const WlGist *fresh = self->candidates[newcomer_index].gist;
    const WlGist *old = self->candidates[leader_index].gist;
    double share = newcomer->harm / leader->harm;
    if (leader->subject.stopped_trace || newcomer->tier > leader->tier)
        return FALSE;
    if (is_stage_of(old, fresh) || is_stage_of(fresh, old))
        return !is_stage_of(fresh, old) && share >= .25;
    if (newcomer->tier < leader->tier)
        return newcomer->lost >= leader->lost / 2;
    return fresh->priority < old->priority && share >= .9;
}

/* Without an explanation of its own: a wait for the same CPU, at mostly the same time. */
static gboolean waited_beside(const WlSuspect *suspect, const WlGist *leader)
{
    const WlSubject *own = &suspect->subject;
    WlTime shared = MIN(own->end, leader->end) - MAX(own->start, leader->start);
    return shared > (own->end - own->start) / 2 &&
           (leader->judge->stops_all_cpus || (suspect->cpu == leader->cpu && leader->cpu >= 0));
}

void wl_gather_incident(WlGatherer *self, const WlOverlaps *overlaps, guint32 first)
{
    WlCandidate *all = self->candidates;
    guint32 leader = first, last = first;
    gist_of(self, first);
    g_hash_table_remove_all(self->victims);
    wl_overlaps_find(overlaps, &self->suspects[first].subject, first, self->near);
    for (guint next = 0, n_compared = 0; next < self->near->len;) {
        guint32 other = g_array_index(self->near, guint32, next++);
        guint32 task = self->suspects[other].subject.task;
        if (all[other].is_placed)
            continue;
        all[other].is_placed = task == self->suspects[leader].subject.task;
        if (all[other].is_placed || g_hash_table_contains(self->victims, GUINT_TO_POINTER(task)))
            continue;
        all[other].is_placed = n_compared++ < MOST_COMPARED
                                   ? have_one_cause(all[leader].gist, gist_of(self, other))
                                   : waited_beside(&self->suspects[other], all[leader].gist);
        if (!all[other].is_placed)
            continue;
        if (n_compared <= MOST_COMPARED && should_lead(self, other, leader)) {
            task = self->suspects[leader].subject.task;
            all[other].next = leader;
            leader = other;
            wl_overlaps_find(overlaps, &self->suspects[leader].subject, leader, self->near);
            next = 0;
        } else {
            last = all[last].next = other;
        }
        g_hash_table_add(self->victims, GUINT_TO_POINTER(task));
    }
    all[last].next = WL_NO_CANDIDATE;
    all[first].leader = leader;
}
