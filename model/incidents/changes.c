#include "incidents/changes.h"

#include <math.h>

#include "base/compare.h"

#define RARE_CHANCE 0.001
#define N_SLICES 20
/* No delay stands out by its length unless it is a multiple of this, by WlTier. */
static const WlTime least_noise[] = {WL_MILLISECOND, 5 * WL_MILLISECOND, 50 * WL_MILLISECOND};

/* Whatever the program does, these come and go: with the host's load, the network, the heat. */
static gboolean is_machine_s(const WlProblem *problem)
{
    return problem->cause == WL_CAUSE_INTERRUPT || problem->cause == WL_CAUSE_IDLE_EXIT ||
           problem->cause == WL_CAUSE_MACHINE || problem->cause == WL_CAUSE_UNEXPLAINED;
}

/* A CPU that stalls under a task looks like that task's work. */
static gboolean may_be_machine_s(const WlProblem *problem)
{
    return is_machine_s(problem) || problem->cause == WL_CAUSE_OWN_WORK ||
           problem->cause == WL_CAUSE_KERNEL;
}

static gboolean have_one_cause(const WlProblem *a, const WlProblem *b)
{
    return g_str_equal(a->reason, b->reason) && g_strcmp0(a->culprit_kind, b->culprit_kind) == 0;
}

/* What is known of all tasks of one name in one trace. */
typedef struct {
    WlRange life;
    GPtrArray *problems; /* In which it is the victim, or also late. */
} Victim;

static void free_victim(gpointer victim)
{
    g_ptr_array_unref(((Victim *)victim)->problems);
    g_free(victim);
}

static Victim *victim_named(GHashTable *victims, const char *name)
{
    Victim *victim = g_hash_table_lookup(victims, name);
    if (!victim) {
        victim = g_memdup2(&(Victim){{WL_TIME_MAX, 0}, g_ptr_array_new()}, sizeof *victim);
        g_hash_table_insert(victims, (char *)name, victim);
    }
    return victim;
}

static GHashTable *find_victims(const WlProblems *problems)
{
    GHashTable *victims = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_victim);
    const WlTrace *trace = problems->trace;
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        if (task->switches == 0)
            continue;
        WlRange *life = &victim_named(victims, task->name)->life;
        life->from = MIN(life->from, MAX(task->born, problems->range.from));
        life->to = MAX(life->to, MIN(task->died, problems->range.to));
    }
    for (guint i = 0; i < problems->list->len; i++) {
        WlProblem *problem = problems->list->pdata[i];
        g_ptr_array_add(victim_named(victims, problem->task)->problems, problem);
        GHashTableIter iter;
        gpointer name;
        for (g_hash_table_iter_init(&iter, problem->also_late);
             g_hash_table_iter_next(&iter, &name, NULL);)
            g_ptr_array_add(victim_named(victims, name)->problems, problem);
    }
    return victims;
}

/* A WlOccurrence, with what it is judged by. */
typedef struct {
    WlOccurrence *found;
    WlTime longest;
    WlTime noise;          /* The machine's longest other delay of the same task. */
    gboolean is_in_others; /* The task was late for this cause in another task's incident. */
} Side;

static Side observe(const WlProblems *problems, GHashTable *victims, const WlProblem *like,
                    WlOccurrence *found)
{
    const Victim *victim = victim_named(victims, like->task);
    Side side = {.found = found};
    found->instances = g_array_new(FALSE, FALSE, sizeof(WlInstance));
    for (guint i = 0; i < victim->problems->len; i++) {
        const WlProblem *problem = victim->problems->pdata[i];
        gboolean is_own = g_str_equal(problem->task, like->task);
        if (!have_one_cause(problem, like)) {
            side.noise = MAX(side.noise, is_own && is_machine_s(problem) ? problem->longest : 0);
        } else if (!is_own) {
            side.is_in_others = TRUE;
        } else {
            g_array_append_vals(found->instances, problem->instances->data,
                                problem->instances->len);
            found->n_missed += problem->n_missed;
            found->worst = problem->longest >= side.longest ? problem : found->worst;
            side.longest = MAX(side.longest, problem->longest);
        }
    }
    WlRange life = victim->life.from < victim->life.to ? victim->life
                   : found->worst                      ? problems->range
                                                       : (WlRange){0, 0};
    WlDigest blind;
    wl_steps_digest(&problems->trace->blind, life.from, life.to, NULL, &blind);
    /* One CPU's loss leaves the others in view, so some of that time was watched. */
    found->watched = MAX(wl_range_length(life) - blind.time[1], wl_range_length(life) / 8);
    return side;
}

