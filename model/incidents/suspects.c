#include "incidents/suspects.h"

#include "base/compare.h"
#include "explain/tracer-subjects.h"
#include "kernel/relays.h"
#include "latency/samples.h"

/* With fewer samples than this, nothing is known of what is usual. */
#define LEAST_SAMPLES 8
#define START_UP (100 * WL_MILLISECOND)
/* A thread whose usual job is longer only computes, unless it keeps to a period. */
#define LONG_JOB (20 * WL_MILLISECOND)
/* A cycle with no period to miss stands out when it is this many times a long one. */
#define RARE 8
#define MANY_STATES 1024

/* Too long is `times` the usual length, but at least `floor` and at most `ceiling`. */
typedef struct {
    int times;
    WlTime floor, ceiling;
} Rule;

typedef enum {
    AFTER_WAKE,
    AFTER_PREEMPTION,
    MARKER,
    FRAME,
    CYCLE,
    MISSED_PERIOD,
    N_RULES
} RuleKind;

#define US WL_MICROSECOND
#define MS WL_MILLISECOND
#define NEVER WL_TIME_MAX

/* By WlTier. docs/latency.md has both tables. */
/* clang-format off */
static const Rule rules[N_RULES][3] = {
    [AFTER_WAKE] =       {{10, 100 * US, 2 * MS}, {10, 3 * MS, 20 * MS},   {0, 50 * MS, 50 * MS}},
    [AFTER_PREEMPTION] = {{10, MS, 10 * MS},      {10, 10 * MS, 100 * MS}, {0, 100 * MS, 100 * MS}},
    [MARKER] =           {{5, MS, NEVER},         {5, 10 * MS, NEVER},     {5, 10 * MS, NEVER}},
    [FRAME] =            {{2, 10 * MS, 33 * MS},  {2, 10 * MS, 33 * MS},   {2, 10 * MS, 33 * MS}},
    [CYCLE] =            {{5, MS, NEVER},         {5, 20 * MS, NEVER},     {0, NEVER, NEVER}},
    [MISSED_PERIOD] =    {{0, 100 * US, 100 * US}, {2, 3 * MS, NEVER},     {0, NEVER, NEVER}},
};

static const double weights[N_RULES][3] = {
    [AFTER_WAKE] =       {4, 1, 1. / 1024},
    [AFTER_PREEMPTION] = {4, 1, 1. / 1024},
    [MARKER] =           {4, 4, 1. / 1024},
    [FRAME] =            {16, 16, 16},
    [CYCLE] =            {4, 1, 1. / 1024},
    [MISSED_PERIOD] =    {16, 8, 1. / 1024},
};
/* clang-format on */

/* Someone made the thread real-time, so even a short delay of it counts for this much. */
#define REAL_TIME_HARM (20. * MS)
/* Of a thread that only computes or is starting up. */
static const double unwatched[3] = {1. / 4, 1. / 32, 1};

typedef struct {
    WlRoundup *roundup;
    const WlTrace *trace;
    const WlTask *task;
    const WlIncidentOptions *options;
    const WlCycles *cycles;
    gboolean is_system, only_computes;
    WlTime settled;    /* The end of its start-up. */
    gint64 *values;    /* Room for one for each state. */
    WlArray *found;    /* WlSuspect */
    double bar;        /* What does no more harm than this would not be kept. */
    WlTime long_cycle; /* Found when first needed. */
    WlTime harmless;   /* A shorter wait is neither too long nor the task's longest. */
} Search;

int wl_compare_suspects(gconstpointer a, gconstpointer b)
{
    const WlSuspect *left = a, *right = b;
    if (left->harm != right->harm)
        return left->harm > right->harm ? -1 : 1;
    if (left->subject.start != right->subject.start)
        return left->subject.start < right->subject.start ? -1 : 1;
    return (left->subject.task > right->subject.task) - (left->subject.task < right->subject.task);
}

static WlTime length_of(const WlSubject *subject)
{
    return subject->end - subject->start;
}

/* Of two accounts of one delay, a marker or a wait says more than the cycle around it. */
static gboolean says_more(const WlSubject *inner, const WlSubject *outer)
{
    WlTime shared = MIN(inner->end, outer->end) - MAX(inner->start, outer->start);
    WlTime rest = length_of(outer) - shared;
    if (inner->kind == WL_SUBJECT_MARKER)
        return outer->kind != WL_SUBJECT_MARKER && rest <= length_of(outer) / 4;
    return inner->kind == WL_SUBJECT_WAIT && outer->kind == WL_SUBJECT_CYCLE &&
           rest <= length_of(outer) / 10;
}

