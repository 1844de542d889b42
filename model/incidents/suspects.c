#include "incidents/suspects.h"

#include "explain/tracer-subjects.h"
#include "latency/samples.h"

/* With fewer samples than this, nothing is known of what is usual. */
#define LEAST_SAMPLES 8
#define START_UP (100 * WL_MILLISECOND)
#define CHAIN_REACH 4

/* Too long is `times` the usual length, but at least `floor` and at most `ceiling`. */
typedef struct {
    int times;
    WlTime floor, ceiling;
} Rule;

typedef enum {
    AFTER_WAKE,
    AFTER_PREEMPTION,
    SLEEP,
    MARKER,
    PERIOD,
    N_RULES
} RuleKind;

/* For real-time threads, then for all others. docs/latency.md has this table. */
static const Rule rules[N_RULES][2] = {
    [AFTER_WAKE] = {{10, 100 * WL_MICROSECOND, 2 * WL_MILLISECOND},
                    {10, 3 * WL_MILLISECOND, 20 * WL_MILLISECOND}},
    [AFTER_PREEMPTION] = {{10, WL_MILLISECOND, 10 * WL_MILLISECOND},
                          {10, 10 * WL_MILLISECOND, 100 * WL_MILLISECOND}},
    [SLEEP] = {{0, 2 * WL_MILLISECOND, 2 * WL_MILLISECOND}, {3, 20 * WL_MILLISECOND, WL_TIME_MAX}},
    [MARKER] = {{5, WL_MILLISECOND, WL_TIME_MAX}, {5, 10 * WL_MILLISECOND, WL_TIME_MAX}},
    [PERIOD] = {{2, 200 * WL_MICROSECOND, WL_TIME_MAX}, {2, 10 * WL_MILLISECOND, WL_TIME_MAX}},
};

typedef struct {
    WlRoundup *roundup;
    const WlTrace *trace;
    const WlTask *task;
    const WlIncidentOptions *options;
    guint limit;
    gboolean housekeeping;
    WlTime settled;  /* The end of its start-up. */
    gint64 *values;  /* Room for one for each state. */
    GArray *found;   /* WlSuspect */
    WlTime bar[2];   /* Real-time or not: what weighs no more than this would not be kept. */
    WlTime harmless; /* A shorter wait is neither too long nor the task's longest. */
} Search;

int wl_compare_suspects(gconstpointer a, gconstpointer b)
{
    const WlSuspect *left = a, *right = b;
    if (left->tier != right->tier)
        return left->tier < right->tier ? -1 : 1;
    if (left->lost != right->lost)
        return left->lost > right->lost ? -1 : 1;
    return (left->subject.start > right->subject.start) -
           (left->subject.start < right->subject.start);
}

/* Of two accounts of one delay, a marker says the most, and a period the least. */
static WlTime weight(const WlSuspect *suspect)
{
    WlSubjectKind kind = suspect->subject.kind;
    return kind == WL_SUBJECT_MARKER   ? suspect->lost + suspect->lost / 4
           : kind == WL_SUBJECT_PERIOD ? suspect->lost / 2
                                       : suspect->lost;
}

static int compare_weights(gconstpointer a, gconstpointer b)
{
    WlSuspect left = *(const WlSuspect *)a, right = *(const WlSuspect *)b;
    left.lost = weight(a);
    right.lost = weight(b);
    return wl_compare_suspects(&left, &right);
}

static void keep_worst(Search *search)
{
    g_array_sort(search->found, compare_weights);
    WlSuspect *all = (WlSuspect *)search->found->data;
    guint kept = 0;
    for (guint i = 0; i < search->found->len; i++) {
        guint other = 0;
        while (other < kept && (all[other].subject.end <= all[i].subject.start ||
                                all[i].subject.end <= all[other].subject.start))
            other++;
        if (other < kept)
            continue;
        if (kept == search->limit) {
            search->roundup->cut_short = TRUE;
            search->bar[all[i].tier != WL_TIER_REAL_TIME] = weight(&all[i]);
            break;
        }
        all[kept++] = all[i];
    }
    g_array_set_size(search->found, kept);
}

static inline WlTier tier_at(const Search *search, WlTime time)
{
    const WlTask *task = search->task;
    if (search->housekeeping)
        return WL_TIER_SYSTEM;
    int priority = task->priorities.length < 2 ? task->priority : wl_task_priority_at(task, time);
    return wl_priority_is_real_time(priority) ? WL_TIER_REAL_TIME : WL_TIER_ORDINARY;
}

