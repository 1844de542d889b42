#include "incidents/incidents.h"

#include "incidents/suspects.h"
#include "kernel/scope.h"

/* How many suspects are explained for each place in the list, since many join a group. */
#define SUSPECTS_PER_INCIDENT 4
/* Unless the user chose the tasks, one may fill only this fraction of the list. */
#define SHARE_OF_ONE_TASK 4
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
            (link->kind == WL_LINK_HOLDER || inner->cause == WL_CAUSE_OWN_WORK))
            return TRUE;
    }
    return FALSE;
}

static gboolean have_one_cause(const WlExplanation *a, const WlExplanation *b)
{
    if (a->subject.end <= b->subject.start || b->subject.end <= a->subject.start)
        return FALSE;
    if (is_stage_of(a, b) || is_stage_of(b, a))
        return TRUE;
    if (a->cause == WL_CAUSE_THROTTLED && b->cause == WL_CAUSE_THROTTLED)
        return a->cpu == b->cpu;
    if (a->culprit != WL_NO_TASK || b->culprit != WL_NO_TASK)
        return a->culprit == b->culprit;
    return a->cause == b->cause && a->cause != WL_CAUSE_OWN_WORK && a->cpu == b->cpu && a->cpu >= 0;
}

/* A culprit never heads its victims. */
static gboolean should_lead(const WlExplanation *newcomer, const WlExplanation *leader)
{
    if (newcomer->culprit == leader->subject.task || leader->culprit == newcomer->subject.task)
        return leader->culprit != newcomer->subject.task;
    return newcomer->priority < leader->priority;
}

/* Suspects come in the order of ranking, so the first of each group settles its place. */
static void place(WlIncidents *self, const WlTrace *trace, const WlSuspect *suspect, guint limit)
{
    g_autoptr(WlExplanation) explanation = wl_explain(trace, &suspect->subject);
    for (guint i = 0; i < self->list->len; i++) {
        WlIncident *incident = &g_array_index(self->list, WlIncident, i);
        if (!have_one_cause(incident->explanation, explanation))
            continue;
        if (suspect->tier == incident->tier && should_lead(explanation, incident->explanation)) {
            g_array_prepend_val(incident->others, incident->explanation->subject);
            wl_explanation_unref(incident->explanation);
            incident->explanation = g_steal_pointer(&explanation);
        } else {
            g_array_append_val(incident->others, explanation->subject);
        }
        return;
    }
    if (self->list->len == limit) {
        self->has_more = TRUE;
        return;
    }
    WlIncident incident = {g_steal_pointer(&explanation),
                           g_array_new(FALSE, FALSE, sizeof(WlSubject)), suspect->tier,
                           suspect->lost};
    g_array_append_val(self->list, incident);
}

static void conclude(WlIncidents *self, const WlTrace *trace, const WlRoundup *roundup,
                     WlTime deadline)
{
    const WlIncident *first = self->list->len ? wl_incident(self, 0) : NULL;
    self->n_uncertain = roundup->n_uncertain;
    self->has_more |= roundup->cut_short;
    self->healthy = roundup->n_waits > 0 && !wl_trace_advice(trace) &&
                    (!first || first->tier == WL_TIER_SYSTEM);
    if (first)
        self->worst = wl_explanation_ref(first->explanation);
    else if (roundup->n_waits > 0)
        self->worst = wl_explain(trace, &roundup->worst_wait.subject);
    self->trace = trace;
    self->deadline = deadline;
    self->n_waits = roundup->n_waits;
    self->worst_tier = roundup->worst_wait.tier;
}

static gboolean has_chosen_tasks(const WlIncidentOptions *options)
{
    return options->tasks && options->tasks->len > 0;
}

typedef struct {
    const WlTrace *trace;
    const WlIncidentOptions *options;
    const guint8 *wanted;
    guint limit;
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
         id++)
        if (hunt->wanted[id])
            wl_round_up(&roundup, trace, wl_trace_task(trace, id), hunt->options, hunt->limit);
    hunt->shares[share] = roundup;
}

static void add_share(WlRoundup *all, const WlRoundup *share)
{
    g_array_append_vals(all->suspects, share->suspects->data, share->suspects->len);
    if (share->n_waits > 0 &&
        (all->n_waits == 0 || wl_compare_suspects(&share->worst_wait, &all->worst_wait) < 0))
        all->worst_wait = share->worst_wait;
    all->cut_short |= share->cut_short;
    all->n_uncertain += share->n_uncertain;
    all->n_waits += share->n_waits;
}

static gboolean round_up_all(WlRoundup *roundup, const WlTrace *trace,
                             const WlIncidentOptions *options, WlJob *job, GError **error)
{
    g_autofree guint8 *wanted = wl_scope_flags(options->tasks, trace->tasks->len);
    guint limit = MAX(options->limit, WL_DEFAULT_INCIDENT_OPTIONS.limit);
    limit /= has_chosen_tasks(options) || options->deadline ? 1 : SHARE_OF_ONE_TASK;
    Hunt hunt = {.trace = trace, .options = options, .wanted = wanted, .limit = limit, .job = job};
    wl_job_begin_stage(job, 1, trace->tasks->len);
    wl_parallel_for(N_SHARES, round_up_share, &hunt);
    for (guint share = 0; share < N_SHARES; share++) {
        add_share(roundup, &hunt.shares[share]);
        g_array_unref(hunt.shares[share].suspects);
    }
    wl_round_up_tracers(roundup, trace, options, wanted, limit);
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
    g_array_sort(suspects, wl_compare_suspects);

    g_autoptr(WlIncidents) self = g_new0(WlIncidents, 1);
    self->list = g_array_new(FALSE, FALSE, sizeof(WlIncident));
    g_array_set_clear_func(self->list, clear_incident);
    self->boosts = longest_boosts(trace, options);
    guint count = MIN(suspects->len, MAX(options->limit, defaults.limit) * SUSPECTS_PER_INCIDENT);
    self->has_more = count < suspects->len;
    for (guint i = 0; i < count; i++) {
        if (!wl_job_check(job, error))
            return NULL;
        place(self, trace, &g_array_index(suspects, WlSuspect, i), MAX(options->limit, 1));
    }
    conclude(self, trace, &roundup, options->deadline);
    return g_steal_pointer(&self);
}