/* For those that do not overlap each other. Equal never, so that a search ends between two. */
static int compare_to_start(gconstpointer a, gconstpointer b, gpointer probe)
{
    const WlSuspect *kept = a == probe ? b : a;
    int order = kept->subject.end <= ((const WlSuspect *)probe)->subject.start ? -1 : 1;
    return a == probe ? -order : order;
}

static gboolean overlaps(GSequenceIter *kept, const WlSubject *subject)
{
    return !g_sequence_iter_is_end(kept) &&
           ((const WlSuspect *)g_sequence_get(kept))->subject.start < subject->end;
}

/* Keeps the worst of those that overlap. */
static void keep_worst(Search *search)
{
    wl_array_sort(search->found, wl_compare_suspects);
    WlSuspect *all = (WlSuspect *)search->found->data;
    g_autoptr(GSequence) by_time = g_sequence_new(NULL);
    guint n_kept = 0;
    for (guint i = 0; i < search->found->len; i++) {
        WlSuspect next = all[i];
        GSequenceIter *at = g_sequence_search(by_time, &next, compare_to_start, &next);
        if (overlaps(at, &next.subject)) {
            WlSuspect *worse = g_sequence_get(at), first = *worse;
            if (says_more(&next.subject, &worse->subject) &&
                !overlaps(g_sequence_iter_next(at), &next.subject))
                *worse = next;
            worse->harm = first.harm;
            worse->missed = first.missed || next.missed;
        } else if (n_kept < wl_most_suspects_of_task(search->options)) {
            all[n_kept] = next;
            g_sequence_insert_before(at, &all[n_kept++]);
        } else {
            search->roundup->cut_short = TRUE;
            search->bar = MAX(search->bar, next.harm / 32);
        }
    }
    search->found->len = n_kept;
}

static inline WlTier tier_at(const Search *search, WlTime time)
{
    const WlTask *task = search->task;
    if (search->is_system)
        return WL_TIER_SYSTEM;
    int priority = task->priorities.length < 2 ? task->priority : wl_task_priority_at(task, time);
    return wl_priority_is_real_time(priority) ? WL_TIER_REAL_TIME : WL_TIER_ORDINARY;
}

static gboolean is_wanted(const Search *search, WlTime start)
{
    return start >= search->options->range.from && start <= search->options->range.to;
}

static inline WlTime limit_of(const Rule *rule, WlTime usual)
{
    WlTime limit;
    if (usual == 0 || __builtin_mul_overflow(usual, rule->times, &limit))
        return rule->ceiling;
    return CLAMP(limit, rule->floor, rule->ceiling);
}

static inline gboolean is_too_long(const Search *search, RuleKind kind, const WlSuspect *suspect,
                                   WlTime length)
{
    WlTime deadline = search->options->deadline;
    WlTime usual = suspect->subject.start < search->settled ? 0 : suspect->subject.usual;
    return deadline ? length > deadline : length >= limit_of(&rules[kind][suspect->tier], usual);
}

/*
 * Where frames are marked, they say what people wait for. Another thread's sleep matters if it
 * holds up a frame, and then it lies on that frame's path.
 */
static gboolean is_overshadowed(const Search *search, const WlSuspect *suspect)
{
    if (!wl_trace_has_frames(search->trace))
        return FALSE;
    WlDigest digest;
    wl_steps_digest(&search->task->states, suspect->subject.start, suspect->subject.end, NULL,
                    &digest);
    gboolean keeps_time = suspect->tier == WL_TIER_REAL_TIME && search->cycles->has_clock;
    return digest.time[WL_STATE_SLEEPING] + (keeps_time ? 0 : digest.time[WL_STATE_BLOCKED]) >
           suspect->lost / 2;
}

static void add(Search *search, RuleKind kind, WlSuspect suspect)
{
    suspect.subject.deadline = search->options->deadline;
    suspect.missed = kind == MISSED_PERIOD || kind == FRAME || search->options->deadline;
    suspect.harm = (double)suspect.lost * weights[kind][suspect.tier] +
                   (suspect.tier == WL_TIER_REAL_TIME ? REAL_TIME_HARM : 0);
    if (kind != MARKER && kind != FRAME && kind != MISSED_PERIOD &&
        (search->only_computes || suspect.subject.start < search->settled))
        suspect.harm *= unwatched[suspect.tier];
    if (suspect.subject.kind == WL_SUBJECT_CYCLE && is_overshadowed(search, &suspect))
        suspect.harm *= unwatched[WL_TIER_ORDINARY];
    if (suspect.harm > search->bar)
        WL_APPEND(search->found, suspect);
    if (search->found->len >= 4 * wl_most_suspects_of_task(search->options))
        keep_worst(search);
}