static gboolean is_wanted(const Search *search, WlTime start)
{
    return start >= search->options->range.from && start <= search->options->range.to &&
           start >= search->settled;
}

static inline WlTime limit_of(const Rule *rule, WlTime usual)
{
    WlTime limit;
    if (usual == 0 || __builtin_mul_overflow(usual, rule->times, &limit))
        return rule->ceiling;
    return CLAMP(limit, rule->floor, rule->ceiling);
}

/* Whether the suspect took too long. Sets its tier. */
static inline gboolean is_too_long(const Search *search, RuleKind kind, WlSuspect *suspect)
{
    WlSubject *subject = &suspect->subject;
    WlTime length = subject->end - subject->start, deadline = search->options->deadline;
    if ((deadline ? length <= deadline : length < rules[kind][0].floor) ||
        !is_wanted(search, subject->start))
        return FALSE;
    suspect->tier = tier_at(search, subject->start);
    gboolean lax = suspect->tier != WL_TIER_REAL_TIME;
    subject->deadline = deadline;
    return deadline || length >= limit_of(&rules[kind][lax], subject->usual);
}

static gboolean could_be_kept(const Search *search, const WlSuspect *suspect)
{
    return weight(suspect) > search->bar[suspect->tier != WL_TIER_REAL_TIME];
}

static void add(Search *search, const WlSuspect *suspect)
{
    if (could_be_kept(search, suspect) &&
        g_array_append_vals(search->found, suspect, 1)->len >= 4 * search->limit)
        keep_worst(search);
}

static WlTime usual_of(const gint64 *values, guint32 count)
{
    return count < LEAST_SAMPLES ? 0 : MAX(wl_rough_median_of(values, count), 1);
}

static WlTime usual_state(const Search *search, WlState state, WlState other_state)
{
    const WlSteps *states = &search->task->states;
    guint32 count = 0;
    for (guint32 step = 0; step + 1 < states->length; step++) {
        WlState here = wl_span_class(states->values[step]);
        search->values[count] = states->times[step + 1] - states->times[step];
        count += here == state || here == other_state;
    }
    return usual_of(search->values, count);
}

static void consider_wait(Search *search, const WlWait *wait, WlLatencyKind kind, WlTime usual)
{
    WlRoundup *roundup = search->roundup;
    if (wait->end - wait->start < search->harmless) {
        roundup->n_waits += !wait->uncertain && is_wanted(search, wait->start);
        return;
    }
    WlSuspect suspect = {wl_subject_of_wait(wait, kind), .lost = wait->end - wait->start};
    suspect.subject.usual = usual;
    if (is_too_long(search, kind == WL_LATENCY_PREEMPT ? AFTER_PREEMPTION : AFTER_WAKE, &suspect)) {
        if (wait->uncertain)
            roundup->n_uncertain++;
        else
            add(search, &suspect);
    }
    if (wait->uncertain || kind == WL_LATENCY_TIMER || !is_wanted(search, wait->start))
        return;
    suspect.tier = tier_at(search, wait->start);
    if (roundup->n_waits++ == 0 || wl_compare_suspects(&suspect, &roundup->worst_wait) < 0)
        roundup->worst_wait = suspect;
    if (search->task->priorities.length < 2 && !search->options->deadline) {
        const Rule *rule = &rules[AFTER_WAKE][suspect.tier != WL_TIER_REAL_TIME];
        search->harmless = MAX(search->harmless, MIN(suspect.lost, rule->floor));
    }
}

static WlTime usual_timer_latency(const Search *search)
{
    const WlTask *task = search->task;
    guint32 count = 0;
    for (guint32 i = 0; i < task->n_wakes; i++)
        if (task->wakes[i].due != WL_NO_TIME)
            search->values[count++] =
                wl_steps_end(&task->states, task->wakes[i].step) - task->wakes[i].due;
    return usual_of(search->values, count);
}

/* A timer that was due before its task slept tells of an overrun, which is found by itself. */
static gboolean is_due_in_sleep(const WlTask *task, const WlWake *wake)
{
    return wake->step > 0 && !wake->raced && wake->due >= task->states.times[wake->step - 1];
}

/* A deadline task ends each job by yielding, which leaves it runnable until its next period. */
static gboolean is_usual_rest(const Search *search, const WlWait *wait, WlTime usual)
{
    const WlTask *task = search->task;
    if (wait->end - wait->start >= 2 * usual || wl_task_priority_at(task, wait->start) >= 0)
        return FALSE;
    int cpu = (int)wl_span_payload(task->states.values[wait->step]);
    const WlTask *next = wl_cpu_task_at(search->trace, cpu, wait->start);
    return next && wl_task_priority_at(next, wait->start) >= 0;
}

