#include "incidents/problems.h"

#include <math.h>

#include "base/compare.h"
#include "explain/judge.h"

static void clear_portrait(WlPortrait *portrait)
{
    g_free(portrait->headline);
    g_free(portrait->summary);
    g_free(portrait->remedy);
    g_free(portrait->extra);
}

static void free_problem(gpointer data)
{
    WlProblem *problem = data;
    g_free(problem->task);
    g_free(problem->culprit);
    g_free(problem->culprit_kind);
    g_free(problem->site);
    wl_array_free(problem->instances);
    g_hash_table_unref(problem->also_late);
    g_clear_pointer(&problem->worst, wl_explanation_unref);
    clear_portrait(&problem->portrait);
    g_free(problem);
}

static void clear_problems(gpointer data)
{
    WlProblems *self = data;
    g_hash_table_unref(self->by_key);
    g_ptr_array_unref(self->list);
    g_ptr_array_unref(self->files);
    g_ptr_array_unref(self->warnings);
    g_clear_pointer(&self->incidents, wl_incidents_free);
    g_clear_pointer(&self->trace, wl_trace_unref);
}

WlProblems *wl_problems_ref(const WlProblems *problems)
{
    return g_atomic_rc_box_acquire((WlProblems *)problems);
}

void wl_problems_unref(WlProblems *problems)
{
    g_atomic_rc_box_release_full(problems, clear_problems);
}

static guint hash_problem(gconstpointer data)
{
    const WlProblem *problem = data;
    return (g_str_hash(problem->task) * 31 + g_str_hash(problem->reason)) * 31 +
           (problem->culprit ? g_str_hash(problem->culprit) : 0) +
           (problem->site ? g_str_hash(problem->site) * 7 : 0);
}

static gboolean are_one_problem(gconstpointer a, gconstpointer b)
{
    const WlProblem *left = a, *right = b;
    return g_str_equal(left->task, right->task) && g_str_equal(left->reason, right->reason) &&
           g_strcmp0(left->culprit, right->culprit) == 0 && g_strcmp0(left->site, right->site) == 0;
}

WlProblems *wl_problems_new_pool(void)
{
    WlProblems *self = g_atomic_rc_box_new0(WlProblems);
    self->list = g_ptr_array_new_with_free_func(free_problem);
    self->files = g_ptr_array_new_with_free_func(g_free);
    self->warnings = g_ptr_array_new_with_free_func(g_free);
    self->by_key = g_hash_table_new(hash_problem, are_one_problem);
    return self;
}

static char *name_site(const WlTrace *trace, const WlGist *found)
{
    if (found->interrupt != WL_NO_INTERRUPT)
        return wl_trace_interrupt_name(trace, found->interrupt);
    return found->site ? g_strdup(wl_names_get(trace->names, found->site)) : NULL;
}

static WlProblem *problem_of(const WlTrace *trace, const WlIncident *incident)
{
    const WlGist *found = incident->gist;
    const WlTask *victim = wl_trace_task(trace, found->task);
    WlProblem *problem = g_new(WlProblem, 1);
    *problem = (WlProblem){
        .task = g_strdup(victim->name),
        .reason = found->judge->reason,
        .site = name_site(trace, found),
        .instances = wl_array_new(sizeof(WlInstance)),
        .longest = found->end - found->start,
        .total = found->end - found->start,
        .n_missed = incident->missed != FALSE,
        .also_late = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .tier = incident->tier,
        .harm = incident->harm,
        .cause = found->cause,
        .is_recorder_s = found->is_recorder_s,
        .priority = found->priority,
        .inferred = found->inferred,
    };
    WlInstance instance = {*incident->subject, 0, victim->pid, found->cpu, incident->missed};
    instance.subject.start = found->start;
    instance.subject.end = found->end;
    WL_APPEND(problem->instances, instance);
    if (found->culprit != WL_NO_TASK) {
        const WlTask *culprit = wl_trace_task(trace, found->culprit);
        gboolean is_kernel_s = wl_task_role(trace, culprit) == WL_ROLE_KERNEL &&
                               !g_str_has_prefix(culprit->name, "irq/");
        problem->culprit = g_strdup(culprit->name);
        problem->culprit_kind =
            g_strndup(culprit->name, strcspn(culprit->name, is_kernel_s ? "/" : ""));
    }
    if (!problem->culprit && found->interrupt != WL_NO_INTERRUPT)
        problem->culprit_kind = g_strndup(problem->site, strcspn(problem->site, "("));
    for (guint i = 0; i < incident->n_others; i++) {
        guint32 other = incident->others[i]->task;
        if (!g_str_equal(wl_trace_task(trace, other)->name, victim->name))
            g_hash_table_add(problem->also_late, g_strdup(wl_trace_task(trace, other)->name));
    }
    return problem;
}

/* What stopped a trace is what its user came for, however short. */
static int compare_instances(gconstpointer a, gconstpointer b)
{
    const WlInstance *left = a, *right = b;
    if (left->subject.stopped_trace != right->subject.stopped_trace)
        return right->subject.stopped_trace - left->subject.stopped_trace;
    return WL_COMPARE(wl_instance_length(right), wl_instance_length(left));
}

static void swap_worst(WlProblem *a, WlProblem *b)
{
    const WlProblem was = *a;
    a->priority = b->priority;
    a->inferred = b->inferred;
    a->portrait = b->portrait;
    b->portrait = was.portrait;
}