static WlTime usual_of(const gint64 *values, guint32 count)
{
    return count < LEAST_SAMPLES ? 0 : MAX(wl_rough_median_of(values, count), 1);
}

static WlTime usual_state(const Search *search, WlState state)
{
    const WlSteps *states = &search->task->states;
    guint32 count = 0;
    for (guint32 step = 0; step + 1 < states->length; step++) {
        search->values[count] = states->times[step + 1] - states->times[step];
        count += wl_span_class(states->values[step]) == state;
    }
    return usual_of(search->values, count);
}

static void consider_wait(Search *search, const WlWait *wait, WlLatencyKind kind, WlTime usual)
{
    WlRoundup *roundup = search->roundup;
    if (!is_wanted(search, wait->start))
        return;
    if (wait->end - wait->start < search->harmless) {
        roundup->n_waits += !wait->uncertain;
        return;
    }
    RuleKind rule = kind == WL_LATENCY_PREEMPT ? AFTER_PREEMPTION : AFTER_WAKE;
    WlSuspect suspect = {wl_subject_of_certain_part(wait, kind), tier_at(search, wait->start),
                         wait->cpu, .lost = wait->certain_end - wait->start};
    suspect.subject.usual = usual;
    if (is_too_long(search, rule, &suspect, suspect.lost))
        add(search, rule, suspect);
    else if (!search->is_system && is_too_long(search, rule, &suspect, wait->end - wait->start))
        roundup->n_uncertain++;
    if (kind == WL_LATENCY_TIMER || (wait->uncertain && suspect.lost == 0))
        return;
    if (roundup->n_waits++ == 0 || wl_is_worse_wait(&suspect, &roundup->worst_wait))
        roundup->worst_wait = suspect;
    if (search->task->priorities.length < 2) {
        WlTime deadline = search->options->deadline;
        WlTime allowed = deadline ? deadline : rules[AFTER_WAKE][suspect.tier].floor;
        search->harmless = MAX(search->harmless, MIN(suspect.lost, allowed));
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

/* A timer that was due before its task slept tells of an overrun, which its cycle shows. */
static gboolean is_due_in_sleep(const WlTask *task, const WlWake *wake)
{
    return wake->step > 0 && !wake->raced && wake->due >= task->states.times[wake->step - 1];
}

static void search_waits(Search *search)
{
    const WlTask *task = search->task;
    WlTime usual = usual_state(search, WL_STATE_WOKEN);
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
    usual = usual_state(search, WL_STATE_PREEMPTED);
    for (guint32 step = 0; step < task->states.length; step++)
        if (wl_span_class(task->states.values[step]) == WL_STATE_PREEMPTED &&
            !wl_cycles_rest_at(search->cycles, step) &&
            wl_wait_at_step(search->trace, task, step, WL_LATENCY_PREEMPT, &wait))
            consider_wait(search, &wait, WL_LATENCY_PREEMPT, usual);
}

/* The length that nine in ten of its cycles keep to, or three in four of a few. */
static WlTime long_cycle(Search *search)
{
    const WlCycles *cycles = search->cycles;
    if (search->long_cycle)
        return search->long_cycle;
    guint32 stride = cycles->count / 1024 + 1, count = 0;
    wl_autobulk gint64 *values = WL_BULK(gint64, cycles->count / stride + 1);
    for (guint32 i = 0; i < cycles->count; i += stride)
        values[count++] = cycles->all[i].certain_end - cycles->all[i].start;
    WlTime length = wl_ranked_value(values, count, count - 1 - MAX(count / 10, MIN(count / 4, 4)));
    return search->long_cycle = MAX(length, 1);
}

static WlTime time_off_cpu(const WlTask *task, WlTime from, WlTime to)
{
    WlDigest digest;
    wl_steps_digest(&task->states, from, to, NULL, &digest);
    return to - from - digest.time[WL_STATE_RUNNING];
}

/*
 * With no period, only its other cycles say what a thread is allowed. Jobs differ in size, so what
 * counts is the time in which it did not run. Its own work counts in full only if it is real-time.
 */
static gboolean stands_out(Search *search, WlSuspect *suspect, WlTime from)
{
    const WlCycles *cycles = search->cycles;
    WlTime length = suspect->subject.end - from;
    gboolean is_real_time = suspect->tier == WL_TIER_REAL_TIME;
    if (length < rules[CYCLE][suspect->tier].floor)
        return FALSE;
    if (cycles->usual ? !is_too_long(search, CYCLE, suspect, length) : !is_real_time)
        return FALSE;
    WlTime off_cpu = MIN(time_off_cpu(search->task, from, suspect->subject.end), suspect->lost);
    if (cycles->usual == 0)
        return (suspect->lost = off_cpu) >= rules[AFTER_PREEMPTION][suspect->tier].ceiling &&
               off_cpu > length / 2;
    WlTime common = long_cycle(search);
    if (is_real_time &&
        (length / 2 >= common ||
         (off_cpu > length / 2 && (cycles->has_clock || cycles->count < 4 * LEAST_SAMPLES))))
        return TRUE;
    if (cycles->count >= 4 * LEAST_SAMPLES)
        off_cpu += (suspect->lost - off_cpu) / 4;
    suspect->lost = off_cpu;
    return cycles->count >= LEAST_SAMPLES && length / RARE >= common &&
           off_cpu >= rules[CYCLE][suspect->tier].floor;
}

/* When it became real-time for good, if that was before it had got into its stride; else never. */
static WlTime end_of_setting_up(const WlTask *task, const WlCycles *cycles)
{
    const WlSteps *priorities = &task->priorities;
    guint32 step = priorities->length;
    while (step > 0 && wl_priority_is_real_time((gint32)priorities->values[step - 1]))
        step--;
    return step > 0 && step < priorities->length && cycles->count > 2 * LEAST_SAMPLES &&
                   priorities->times[step] < cycles->all[LEAST_SAMPLES].start
               ? priorities->times[step]
               : WL_NO_TIME;
}

static void search_cycles(Search *search)
{
    const WlCycles *cycles = search->cycles;
    const WlTask *task = search->task;
    WlTime deadline = search->options->deadline, last_end = WL_NO_TIME;
    WlTime set_up = end_of_setting_up(task, cycles);
    const WlRelays *relays = wl_relays(search->trace);
    const WlWake *wake = task->wakes;
    for (const WlCycle *cycle = cycles->all; cycle < WL_END(cycles->all, cycles->count); cycle++) {
        WlTime start = cycle->start, relayed;
        while (wake < WL_END(task->wakes, task->n_wakes) && wake->step < cycle->step)
            wake++;
        if (wake < WL_END(task->wakes, task->n_wakes) && wake->step == cycle->step &&
            wake->due == WL_NO_TIME &&
            wl_relay_of_wake(search->trace, relays, task, wake, &relayed))
            start = MIN(start, MAX(relayed, last_end));
        /* What it inherits from a late cycle before it is that one's delay. */
        WlTime from = deadline ? cycle->start : MAX(start, last_end);
        WlTime length = cycle->certain_end - from;
        last_end = cycle->end;
        if (length <= (deadline ? deadline : cycles->usual + rules[MISSED_PERIOD][0].floor) ||
            !is_wanted(search, start))
            continue;
        WlWait whole = wl_wait_of_cycle(task, cycle);
        WlSuspect suspect = {wl_subject_of_certain_part(&whole, WL_LATENCY_CYCLE),
                             tier_at(search, cycle->certain_end - 1), -1,
                             .lost = length - cycles->usual};
        suspect.subject.start = deadline ? cycle->start : start;
        suspect.subject.usual = cycles->usual;
        gboolean missed = wl_cycle_misses_period(cycles, length);
        suspect.subject.period = missed ? cycles->period : 0;
        if (deadline) {
            suspect.lost = length;
            add(search, missed ? MISSED_PERIOD : CYCLE, suspect);
        } else if (start < set_up) {
            continue;
        } else if (missed && is_too_long(search, MISSED_PERIOD, &suspect, suspect.lost) &&
                   (cycles->has_clock || length / 3 * 2 >= long_cycle(search))) {
            add(search, MISSED_PERIOD, suspect);
        } else if (stands_out(search, &suspect, from)) {
            add(search, CYCLE, suspect);
        }
    }
}

static void search_spans(Search *search, const WlNest *nest)
{
    g_auto(WlSeries) spans = {0};
    wl_spans_by_family(search->trace, search->task, nest, &spans);
    wl_autobulk gint64 *values = WL_BULK(gint64, spans.length);
    wl_autobulk gint64 *busy = WL_BULK(gint64, spans.length);
    for (guint32 first = 0, end; first < spans.length; first = end) {
        RuleKind rule =
            wl_marker_is_frame(search->trace, spans.points[first].task) ? FRAME : MARKER;
        for (end = first; end < spans.length && spans.points[end].tag == spans.points[first].tag;
             end++) {
            const WlPoint *span = &spans.points[end];
            busy[end] = span->value;
            if (rule != FRAME)
                busy[end] -= wl_time_at_rest(search->cycles, search->task, span->time,
                                             span->time + span->value);
            values[end - first] = busy[end];
        }
        WlTime usual = end - first < LEAST_SAMPLES ? 0 : MAX(wl_median_of(values, end - first), 1);
        for (guint32 i = first; i < end; i++) {
            const WlPoint *span = &spans.points[i];
            WlSuspect suspect = {{search->task->id, span->time, span->time + span->value,
                                  WL_SUBJECT_MARKER, .marker = span->task, .usual = usual},
                                 tier_at(search, span->time),
                                 -1,
                                 .lost = busy[i] - (search->options->deadline ? 0 : usual)};
            if (is_wanted(search, span->time) && is_too_long(search, rule, &suspect, busy[i]) &&
                !wl_trace_is_blind(search->trace, span->time, suspect.subject.end))
                add(search, rule, suspect);
        }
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
                 const WlIncidentOptions *options)
{
    gboolean is_chosen = options->tasks && options->tasks->len > 0;
    WlRole role = is_chosen ? WL_ROLE_APPLICATION : wl_task_role(trace, task);
    if (role == WL_ROLE_RECORDER)
        return;
    wl_autobulk gint64 *values = WL_BULK(gint64, task->states.length);
    /* Those of a busy task are worth keeping, for its explanations and for the next search. */
    g_autoptr(WlCycles) passing =
        task->states.length < MANY_STATES ? wl_cycles_new(trace, task) : NULL;
    const WlCycles *cycles = passing ? passing : wl_cycles_of(trace, task);
    WlTime job = cycles->usual ? cycles->usual : task->run_time / (cycles->count + 1);
    Search search = {.roundup = roundup,
                     .trace = trace,
                     .task = task,
                     .options = options,
                     .cycles = cycles,
                     .is_system = role == WL_ROLE_KERNEL,
                     .only_computes = job >= LONG_JOB,
                     .settled = MAX(end_of_start_up(task), end_of_setting_up(task, cycles)),
                     .values = values,
                     .found = wl_array_new(sizeof(WlSuspect))};
    if (task->states.length > 0)
        search_waits(&search);
    if (!search.is_system)
        search_cycles(&search);
    search_spans(&search, &task->markers);
    search_spans(&search, &task->async_markers);
    keep_worst(&search);
    wl_array_append(roundup->suspects, search.found->data, search.found->len);
    wl_array_free(search.found);
}

void wl_round_up_tracers(WlRoundup *roundup, const WlTrace *trace, const WlIncidentOptions *options,
                         const guint8 *wanted)
{
    for (gsize m = 0; m < WL_N_LATE_MEASURES; m++) {
        if (!wl_may_have_measure(trace, wl_late_measures[m]))
            continue;
        const WlSeries *samples = wl_measure_samples(trace, wl_late_measures[m]);
        WlTime usual = wl_distribution_of(samples->points, samples->length).p50;
        WlTime bound =
            options->deadline ? options->deadline : limit_of(&rules[AFTER_WAKE][0], MAX(usual, 1));
        for (guint32 i = 0; i < samples->length; i++) {
            const WlPoint *sample = &samples->points[i];
            if (sample->value <= bound || sample->task == WL_NO_TASK || !wanted[sample->task] ||
                sample->time < options->range.from || sample->time > options->range.to)
                continue;
            WlSuspect suspect = {wl_subject_of_sample(sample, wl_late_measures[m]),
                                 WL_TIER_REAL_TIME,
                                 -1,
                                 sample->value,
                                 (double)sample->value * weights[MISSED_PERIOD][0] + REAL_TIME_HARM,
                                 options->deadline != 0};
            suspect.subject.deadline = options->deadline;
            WL_APPEND(roundup->suspects, suspect);
        }
    }
}