static void search_waits(Search *search)
{
    const WlTask *task = search->task;
    WlTime usual = usual_state(search, WL_STATE_WOKEN, WL_STATE_WOKEN);
    WlTime usual_timer = usual_timer_latency(search);
    WlWait wait;
    for (guint32 i = 0; i < task->n_wakes; i++) {
        const WlWake *wake = &task->wakes[i];
        WlTime woken = task->states.times[wake->step];
        WlLatencyKind kind = wl_kind_of_wake(wake);
        if (wl_wait_of_wake(search->trace, task, wake, kind, &wait))
            consider_wait(search, &wait, kind, usual);
        /* Other tasks' timers may be late on purpose. */
        if (is_due_in_sleep(task, wake) && tier_at(search, woken) == WL_TIER_REAL_TIME &&
            wl_wait_of_wake(search->trace, task, wake, WL_LATENCY_TIMER, &wait) &&
            (woken - wait.start > wait.end - woken ||
             (search->options->deadline && wait.end - woken <= search->options->deadline)))
            consider_wait(search, &wait, WL_LATENCY_TIMER, usual_timer);
    }
    usual = usual_state(search, WL_STATE_PREEMPTED, WL_STATE_PREEMPTED);
    for (guint32 step = 0; step < task->states.length; step++)
        if (wl_span_class(task->states.values[step]) == WL_STATE_PREEMPTED &&
            wl_wait_at_step(search->trace, task, step, WL_LATENCY_PREEMPT, &wait) &&
            !is_usual_rest(search, &wait, usual))
            consider_wait(search, &wait, WL_LATENCY_PREEMPT, usual);
}

/* For how much of a sleep the task that it waited for, or one further along, could not run. */
static WlTime held_up(const WlTrace *trace, const WlTask *task, guint32 step, WlTime from,
                      WlTime to)
{
    WlTime total = 0, half = (to - from) / 2;
    for (guint depth = 0; depth < CHAIN_REACH && total + to - from >= half; depth++) {
        task = wl_awaited_task(trace, task, step);
        if (!task || task->partial)
            break;
        WlDigest digest;
        wl_steps_digest(&task->states, from, to, NULL, &digest);
        total += digest.time[WL_STATE_WOKEN] + digest.time[WL_STATE_PREEMPTED];
        if ((step = digest.longest) == WL_NO_STEP)
            break;
        WlState state = wl_span_class(task->states.values[step]);
        if (state != WL_STATE_SLEEPING && state != WL_STATE_BLOCKED)
            break;
        from = MAX(from, task->states.times[step]);
        to = MIN(to, wl_steps_end(&task->states, step));
    }
    return total;
}

static void search_sleeps(Search *search)
{
    const WlTask *task = search->task;
    const WlSteps *states = &task->states;
    WlTime usual = usual_state(search, WL_STATE_SLEEPING, WL_STATE_BLOCKED);
    for (guint32 i = 0; i < task->n_wakes; i++) {
        const WlWake *wake = &task->wakes[i];
        if (wake->waker_kind != WL_WAKER_TASK || wake->step == 0)
            continue;
        WlState state = wl_span_class(states->values[wake->step - 1]);
        WlTime from = states->times[wake->step - 1], to = states->times[wake->step];
        WlSuspect suspect = {{task->id, from, to, WL_SUBJECT_SLEEP, .usual = usual},
                             .lost = to - from};
        if ((state != WL_STATE_SLEEPING && state != WL_STATE_BLOCKED) ||
            !is_too_long(search, SLEEP, &suspect) || !could_be_kept(search, &suspect))
            continue;
        /* Waiting for a child to finish is no delay. */
        if (suspect.tier != WL_TIER_REAL_TIME &&
            wl_trace_task(search->trace, wake->waker)->died - to < to - from)
            continue;
        suspect.lost = held_up(search->trace, task, wake->step - 1, from, to);
        if (suspect.lost > MAX((to - from) / 2, search->options->deadline) &&
            !wl_trace_is_blind(search->trace, from, to))
            add(search, &suspect);
    }
}

