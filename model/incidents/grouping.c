#include "incidents/grouping.h"

#include "explain/judge.h"
#include "incidents/overlaps.h"

/* How many of those that overlap an incident are explained, to see whether they belong to it. */
#define MOST_COMPARED 8
/* What the recorder caused would not have happened without it. */
#define RECORDER_WEIGHT (1. / 8)
#define MOST_DEFERRED 64
/* In a long list, this many are explained ahead on all cores. */
#define BATCH 256

/* Whether `inner` is a stage of the delay that `outer` tells of. */
static gboolean is_stage_of(const WlExplanation *inner, const WlExplanation *outer)
{
    for (guint i = 1; i < outer->chain->len; i++) {
        const WlLink *link = &g_array_index(outer->chain, WlLink, i);
        if (link->task == inner->subject.task &&
            (i <= outer->main.depth || inner->cause == WL_CAUSE_OWN_WORK))
            return TRUE;
    }
    return FALSE;
}

static gboolean have_one_cause(const WlExplanation *a, const WlExplanation *b)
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
    WlExplanation *explanation; /* Made when first needed. */
    gboolean is_placed;
} Candidate;

typedef struct {
    const WlTrace *trace;
    Candidate *all;
    const WlOverlaps *overlaps;
    guint batch_start, batch_end;
    GArray *deferred; /* WlIncident: those that let more harmful ones pass, given their reason. */
    guint room;
    WlIncidentFunc take;
    gpointer data;
} Grouping;

static const WlExplanation *explanation_of(const WlTrace *trace, Candidate *candidate)
{
    if (!candidate->explanation)
        candidate->explanation = wl_explain(trace, &candidate->suspect->subject);
    return candidate->explanation;
}

/* The list is of victims: one that the leader delayed takes its place, unless it was hardly hurt.
 */
static gboolean should_lead(const Candidate *newcomer, const Candidate *leader)
{
    const WlExplanation *new = newcomer->explanation, *old = leader->explanation;
    double share = newcomer->suspect->harm / leader->suspect->harm;
    if (!new || old->subject.stopped_trace || newcomer->suspect->tier > leader->suspect->tier)
        return FALSE;
    if (is_stage_of(old, new) || is_stage_of(new, old))
        return !is_stage_of(new, old) && share >= .25;
    if (newcomer->suspect->tier < leader->suspect->tier)
        return newcomer->suspect->lost >= leader->suspect->lost / 2;
    return new->priority < old->priority &&share >= .9;
}

/* Without an explanation of its own: a wait for the same CPU, at mostly the same time. */
static gboolean waited_beside(const WlSuspect *suspect, const WlExplanation *leader)
{
    const WlSubject *own = &suspect->subject;
    WlTime shared = MIN(own->end, leader->subject.end) - MAX(own->start, leader->subject.start);
    return shared > (own->end - own->start) / 2 &&
           (leader->judge->stops_all_cpus || (suspect->cpu == leader->cpu && leader->cpu >= 0));
}

/* Makes an incident of the first candidate and of the later ones that share its cause. */
static WlIncident gather(const Grouping *self, guint first)
{
    g_autoptr(GHashTable) victims = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) near = g_array_new(FALSE, FALSE, sizeof(guint32));
    GArray *others = g_array_new(FALSE, FALSE, sizeof(WlSubject));
    Candidate *leader = &self->all[first];
    explanation_of(self->trace, leader);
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
        other->is_placed =
            n_compared++ < MOST_COMPARED
                ? have_one_cause(leader->explanation, explanation_of(self->trace, other))
                : waited_beside(other->suspect, leader->explanation);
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
        /* Keeping all until their turn would take too much memory. */
        if (other != leader && (other->is_placed || index >= self->batch_end))
            g_clear_pointer(&other->explanation, wl_explanation_unref);
    }
    return (WlIncident){.explanation = g_steal_pointer(&leader->explanation),
                        .others = others,
                        .tier = leader->suspect->tier,
                        .lost = leader->suspect->lost,
                        .missed = leader->suspect->missed,
                        .harm = self->all[first].suspect->harm};
}

static void hand_over(Grouping *self, WlIncident *incident)
{
    self->room--;
    self->take(incident, self->data);
}

static void hand_over_deferred(Grouping *self, double harm)
{
    while (self->deferred->len > 0 && self->room > 0 &&
           g_array_index(self->deferred, WlIncident, 0).harm > harm) {
        hand_over(self, &g_array_index(self->deferred, WlIncident, 0));
        g_array_remove_index(self->deferred, 0);
    }
}

static void explain_ahead(guint index, gpointer data)
{
    Grouping *self = data;
    if (!self->all[self->batch_start + index].is_placed)
        explanation_of(self->trace, &self->all[self->batch_start + index]);
}

gboolean wl_group_suspects(const WlTrace *trace, const GArray *suspects, guint limit,
                           WlIncidentFunc take, gpointer data, WlJob *job)
{
    g_autofree Candidate *all = g_new0(Candidate, suspects->len);
    g_autoptr(WlOverlaps) overlaps = wl_overlaps_new(suspects);
    g_autoptr(GArray) deferred = g_array_new(FALSE, FALSE, sizeof(WlIncident));
    Grouping self = {trace, all, overlaps, 0, BATCH, deferred, limit, take, data};
    gboolean has_more = FALSE;
    for (guint i = 0; i < suspects->len; i++)
        all[i].suspect = &g_array_index(suspects, WlSuspect, i);
    for (guint i = 0; i < suspects->len; i++) {
        hand_over_deferred(&self, all[i].suspect->harm);
        if (!all[i].is_placed && self.room > 0 && wl_job_check(job, NULL)) {
            if (i >= self.batch_end && self.room >= BATCH) {
                self.batch_start = i;
                self.batch_end = MIN(i + BATCH, suspects->len);
                wl_parallel_for(self.batch_end - i, explain_ahead, &self);
            }
            WlIncident next = gather(&self, i);
            if (deferred->len < MOST_DEFERRED && wl_is_recorder_s_doing(next.explanation)) {
                next.harm *= RECORDER_WEIGHT;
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
    g_array_set_clear_func(deferred, (GDestroyNotify)wl_incident_clear);
    return has_more || deferred->len > 0;
}
