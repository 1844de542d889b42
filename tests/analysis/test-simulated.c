/* The scheduler model and the explanations, against the simulator's truth. */
#include "incidents/incidents.h"
#include "latency/run-queue.h"
#include "report/account.h"
#include "simulator.h"

typedef struct {
    const Simulation *simulation;
    const WlTrace *trace;
    SimOptions options;
    guint32 seed;
    guint states, waits[WL_N_LATENCY_KINDS], uncertain, shares; /* How many were checked. */
} Check;

#define EXPECT(condition, pid, time) \
    if (!(condition))                \
    g_error("seed %u, pid %d at %" G_GINT64_FORMAT ": %s", check->seed, pid, time, #condition)

static const WlTask *task_at(const Check *check, int pid, WlTime time)
{
    return wl_trace_task_at(check->trace, pid, 0, time);
}

/* Whether the recording holds all that happened to the task from `from` to `to`. */
static gboolean is_in_sight(const Check *check, const SimTask *task, WlTime from, WlTime to)
{
    return from >= check->trace->start && to <= check->trace->end &&
           !wl_trace_is_blind(check->trace, from - 1, to + 1) &&
           (!check->options.filtered || (task->followed && task->met_idle));
}

/* Until its first switch, a CPU may be in an interrupt, or a task, that the trace cannot name. */
static WlTime all_cpus_switched(const WlTrace *trace)
{
    WlTime latest = trace->start;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        latest = MAX(latest, wl_steps_end(&trace->cpus[cpu].tasks, 1));
    return latest;
}

static void check_states(Check *check, const SimTask *truth)
{
    const SimState *states = (const SimState *)truth->states->data;
    for (guint i = 0; i + 1 < truth->states->len; i++) {
        WlTime start = states[i].time, end = states[i + 1].time;
        /* What a switch-out or a wake-up means depends on the events just before and after. */
        if (states[i].hidden || states[i + 1].hidden || i + 2 == truth->states->len ||
            (i == 0 && start < all_cpus_switched(check->trace)) ||
            !is_in_sight(check, truth, states[i - MIN(i, 1)].time, states[i + 2].time))
            continue;
        const WlTask *task = task_at(check, truth->pid, start);
        EXPECT(task, truth->pid, start);
        guint32 step = wl_steps_find(&task->states, start);
        EXPECT(step != WL_NO_STEP && task->states.times[step] == start, truth->pid, start);
        EXPECT(wl_span_class(task->states.values[step]) == states[i].state, truth->pid, start);
        EXPECT(wl_steps_end(&task->states, step) == end, truth->pid, start);
        check->states++;
    }
}

static void check_sum(const Check *check, const WlExplanation *explanation)
{
    const WlSubject *subject = &explanation->subject;
    int pid = wl_trace_task(check->trace, subject->task)->pid;
    WlTime total = 0;
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        g_autofree char *label = wl_tell_part(explanation, part, NULL);
        EXPECT(part->length > 0 && *label, pid, subject->start);
        EXPECT(part->start >= subject->start && part->end <= subject->end, pid, subject->start);
        total += part->length;
    }
    EXPECT(total == subject->end - subject->start, pid, subject->start);
    g_autofree char *summary = wl_tell_summary(explanation, NULL);
    EXPECT(explanation->culprit != subject->task && *summary, pid, subject->start);
}