static void search_markers(Search *search)
{
    g_auto(WlSeries) spans = {0};
    wl_spans_by_name(search->task, &search->task->markers, &spans);
    g_autofree gint64 *values = g_new(gint64, spans.length);
    for (guint32 first = 0, end; first < spans.length; first = end) {
        WlName name = spans.points[first].tag;
        for (end = first; end < spans.length && spans.points[end].tag == name; end++)
            values[end - first] = spans.points[end].value;
        WlTime usual = end - first < LEAST_SAMPLES ? 0 : MAX(wl_median_of(values, end - first), 1);
        for (const WlPoint *span = spans.points + first; span < spans.points + end; span++) {
            WlSuspect suspect = {{span->task, span->time, span->time + span->value,
                                  WL_SUBJECT_MARKER, .marker = name, .usual = usual},
                                 .lost = span->value - (search->options->deadline ? 0 : usual)};
            if (is_too_long(search, MARKER, &suspect) &&
                !wl_trace_is_blind(search->trace, span->time, suspect.subject.end))
                add(search, &suspect);
        }
    }
}

static void search_periods(Search *search)
{
    g_auto(WlSeries) periods = {0};
    wl_task_periods(search->trace, search->task, &periods);
    WlTime usual = wl_usual_period(&periods), deadline = search->options->deadline;
    if (usual == 0 || (deadline && deadline <= usual))
        return;
    for (const WlPoint *period = periods.points; period < periods.points + periods.length;
         period++) {
        WlTime end = period->time + period->value;
        WlSuspect suspect = {{period->task, period->time, end, WL_SUBJECT_PERIOD, .usual = usual},
                             .lost = period->value - usual};
        /* A task that merely slept for longer was not late. */
        if (is_too_long(search, PERIOD, &suspect) &&
            wl_period_rest(search->task, &suspect.subject) != WL_NO_STEP)
            add(search, &suspect);
    }
}

/* A new task is starting up until it first sleeps. */
static WlTime end_of_start_up(const WlTask *task)
{
    if (task->born == WL_NO_TIME)
        return WL_NO_TIME;
    const WlSteps *states = &task->states;
    for (guint32 step = 0; step < states->length && states->times[step] - task->born < START_UP;
         step++)
        if (wl_span_class(states->values[step]) == WL_STATE_SLEEPING)
            return states->times[step];
    return task->born + START_UP;
}

void wl_round_up(WlRoundup *roundup, const WlTrace *trace, const WlTask *task,
                 const WlIncidentOptions *options, guint limit)
{
    g_autofree gint64 *values = g_new(gint64, task->states.length);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(WlSuspect));
    Search search = {roundup,
                     trace,
                     task,
                     options,
                     limit,
                     !(options->tasks && options->tasks->len) &&
                         wl_task_role(trace, task) != WL_ROLE_APPLICATION,
                     options->deadline ? WL_NO_TIME : end_of_start_up(task),
                     values,
                     found,
                     {0},
                     0};
    if (task->states.length > 0)
        search_waits(&search);
    if (!search.housekeeping && !task->partial) {
        search_sleeps(&search);
        search_periods(&search);
    }
    search_markers(&search);
    keep_worst(&search);
    g_array_append_vals(roundup->suspects, found->data, found->len);
}

void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted, guint limit)
{
    for (gsize m = 0; m < WL_N_LATE_MEASURES; m++) {
        if (!wl_may_have_measure(trace, wl_late_measures[m]))
            continue;
        const WlSeries *samples = wl_measure_samples(trace, wl_late_measures[m]);
        WlTime usual = wl_distribution_of(samples->points, samples->length).p50;
        WlTime bound = options->deadline ? options->deadline
                       : wl_late_measures[m] == WL_MEASURE_WORST_CASE
                           ? 0
                           : limit_of(&rules[AFTER_WAKE][0], MAX(usual, 1));
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(WlSuspect));
        for (guint32 i = 0; i < samples->length; i++) {
            const WlPoint *sample = &samples->points[i];
            if (sample->value <= bound || sample->task == WL_NO_TASK || !wanted[sample->task] ||
                sample->time < options->range.from || sample->time > options->range.to)
                continue;
            WlSuspect suspect = {wl_subject_of_sample(sample, wl_late_measures[m]),
                                 WL_TIER_REAL_TIME, sample->value};
            suspect.subject.deadline = options->deadline;
            g_array_append_val(found, suspect);
        }
        g_array_sort(found, wl_compare_suspects);
        roundup->cut_short |= found->len > limit;
        g_array_append_vals(roundup->suspects, found->data, MIN(found->len, limit));
    }
}