/* How many instances count as one, since they come in bursts: the variance over the mean. */
static double burstiness(const WlProblems *problems, const GArray *instances)
{
    double counts[N_SLICES] = {0}, mean = (double)instances->len / N_SLICES, squares = 0;
    for (guint i = 0; i < instances->len; i++) {
        WlTime since = g_array_index(instances, WlInstance, i).subject.start - problems->range.from;
        counts[CLAMP(since / (problems->duration / N_SLICES + 1), 0, N_SLICES - 1)]++;
    }
    for (guint i = 0; i < N_SLICES; i++)
        squares += (counts[i] - mean) * (counts[i] - mean);
    return instances->len ? MAX(squares / (N_SLICES - 1) / mean, 1) : 1;
}

/* That at most `few` of `all` fall into a time that is `share` of the whole. */
static double binomial_tail(guint few, guint all, double share)
{
    double log_term = all * log1p(-share), sum = exp(log_term);
    for (guint k = 1; k <= few; k++) {
        log_term += log((double)(all - k + 1) / k) + log(share) - log1p(-share);
        sum += exp(log_term);
    }
    return MIN(sum, 1);
}

static double chance_of_counts(const WlOccurrence *more, const WlOccurrence *fewer, double bursts)
{
    guint few = (guint)ceil(fewer->instances->len / bursts);
    double share = (double)fewer->watched / ((double)fewer->watched + (double)more->watched + 1);
    return share > 0 ? binomial_tail(few, few + (guint)(more->instances->len / bursts), share) : 1;
}

/* Whether noise cannot explain how much longer its instances are than any in `other`. */
static gboolean stands_out(const Side *own, const Side *other)
{
    const WlProblem *problem = own->found->worst;
    if (!problem)
        return FALSE;
    WlTime bar = MAX(MAX(own->noise, other->longest), least_noise[problem->tier]);
    guint count = own->found->instances->len, n_long = 0, n_missed = 0;
    for (guint i = 0; i < count; i++) {
        const WlInstance *instance = &g_array_index(own->found->instances, WlInstance, i);
        WlTime length = wl_instance_length(instance);
        n_long += length / 2 > bar;
        n_missed +=
            instance->missed && (may_be_machine_s(problem) ? length / 3 * 2 : length) > own->noise;
    }
    /* A much shorter trace says nothing, unless it would have shown a few at this rate. */
    double share = (double)other->found->watched / (double)MAX(own->found->watched, 1);
    if (share > 0 && share < 0.5 && share * count < 3)
        return FALSE;
    return own->longest / 10 > bar || n_long >= 3 ||
           (!other->found->worst && n_missed > 0 && (count >= 3 || !may_be_machine_s(problem)));
}

static void judge(WlProblemChange *change, const Side *before, const Side *after, double bursts)
{
    const WlProblem *problem = change->problem;
    double was = wl_occurrence_rate(before->found), is = wl_occurrence_rate(after->found);
    change->chance = is > was ? chance_of_counts(after->found, before->found, bursts)
                              : chance_of_counts(before->found, after->found, bursts);
    gboolean rate_differs = change->chance < RARE_CHANCE &&
                            MAX(was, is) >= MIN(was, is) * (may_be_machine_s(problem) ? 4 : 2);
    gboolean is_worse = stands_out(after, before) || (rate_differs && is > was);
    gboolean is_better = stands_out(before, after) || (rate_differs && is < was);
    change->trend = WL_TREND_SAME;
    if (problem->is_recorder_s || wl_change_is_unknown(change))
        return;
    if (is_worse && (before->found->worst || !before->is_in_others))
        change->trend = before->found->worst ? WL_TREND_WORSE : WL_TREND_NEW;
    else if (is_better && !is_worse && (after->found->worst || !after->is_in_others))
        change->trend = after->found->worst ? WL_TREND_BETTER : WL_TREND_GONE;
}

static void clear_change(gpointer data)
{
    WlProblemChange *change = data;
    g_array_unref(change->before.instances);
    g_array_unref(change->after.instances);
}

static int compare_changes(gconstpointer a, gconstpointer b)
{
    const WlProblemChange *left = a, *right = b;
    return left->trend != right->trend ? WL_COMPARE(left->trend, right->trend)
                                       : WL_COMPARE(right->problem->harm, left->problem->harm);
}

GArray *wl_problem_changes(const WlProblems *before, const WlProblems *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(WlProblemChange));
    g_array_set_clear_func(changes, clear_change);
    g_autoptr(GHashTable) earlier = find_victims(before), later = find_victims(after);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < before->list->len + after->list->len; i++) {
        const WlProblem *like = i < before->list->len ? wl_problem(before, i)
                                                      : wl_problem(after, i - before->list->len);
        if (!g_hash_table_add(seen,
                              g_strjoin("\n", like->task, like->reason, like->culprit_kind, NULL)))
            continue;
        WlProblemChange change = {0};
        Side was = observe(before, earlier, like, &change.before);
        Side is = observe(after, later, like, &change.after);
        const WlProblem *worst =
            was.longest > is.longest ? change.before.worst : change.after.worst;
        change.problem = worst ? worst : like;
        judge(&change, &was, &is,
              MAX(burstiness(before, change.before.instances),
                  burstiness(after, change.after.instances)));
        g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}