static void check_shares(Check *check, const SimTask *truth, const SimWait *wait,
                         const WlExplanation *explanation)
{
    SimShares found = {0};
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        /* The simulator's long pauses do stop all CPUs at once. */
        if (part->kind == WL_PART_REST || part->cause == WL_CAUSE_MACHINE)
            return;
        /* It never picks a lower class, but may stay idle through several interrupts. */
        const WlSegment *segment =
            &g_array_index(explanation->path.segments, WlSegment, part->segment);
        if (part->kind == WL_PART_THROTTLED) {
            EXPECT(segment->occupant->is_idle, truth->pid, wait->end);
            return;
        }
        found.hard += part->kind == WL_PART_HARD_INTERRUPT ? part->length : 0;
        found.soft += part->kind == WL_PART_SOFT_INTERRUPT ? part->length : 0;
        found.idle += part->kind == WL_PART_IDLE_EXIT ? part->length : 0;
        if (part->task != WL_NO_TASK)
            found.by_task += part->length * wl_trace_task(check->trace, part->task)->pid;
    }
    EXPECT(memcmp(&found, &wait->shares, sizeof found) == 0, truth->pid, wait->end);
    check->shares++;
}

static void check_waker(const Check *check, const SimTask *truth, const SimWait *wait,
                        const WlExplanation *explanation)
{
    gboolean by_task = explanation->waker_kind == WL_WAKER_TASK;
    EXPECT(explanation->waker_kind != WL_WAKER_UNKNOWN, truth->pid, wait->end);
    EXPECT(wait->waker == (by_task ? wl_trace_task(check->trace, explanation->waker)->pid : 0),
           truth->pid, wait->end);
}

/* Every wait that was in sight is found, to the nanosecond, and rightly explained. */
static void check_found(Check *check, const SimTask *truth, const SimWait *wait, WlLatencyKind kind)
{
    SimOptions options = check->options;
    if (wait->start[kind] == WL_NO_TIME || !is_in_sight(check, truth, wait->since, wait->end) ||
        (options.filtered && kind == WL_LATENCY_TIMER))
        return;
    const WlTask *task = task_at(check, truth->pid, wait->end);
    WlWait found;
    EXPECT(wl_wait_at_step(check->trace, task, wl_steps_find(&task->states, wait->end) - 1, kind,
                           &found),
           truth->pid, wait->end);
    EXPECT(found.start == wait->start[kind] && found.end == wait->end, truth->pid, wait->end);
    EXPECT(found.cpu == wait->cpu && !found.uncertain, truth->pid, wait->end);
    check->waits[kind]++;

    g_autoptr(WlExplanation) explanation = wl_explain_wait(check->trace, &found, kind);
    check_sum(check, explanation);
    if (options.filtered || options.lossy)
        return;
    if (kind == WL_LATENCY_WAKEUP && options.waking)
        check_waker(check, truth, wait, explanation);
    if ((kind == WL_LATENCY_PREEMPT || kind == WL_LATENCY_RUNQUEUE) &&
        found.start > all_cpus_switched(check->trace))
        check_shares(check, truth, wait, explanation);
}

static gboolean is_true(const Check *check, int pid, const WlPoint *point, WlLatencyKind kind)
{
    const GPtrArray *tasks = check->simulation->tasks;
    for (guint i = 0; i < tasks->len; i++) {
        const SimTask *task = tasks->pdata[i];
        for (guint w = 0; task->pid == pid && w < task->waits->len; w++) {
            const SimWait *wait = &g_array_index(task->waits, SimWait, w);
            if (wait->end != point->time + point->value)
                continue;
            /* If its switch-out was not seen, nothing tells that a woken task was runnable. */
            return wait->start[kind] == point->time ||
                   (wait->needless == point->time &&
                    !is_in_sight(check, task, wait->since, wait->end));
        }
    }
    return FALSE;
}

/* No wait that is called certain is invented. */
static void check_invented(Check *check, WlLatencyKind kind)
{
    const WlLatencies *latencies = wl_latencies(check->trace, kind, WL_NO_TASK);
    for (guint32 i = 0; i < latencies->certain.length; i++) {
        const WlPoint *point = &latencies->certain.points[i];
        int pid = wl_trace_task(check->trace, point->task)->pid;
        EXPECT(is_true(check, pid, point, kind), pid, point->time);
    }
    check->uncertain += latencies->uncertain.length;
}

