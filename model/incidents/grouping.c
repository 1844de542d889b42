#include "incidents/grouping.h"

#include "base/compare.h"
#include "explain/judge.h"
#include "incidents/overlaps.h"

/* How many of those that overlap an incident are explained, to see whether they belong to it. */
#define MOST_COMPARED 8
/* What the recorder caused would not have happened without it. */
#define RECORDER_WEIGHT (1. / 8)
#define MOST_DEFERRED 64
/* For a list at least this long, suspects are explained ahead, on all cores, */
#define LONG_LIST 256
/* and each takes this many that are near in time, since they then share what is in its cache. */
#define NEIGHBOURS 64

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

/* A suspect, while incidents are made of them. */
typedef struct {
    const WlSuspect *suspect;
    const WlGist *gist;         /* Made when first needed, */
    WlExplanation *explanation; /* and this with it, if they are kept. */
    gboolean is_placed;
} Candidate;

/* An incident, and who leads it. */
typedef struct {
    WlIncident incident;
    const Candidate *leader;
} Group;

typedef struct {
    const WlTrace *trace;
    Candidate *all;
    const WlOverlaps *overlaps;
    gboolean keeps_explanations;
    WlJob *job;
    WlArray *ahead; /* Candidate * */
    GMutex lock;    /* For `gists`, while those are explained. */
    WlArena gists;
    GArray *deferred; /* Group: those that let more harmful ones pass, given their reason. */
    guint room;
    WlIncidentFunc take;
    gpointer data;
} Grouping;

static const WlGist *gist_of(Grouping *self, Candidate *candidate)
{
    if (candidate->gist)
        return candidate->gist;
    g_autoptr(WlExplanation) explanation = wl_explain(self->trace, &candidate->suspect->subject);
    WlName site = self->keeps_explanations ? WL_NO_NAME : wl_victim_s_function(explanation);
    g_mutex_lock(&self->lock);
    candidate->gist = wl_gist_new(&self->gists, explanation, site);
    g_mutex_unlock(&self->lock);
    if (self->keeps_explanations)
        candidate->explanation = g_steal_pointer(&explanation);
    return candidate->gist;
}

/* The list is of victims: one that the leader delayed takes its place, unless it was hardly hurt.
 */
static gboolean should_lead(const Candidate *newcomer, const Candidate *leader)
{
    const WlGist *new = newcomer->gist, *old = leader->gist;
    double share = newcomer->suspect->harm / leader->suspect->harm;
    if (leader->suspect->subject.stopped_trace || newcomer->suspect->tier > leader->suspect->tier)
        return FALSE;
    if (is_stage_of(old, new) || is_stage_of(new, old))
        return !is_stage_of(new, old) && share >= .25;
    if (newcomer->suspect->tier < leader->suspect->tier)
        return newcomer->suspect->lost >= leader->suspect->lost / 2;
    return new->priority < old->priority &&share >= .9;
}

/* Without an explanation of its own: a wait for the same CPU, at mostly the same time. */
static gboolean waited_beside(const WlSuspect *suspect, const WlGist *leader)
{
    const WlSubject *own = &suspect->subject;
    WlTime shared = MIN(own->end, leader->end) - MAX(own->start, leader->start);
    return shared > (own->end - own->start) / 2 &&
           (leader->judge->stops_all_cpus || (suspect->cpu == leader->cpu && leader->cpu >= 0));
}

/* Makes an incident of the first candidate and of the later ones that share its cause. */
static Group gather(Grouping *self, guint first)
{
    g_autoptr(GHashTable) victims = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(guint32));
    GArray *others = g_array_new(FALSE, FALSE, sizeof(WlSubject));
    Candidate *leader = &self->all[first];
    gist_of(self, leader);
    wl_overlaps_find(self->overlaps, &leader->suspect->subject, first, near);
    for (guint next = 0, n_compared = 0; next < near->len;) {
        guint32 index = g_array_index(near, guint32, next++);
        Candidate *other = &self->all[index];
        const WlSubject *subject = &other->suspect->subject, *led = &leader->suspect->subject;
        g_assert(subject);
        if (other->is_placed)
            continue;
        other->is_placed = subject->task == led->task;
        if (other->is_placed || g_hash_table_contains(victims, GUINT_TO_POINTER(subject->task)))
            continue;
        other->is_placed = n_compared++ < MOST_COMPARED
                               ? have_one_cause(leader->gist, gist_of(self, other))
                               : waited_beside(other->suspect, leader->gist);
        if (other->is_placed && n_compared <= MOST_COMPARED && should_lead(other, leader)) {
            g_array_prepend_vals(others, subject = led, 1);
            leader = other;
            wl_overlaps_find(self->overlaps, &leader->suspect->subject, index, near);
            next = 0;
        } else if (other->is_placed) {
            g_array_append_vals(others, subject, 1);
        }
        if (other->is_placed)
            g_hash_table_add(victims, GUINT_TO_POINTER(subject->task));
        if (other != leader && other->is_placed)
            g_clear_pointer(&other->explanation, wl_explanation_unref);
    }
    return (Group){{.explanation = g_steal_pointer(&leader->explanation),
                    .others = others,
                    .tier = leader->suspect->tier,
                    .lost = leader->suspect->lost,
                    .missed = leader->suspect->missed,
                    .harm = self->all[first].suspect->harm},
                   leader};
}

