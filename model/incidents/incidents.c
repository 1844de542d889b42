#include "incidents/incidents.h"

#include "explain/judge.h"
#include "incidents/stop.h"
#include "incidents/suspects.h"
#include "kernel/scope.h"

/* Many join a group, so more are kept than the longest list holds. */
#define MOST_SUSPECTS (8 * WL_MAX_INCIDENTS)
/* How many of those that overlap an incident are explained, to see whether they belong to it. */
#define MOST_COMPARED 8
/* What the recorder caused would not have happened without it. */
#define RECORDER_WEIGHT (1. / 8)
#define MOST_DEFERRED 64
#define MAX_BOOSTS 10
/* Fixed, so that the result does not depend on the number of threads. */
#define N_SHARES 64

static void clear_incident(gpointer data)
{
    WlIncident *incident = data;
    wl_explanation_unref(incident->explanation);
    g_array_unref(incident->others);
}

void wl_incidents_free(WlIncidents *incidents)
{
    g_array_unref(incidents->list);
    g_array_unref(incidents->boosts);
    g_clear_pointer(&incidents->worst, wl_explanation_unref);
    g_free(incidents);
}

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
static WlIncident gather(const WlTrace *trace, Candidate *first, const Candidate *end)
{
    g_autoptr(GHashTable) victims = g_hash_table_new(NULL, NULL);
    WlIncident incident = {NULL, g_array_new(FALSE, FALSE, sizeof(WlSubject)), first->suspect->tier,
                           first->suspect->lost};
    Candidate *leader = first;
    explanation_of(trace, leader);
    guint n_compared = 0;
    for (Candidate *other = first + 1; other < end; other++) {
        const WlSubject *subject = &other->suspect->subject, *led = &leader->suspect->subject;
        if (other->is_placed || subject->end <= led->start || led->end <= subject->start)
            continue;
        other->is_placed = subject->task == led->task;
        if (other->is_placed || g_hash_table_contains(victims, GUINT_TO_POINTER(subject->task)))
            continue;
        other->is_placed = n_compared++ < MOST_COMPARED
                               ? have_one_cause(leader->explanation, explanation_of(trace, other))
                               : waited_beside(other->suspect, leader->explanation);
        if (!other->is_placed)
            continue;
        if (n_compared <= MOST_COMPARED && should_lead(other, leader)) {
            g_array_prepend_vals(incident.others, subject = led, 1);
            leader = other;
            incident.tier = leader->suspect->tier;
            incident.lost = leader->suspect->lost;
        } else {
            g_array_append_vals(incident.others, subject, 1);
            g_clear_pointer(&other->explanation, wl_explanation_unref);
        }
        g_hash_table_add(victims, GUINT_TO_POINTER(subject->task));
    }
    incident.explanation = g_steal_pointer(&leader->explanation);
    return incident;
}

/* An incident that has to let more harmful ones pass, now that its reason is known. */
typedef struct {
    WlIncident incident;
    double harm;
} Deferred;

static void list_deferred(WlIncidents *self, GArray *deferred, double harm, guint limit)
{
    while (deferred->len > 0 && self->list->len < limit &&
           g_array_index(deferred, Deferred, 0).harm > harm) {
        g_array_append_val(self->list, g_array_index(deferred, Deferred, 0).incident);
        g_array_remove_index(deferred, 0);
    }
}

static gboolean is_recorder_s_doing(const WlExplanation *explanation)
{
    return explanation->culprit != WL_NO_TASK && !explanation->subject.stopped_trace &&
           wl_task_role(explanation->trace,
                        wl_trace_task(explanation->trace, explanation->culprit)) ==
               WL_ROLE_RECORDER;
}

/* Each incident depends only on those before it, so its number is the same whatever the limit. */
static void fill_list(WlIncidents *self, const GArray *suspects, guint limit, WlJob *job)
{
    g_autofree Candidate *all = g_new0(Candidate, suspects->len);
    g_autoptr(GArray) deferred = g_array_new(FALSE, FALSE, sizeof(Deferred));
    for (guint i = 0; i < suspects->len; i++)
        all[i].suspect = &g_array_index(suspects, WlSuspect, i);
    for (guint i = 0; i < suspects->len; i++) {
        list_deferred(self, deferred, all[i].suspect->harm, limit);
        if (!all[i].is_placed && self->list->len < limit && wl_job_check(job, NULL)) {
            Deferred next = {gather(self->trace, &all[i], all + suspects->len),
                             all[i].suspect->harm * RECORDER_WEIGHT};
            if (deferred->len < MOST_DEFERRED && is_recorder_s_doing(next.incident.explanation))
                g_array_append_val(deferred, next);
            else
                g_array_append_val(self->list, next.incident);
        } else {
            self->has_more |= !all[i].is_placed;
        }
        g_clear_pointer(&all[i].explanation, wl_explanation_unref);
    }
    list_deferred(self, deferred, -1, limit);
    self->has_more |= deferred->len > 0;
    g_array_set_clear_func(deferred, clear_incident);
}

static void conclude(WlIncidents *self, const WlRoundup *roundup)
{
    gboolean was_late = FALSE;
    for (guint i = 0; i < roundup->suspects->len; i++)
        was_late |=
            self->deadline || g_array_index(roundup->suspects, WlSuspect, i).tier != WL_TIER_SYSTEM;
    self->n_uncertain = roundup->n_uncertain;
    self->has_more |= roundup->cut_short;
    self->healthy = roundup->n_waits > 0 && roundup->n_uncertain == 0 &&
                    !wl_trace_advice(self->trace) && !was_late;
    if (self->list->len > 0)
        self->worst = wl_explanation_ref(wl_incident(self, 0)->explanation);
    else if (roundup->n_waits > 0)
        self->worst = wl_explain(self->trace, &roundup->worst_wait.subject);
    self->n_waits = roundup->n_waits;
    self->worst_tier = roundup->worst_wait.tier;
}