static void check_any_spans(const Check *check)
{
    const WlTrace *trace = check->trace;
    g_autoptr(GRand) random = g_rand_new_with_seed(check->seed);
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        WlTime from =
            trace->start + g_rand_int_range(random, -9999, (int)(trace->end - trace->start));
        g_autoptr(WlExplanation) explanation =
            wl_explain_span(trace, id, from, from + g_rand_int_range(random, 0, 30000000));
        check_sum(check, explanation);
    }
    g_autoptr(WlIncidents) incidents = wl_find_incidents(trace, NULL, NULL, NULL);
    for (guint i = 0; i < incidents->list->len; i++) {
        g_autoptr(WlExplanation) explanation = wl_explain_incident(incidents, i);
        check_sum(check, explanation);
        EXPECT(!explanation->uncertain, 0, explanation->subject.start);
    }
}

/* A task is in the queue of the CPU on which it is about to run. */
static void check_queues(const Check *check, const SimTask *truth, const SimWait *wait)
{
    if (check->options.lossy || check->options.filtered || wait->since < check->trace->start)
        return;
    const WlSteps *depths = wl_run_queue(check->trace, wait->cpu);
    EXPECT(wl_span_payload(wl_steps_at(depths, wait->end - 1, 0)) > 0, truth->pid, wait->end);
    EXPECT(wl_steps_last(depths, 1) == 0, truth->pid, wait->end);
}

static void test_seeds(gconstpointer data)
{
    Check check = {.options = *(const SimOptions *)data};
    /* To look into one failure: WAKELINE_SEED=N test-simulated --verbose -p PATH */
    const char *only = g_getenv("WAKELINE_SEED");
    guint32 first = only ? g_ascii_strtoull(only, NULL, 10) : 1;
    for (check.seed = first; check.seed < first + (g_test_thorough() ? 1000 : 40); check.seed++) {
        g_autoptr(Simulation) simulation = simulate(check.seed, check.options);
        check.simulation = simulation;
        check.trace = simulation->trace;
        for (guint i = 0; i < simulation->tasks->len; i++) {
            const SimTask *task = simulation->tasks->pdata[i];
            check_states(&check, task);
            for (guint w = 0; w < task->waits->len; w++) {
                const SimWait *wait = &g_array_index(task->waits, SimWait, w);
                for (guint kind = 0; kind < WL_LATENCY_CYCLE; kind++)
                    check_found(&check, task, wait, kind);
                check_queues(&check, task, wait);
            }
        }
        for (guint kind = 0; kind < WL_LATENCY_CYCLE; kind++)
            check_invented(&check, kind);
        check_any_spans(&check);
    }
    g_test_message("%u states; %u, %u, %u and %u waits; %u uncertain; %u split", check.states,
                   check.waits[0], check.waits[1], check.waits[2], check.waits[3], check.uncertain,
                   check.shares);
    gboolean whole = !check.options.lossy && !check.options.filtered;
    g_assert_cmpuint(check.states, >, 1000);
    for (guint kind = 0; kind < WL_LATENCY_CYCLE; kind++)
        g_assert_true(check.waits[kind] > 50 ||
                      (check.options.filtered && kind == WL_LATENCY_TIMER));
    g_assert_cmpuint(whole ? check.shares : check.uncertain, >, 50);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *path;
        SimOptions options;
    } cases[] = {
        {"/simulated/whole", {.waking = TRUE, .wakeup = TRUE}},
        {"/simulated/waking-only", {.waking = TRUE}},
        {"/simulated/wakeup-only", {.wakeup = TRUE}},
        {"/simulated/lossy", {.waking = TRUE, .wakeup = TRUE, .lossy = TRUE}},
        {"/simulated/lossy-waking-only", {.waking = TRUE, .lossy = TRUE}},
        {"/simulated/lossy-wakeup-only", {.wakeup = TRUE, .lossy = TRUE}},
        {"/simulated/filtered", {.waking = TRUE, .wakeup = TRUE, .filtered = TRUE}},
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i].options, test_seeds);
    return g_test_run();
}