static void hand_over(Grouping *self, Group *group)
{
    self->room--;
    self->take(&group->incident, &group->leader->suspect->subject, group->leader->gist, self->data);
}

static void hand_over_deferred(Grouping *self, double harm)
{
    while (self->deferred->len > 0 && self->room > 0 &&
           g_array_index(self->deferred, Group, 0).incident.harm > harm) {
        hand_over(self, &g_array_index(self->deferred, Group, 0));
        g_array_remove_index(self->deferred, 0);
    }
}

static void explain_neighbours(guint index, gpointer data)
{
    Grouping *self = data;
    for (guint i = index * NEIGHBOURS;
         i < MIN((index + 1) * NEIGHBOURS, self->ahead->len) && wl_job_check(self->job, NULL); i++)
        gist_of(self, g_array_index(self->ahead, Candidate *, i));
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE((*(Candidate *const *)a)->suspect->subject.start,
                      (*(Candidate *const *)b)->suspect->subject.start);
}

static void explain_ahead(Grouping *self, guint first, guint end)
{
    self->ahead->len = 0;
    for (Candidate *candidate = self->all + first; candidate < self->all + end; candidate++)
        if (!candidate->is_placed && !candidate->gist)
            wl_array_append(self->ahead, &candidate, 1);
    wl_array_sort(self->ahead, compare_starts);
    wl_parallel_for((self->ahead->len + NEIGHBOURS - 1) / NEIGHBOURS, explain_neighbours, self);
}

gboolean wl_group_suspects(const WlTrace *trace, const WlArray *suspects, guint limit,
                           gboolean keeps_explanations, WlIncidentFunc take, gpointer data,
                           WlJob *job)
{
    wl_autobulk Candidate *all = WL_BULK0(Candidate, suspects->len);
    g_autoptr(WlOverlaps) overlaps = wl_overlaps_new(suspects);
    g_autoptr(WlArray) ahead = wl_array_new(sizeof(Candidate *));
    g_autoptr(GArray) deferred = g_array_new(FALSE, FALSE, sizeof(Group));
    Grouping self = {trace, all,  overlaps, keeps_explanations, job, ahead, .deferred = deferred,
                     limit, take, data};
    g_mutex_init(&self.lock);
    gboolean has_more = FALSE;
    for (guint i = 0; i < suspects->len; i++)
        all[i].suspect = &g_array_index(suspects, WlSuspect, i);
    for (guint i = 0, explained = 0; i < suspects->len; i++) {
        hand_over_deferred(&self, all[i].suspect->harm);
        /* Thousands may join one incident unexplained, so look ahead only as incidents are made. */
        guint n_ahead = MIN(2 * self.room, 8 * (limit - self.room + 1));
        if (i >= explained && self.room >= LONG_LIST)
            explain_ahead(&self, i, explained = MIN(i + n_ahead, suspects->len));
        if (!all[i].is_placed && self.room > 0 && wl_job_check(job, NULL)) {
            Group next = gather(&self, i);
            if (deferred->len < MOST_DEFERRED && next.leader->gist->is_recorder_s) {
                next.incident.harm *= RECORDER_WEIGHT;
                g_array_append_val(deferred, next);
            } else {
                hand_over(&self, &next);
            }
        } else {
            has_more |= !all[i].is_placed;
        }
        g_clear_pointer(&all[i].explanation, wl_explanation_unref);
    }
    hand_over_deferred(&self, -1);
    for (guint i = 0; i < deferred->len; i++)
        wl_incident_clear(&g_array_index(deferred, Group, i).incident);
    g_mutex_clear(&self.lock);
    wl_arena_clear(&self.gists);
    return has_more || deferred->len > 0;
}