static void keep_most_harmful(WlRoundup *roundup)
{
    g_array_sort(roundup->suspects, wl_compare_suspects);
    roundup->cut_short |= roundup->suspects->len > MOST_SUSPECTS;
    g_array_set_size(roundup->suspects, MIN(roundup->suspects->len, MOST_SUSPECTS));
}

static gboolean has_chosen_tasks(const WlIncidentOptions *options)
{
    return options->tasks && options->tasks->len > 0;
}

typedef struct {
    const WlTrace *trace;
    const WlIncidentOptions *options;
    const guint8 *wanted;
    WlJob *job;
    WlRoundup shares[N_SHARES];
} Hunt;

static void round_up_share(guint share, gpointer data)
{
    Hunt *hunt = data;
    const WlTrace *trace = hunt->trace;
    guint64 n_tasks = trace->timeless ? 0 : trace->tasks->len - trace->n_cpus;
    WlRoundup roundup = {.suspects = g_array_new(FALSE, FALSE, sizeof(WlSuspect))};
    for (guint32 id = trace->n_cpus + n_tasks * share / N_SHARES;
         id < trace->n_cpus + n_tasks * (share + 1) / N_SHARES && wl_job_advance(hunt->job, 1);
         id++) {
        if (hunt->wanted[id])
            wl_round_up(&roundup, trace, wl_trace_task(trace, id), hunt->options);
        if (roundup.suspects->len > 2 * MOST_SUSPECTS)
            keep_most_harmful(&roundup);
    }
    hunt->shares[share] = roundup;
}

static void add_share(WlRoundup *all, const WlRoundup *share)
{
    g_array_append_vals(all->suspects, share->suspects->data, share->suspects->len);
    if (share->n_waits > 0 &&
        (all->n_waits == 0 || wl_is_worse_wait(&share->worst_wait, &all->worst_wait)))
        all->worst_wait = share->worst_wait;
    all->cut_short |= share->cut_short;
    all->n_uncertain += share->n_uncertain;
    all->n_waits += share->n_waits;
}

static gboolean round_up_all(WlRoundup *roundup, const WlTrace *trace,
                             const WlIncidentOptions *options, WlJob *job, GError **error)
{
    g_autofree guint8 *wanted = wl_scope_flags(options->tasks, trace->tasks->len);
    Hunt hunt = {.trace = trace, .options = options, .wanted = wanted, .job = job};
    wl_job_begin_stage(job, 1, trace->tasks->len);
    wl_parallel_for(N_SHARES, round_up_share, &hunt);
    for (guint share = 0; share < N_SHARES; share++) {
        add_share(roundup, &hunt.shares[share]);
        g_array_unref(hunt.shares[share].suspects);
    }
    wl_round_up_tracers(roundup, trace, options, wanted);
    keep_most_harmful(roundup);
    WlSuspect stop;
    if (wl_find_stop(trace, roundup->suspects, &stop) && wanted[stop.subject.task] &&
        stop.subject.end >= options->range.from && stop.subject.start <= options->range.to &&
        stop.subject.end - stop.subject.start > options->deadline)
        g_array_prepend_val(roundup->suspects, stop);
    return wl_job_check(job, error);
}

static GArray *longest_boosts(const WlTrace *trace, const WlIncidentOptions *options)
{
    GArray *longest = g_array_new(FALSE, FALSE, sizeof(WlBoost));
    g_autofree guint8 *wanted = wl_scope_flags(options->tasks, trace->tasks->len);
    for (guint i = 0; i < trace->boosts->len && !trace->timeless; i++) {
        const WlBoost *boost = &g_array_index(trace->boosts, WlBoost, i);
        const WlBoost *kept = (const WlBoost *)longest->data;
        guint at = longest->len;
        while (at > 0 && kept[at - 1].end - kept[at - 1].start < boost->end - boost->start)
            at--;
        guint32 donor = boost->donor == WL_NO_TASK ? boost->task : boost->donor;
        if (at == MAX_BOOSTS || boost->start < options->range.from ||
            boost->start > options->range.to || (!wanted[boost->task] && !wanted[donor]) ||
            (!has_chosen_tasks(options) &&
             wl_task_role(trace, wl_trace_task(trace, donor)) != WL_ROLE_APPLICATION))
            continue;
        g_array_insert_vals(longest, at, boost, 1);
        g_array_set_size(longest, MIN(longest->len, MAX_BOOSTS));
    }
    return longest;
}

WlIncidents *wl_find_incidents(const WlTrace *trace, const WlIncidentOptions *options, WlJob *job,
                               GError **error)
{
    const WlIncidentOptions defaults = WL_DEFAULT_INCIDENT_OPTIONS;
    options = options ? options : &defaults;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(WlSuspect));
    WlRoundup roundup = {.suspects = suspects};
    if (!round_up_all(&roundup, trace, options, job, error))
        return NULL;

    g_autoptr(WlIncidents) self = g_new0(WlIncidents, 1);
    self->list = g_array_new(FALSE, FALSE, sizeof(WlIncident));
    g_array_set_clear_func(self->list, clear_incident);
    self->boosts = longest_boosts(trace, options);
    self->trace = trace;
    self->deadline = options->deadline;
    fill_list(self, suspects, MAX(options->limit, 1), job);
    if (!wl_job_check(job, error))
        return NULL;
    conclude(self, &roundup);
    return g_steal_pointer(&self);
}