/* Takes `other`. Of the instances of each, only the first need be in its place. */
static void fold(WlProblems *self, WlProblem *other)
{
    self->n_incidents += other->instances->len;
    WlProblem *problem = g_hash_table_lookup(self->by_key, other);
    if (!problem) {
        g_hash_table_add(self->by_key, other);
        g_ptr_array_add(self->list, other);
        return;
    }
    guint joint = problem->instances->len;
    wl_array_append(problem->instances, other->instances->data, other->instances->len);
    WlInstance *all = (WlInstance *)problem->instances->data, first = all[0];
    if (compare_instances(&all[joint], &first) < 0) {
        all[0] = all[joint];
        all[joint] = first;
        swap_worst(problem, other);
    }
    problem->longest = MAX(problem->longest, other->longest);
    problem->total = MIN(problem->total + other->total, WL_TIME_MAX);
    problem->n_missed += other->n_missed;
    problem->tier = other->harm > problem->harm ? other->tier : problem->tier;
    problem->harm = MAX(problem->harm, other->harm);
    GHashTableIter iter;
    gpointer name;
    for (g_hash_table_iter_init(&iter, other->also_late);
         g_hash_table_iter_next(&iter, &name, NULL);)
        g_hash_table_add(problem->also_late, g_strdup(name));
    free_problem(other);
}

static void sort_instances(gpointer problem, gpointer unused)
{
    wl_array_sort(((WlProblem *)problem)->instances, compare_instances);
}

static void explain_worst(guint index, gpointer data)
{
    const WlProblems *self = data;
    WlProblem *problem = self->list->pdata[index];
    problem->worst = wl_explain(self->trace, &wl_instance(problem, 0)->subject);
}

WlProblems *wl_find_problems(const WlTrace *trace, const WlIncidentOptions *options, WlJob *job,
                             GError **error)
{
    g_autoptr(WlProblems) self = wl_problems_new_pool();
    self->trace = wl_trace_ref(trace);
    WlIncidentOptions with_sites = *options;
    with_sites.finds_sites = TRUE;
    self->incidents = wl_find_incidents(trace, &with_sites, job, error);
    if (!self->incidents)
        return NULL;
    for (guint i = 0; i < self->incidents->list->len; i++)
        fold(self, problem_of(trace, wl_incident(self->incidents, i)));
    wl_incidents_drop_list(self->incidents);
    g_ptr_array_foreach(self->list, sort_instances, NULL);
    wl_parallel_for(self->list->len, explain_worst, self);
    g_ptr_array_add(self->files, g_strdup(trace->path));
    self->has_more = self->incidents->has_more;
    self->healthy = self->incidents->healthy;
    self->range =
        (WlRange){MAX(options->range.from, trace->start), MIN(options->range.to, trace->end)};
    self->duration = trace->timeless ? 0 : MAX(wl_range_length(self->range), 0);
    return g_steal_pointer(&self);
}

static int compare_problems(gconstpointer a, gconstpointer b)
{
    const WlProblem *left = *(WlProblem *const *)a, *right = *(WlProblem *const *)b;
    return left->harm != right->harm ? WL_COMPARE(right->harm, left->harm)
                                     : WL_COMPARE(right->longest, left->longest);
}

void wl_problems_pool(WlProblems *pool, WlProblems *problems)
{
    gboolean is_first = pool->files->len == 0;
    g_hash_table_remove_all(problems->by_key);
    gsize count;
    g_autofree WlProblem **all = (WlProblem **)g_ptr_array_steal(problems->list, &count);
    for (gsize i = 0; i < count; i++) {
        g_clear_pointer(&all[i]->worst, wl_explanation_unref);
        for (guint n = 0; n < all[i]->instances->len; n++)
            g_array_index(all[i]->instances, WlInstance, n).file = pool->files->len;
        fold(pool, all[i]);
    }
    g_ptr_array_add(pool->files, g_strdup(problems->trace->path));
    pool->has_more |= problems->has_more;
    pool->healthy = problems->healthy && (is_first || pool->healthy);
    pool->duration = problems->duration && (is_first || pool->duration)
                         ? MIN(pool->duration + problems->duration, WL_TIME_MAX)
                         : 0;
    g_ptr_array_foreach(pool->list, sort_instances, NULL);
    g_ptr_array_sort(pool->list, compare_problems);
}

double wl_problem_rate(const WlProblems *problems, const WlProblem *problem)
{
    return problems->duration ? problem->instances->len * 1e9 / (double)problems->duration : NAN;
}

gboolean wl_instance_find(const WlInstance *instance, const WlTrace *trace, WlSubject *subject)
{
    *subject = instance->subject;
    const WlTask *task =
        subject->task < trace->tasks->len ? wl_trace_task(trace, subject->task) : NULL;
    if (!task || task->pid != instance->pid || subject->end < trace->start ||
        subject->start > trace->end || subject->cpu >= (int)trace->n_cpus)
        return FALSE;
    if (subject->kind != WL_SUBJECT_MARKER)
        return TRUE;
    /* Names are numbered as they are met, which differs from one reading to the next. */
    const WlNest *const nests[] = {&task->markers, &task->async_markers};
    for (gsize i = 0; i < G_N_ELEMENTS(nests); i++) {
        for (guint level = 0; level < nests[i]->n_levels; level++) {
            const WlSteps *spans = &nests[i]->levels[level];
            guint32 step = wl_steps_find(spans, subject->start);
            if (step == WL_NO_STEP || wl_span_class(spans->values[step]) == WL_SPAN_NONE ||
                spans->times[step] != subject->start || wl_steps_end(spans, step) != subject->end)
                continue;
            subject->marker = wl_span_payload(spans->values[step]);
            return TRUE;
        }
    }
    return FALSE;
}
