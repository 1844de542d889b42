#include "incidents/incidents.h"

#include "incidents/grouping.h"
#include "incidents/stop.h"
#include "kernel/scope.h"
#include "kernel/tracers.h"
#include "latency/samples.h"

#define MAX_BOOSTS 10
/* Fixed, so that the result does not depend on the number of threads. */
#define N_SHARES 64

void wl_incidents_drop_list(WlIncidents *incidents)
{
    incidents->list->len = incidents->suspects->len = 0;
    wl_array_set_capacity(incidents->list, 0);
    wl_array_set_capacity(incidents->suspects, 0);
    wl_arena_clear(&incidents->arena);
}

void wl_incidents_free(WlIncidents *incidents)
{
    wl_array_free(incidents->list);
    wl_array_free(incidents->suspects);
    wl_arena_clear(&incidents->arena);
    g_array_unref(incidents->boosts);
    g_clear_pointer(&incidents->worst, wl_explanation_unref);
    g_free(incidents);
}

gboolean wl_trace_may_have_incidents(const WlTrace *trace)
{
    gboolean may = trace->contents & WL_HAS_SWITCH || wl_trace_has_marker_spans(trace);
    for (WlMeasure measure = 0; measure < WL_N_MEASURES; measure++)
        may |= wl_may_have_measure(trace, measure);
    return may && !trace->timeless;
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
    self->count = self->list->len;
    if (self->count > 0)
        self->worst = wl_explain_incident(self, 0);
    else if (roundup->n_waits > 0)
        self->worst = wl_explain(self->trace, &roundup->worst_wait.subject);
    self->n_waits = roundup->n_waits;
    self->worst_tier = roundup->worst_wait.tier;
}

static guint most_suspects(const WlIncidentOptions *options)
{
    return MIN(WL_SUSPECTS_PER_INCIDENT * wl_most_suspects_of_task(options), 2 * WL_MAX_INCIDENTS);
}

static void keep_most_harmful(WlRoundup *roundup, const WlIncidentOptions *options)
{
    wl_array_sort(roundup->suspects, wl_compare_suspects);
    roundup->cut_short |= roundup->suspects->len > most_suspects(options);
    roundup->suspects->len = MIN(roundup->suspects->len, most_suspects(options));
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
    WlRoundup roundup = {.suspects = wl_array_new(sizeof(WlSuspect))};
    for (guint32 id = trace->n_cpus + n_tasks * share / N_SHARES;
         id < trace->n_cpus + n_tasks * (share + 1) / N_SHARES && wl_job_advance(hunt->job, 1);
         id++) {
        if (hunt->wanted[id])
            wl_round_up(&roundup, trace, wl_trace_task(trace, id), hunt->options);
        if (roundup.suspects->len > 2 * most_suspects(hunt->options))
            keep_most_harmful(&roundup, hunt->options);
    }
    hunt->shares[share] = roundup;
}

static void add_share(WlRoundup *all, const WlRoundup *share)
{
    wl_array_append(all->suspects, share->suspects->data, share->suspects->len);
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
        wl_array_free(hunt.shares[share].suspects);
        if (roundup->suspects->len > 2 * most_suspects(options))
            keep_most_harmful(roundup, options);
    }
    wl_round_up_tracers(roundup, trace, options, wanted);
    keep_most_harmful(roundup, options);
    WlSuspect stop;
    if (wl_find_stop(trace, roundup->suspects, &stop) && wanted[stop.subject.task] &&
        stop.subject.end >= options->range.from && stop.subject.start <= options->range.to &&
        stop.subject.end - stop.subject.start > options->deadline) {
        wl_array_extend(roundup->suspects, 1);
        WlSuspect *all = (WlSuspect *)roundup->suspects->data;
        memmove(all + 1, all, (roundup->suspects->len - 1) * sizeof *all);
        all[0] = stop;
    }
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
    g_autoptr(WlIncidents) self = g_new0(WlIncidents, 1);
    self->list = wl_array_new(sizeof(WlIncident));
    self->suspects = wl_array_new(sizeof(WlSuspect));
    self->boosts = longest_boosts(trace, options);
    self->trace = trace;
    self->deadline = options->deadline;
    WlRoundup roundup = {.suspects = self->suspects};
    if (!round_up_all(&roundup, trace, options, job, error))
        return NULL;
    wl_group_suspects(self, options, job);
    if (!wl_job_check(job, error))
        return NULL;
    conclude(self, &roundup);
    return g_steal_pointer(&self);
}
