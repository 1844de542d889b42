#include "explain/explain.h"

#include "base/compare.h"
#include "explain/chain.h"
#include "explain/code.h"
#include "explain/judge.h"
#include "explain/tracer-subjects.h"

#define MAX_PARTS 24

const char *wl_cause_name(WlCause cause)
{
    static const char *const names[WL_N_CAUSES] = {
        [WL_CAUSE_HIGHER_PRIORITY] = "higher-priority",
        [WL_CAUSE_SAME_PRIORITY] = "same-priority",
        [WL_CAUSE_FAIR_SHARE] = "fair-share",
        [WL_CAUSE_PRIORITY_INVERSION] = "priority-inversion",
        [WL_CAUSE_BLOCKED] = "blocked",
        [WL_CAUSE_INTERRUPT] = "interrupt",
        [WL_CAUSE_IDLE_EXIT] = "idle-exit",
        [WL_CAUSE_THROTTLED] = "throttled",
        [WL_CAUSE_OWN_WORK] = "own-work",
        [WL_CAUSE_KERNEL] = "kernel",
        [WL_CAUSE_MACHINE] = "machine",
        [WL_CAUSE_UNEXPLAINED] = "unexplained",
    };
    return names[cause];
}

static void clear_explanation(gpointer data)
{
    WlExplanation *self = data;
    wl_path_clear(&self->path);
    g_array_unref(self->parts);
    g_array_unref(self->chain);
    g_array_unref(self->edges);
    g_array_unref(self->boosts);
    wl_call_stacks_free(self->stacks);
}

WlExplanation *wl_explanation_ref(const WlExplanation *explanation)
{
    return g_atomic_rc_box_acquire((WlExplanation *)explanation);
}

void wl_explanation_unref(WlExplanation *explanation)
{
    g_atomic_rc_box_release_full(explanation, clear_explanation);
}

static WlExplanation *new_explanation(const WlTrace *trace, const WlSubject *subject)
{
    WlExplanation *self = g_atomic_rc_box_new(WlExplanation);
    *self = (WlExplanation){.trace = trace,
                            .subject = *subject,
                            .cpu = -1,
                            .judge = &wl_unexplained_judge,
                            .cause = WL_CAUSE_UNEXPLAINED,
                            .culprit = WL_NO_TASK,
                            .culprit_priority = WL_NO_PRIORITY,
                            .preemptor = WL_NO_TASK,
                            .chain = g_array_new(FALSE, FALSE, sizeof(WlLink)),
                            .edges = g_array_new(FALSE, FALSE, sizeof(WlEdge)),
                            .boosts = g_array_new(FALSE, FALSE, sizeof(WlBoost))};
    if (subject->kind != WL_SUBJECT_TRACER) {
        self->subject.start = CLAMP(subject->start, trace->start, trace->end);
        self->subject.end = CLAMP(subject->end, self->subject.start, trace->end);
    }
    if (subject->kind == WL_SUBJECT_CYCLE && subject->usual == 0) {
        const WlCycles *cycles = wl_cycles_of(trace, wl_trace_task(trace, subject->task));
        self->subject.usual = cycles->usual;
        self->subject.period =
            wl_cycle_misses_period(cycles, wl_explanation_length(self)) ? cycles->period : 0;
    }
    return self;
}

static int compare_parts(gconstpointer a, gconstpointer b)
{
    WlTime left = ((const WlPart *)a)->length, right = ((const WlPart *)b)->length;
    return (left < right) - (left > right);
}

static gboolean counts(const WlExplanation *self, const WlPart *part)
{
    return part->judge &&
           g_array_index(self->path.segments, WlSegment, part->segment).phase != WL_PHASE_RESTING;
}

/* What speaks for one judge. */
typedef struct {
    const WlPart *largest;
    WlTime total, weight;
    WlTime beneath; /* Of the total: what befell tasks that the victim waited for. */
} Score;

static GArray *add_up_judges(const WlExplanation *self)
{
    GArray *scores = g_array_new(FALSE, TRUE, sizeof(Score));
    for (guint i = 0; i < self->parts->len; i++) {
        const WlPart *part = &g_array_index(self->parts, WlPart, i);
        if (!counts(self, part))
            continue;
        guint at = 0;
        while (at < scores->len && g_array_index(scores, Score, at).largest->judge != part->judge)
            at++;
        if (at == scores->len)
            g_array_append_vals(scores, &(Score){.largest = part}, 1);
        Score *score = &g_array_index(scores, Score, at);
        score->weight = score->total += part->length;
        score->beneath += part->depth > 0 ? part->length : 0;
    }
    return scores;
}

/*
 * Whoever is waited for meets interrupts and short waits, as any task does. Unless one such reason
 * takes most of the wait, they all count for the wait itself: the lock, or the reply.
 */
static void credit_wait(GArray *scores)
{
    Score *all = (Score *)scores->data, *wait = NULL;
    WlTime beneath = 0;
    for (Score *score = all; score < WL_END(all, scores->len); score++) {
        gboolean is_wait = score->largest->cause == WL_CAUSE_BLOCKED &&
                           score->largest->judge->phases & WL_PHASE_ASLEEP;
        beneath += is_wait ? score->total : score->beneath;
        wait = is_wait && (!wait || score->total > wait->total) ? score : wait;
    }
    for (Score *score = all; wait && score < WL_END(all, scores->len); score++) {
        if (score != wait && score->beneath <= beneath / 2 && score->beneath < 4 * wait->total) {
            wait->weight += score->beneath;
            score->weight -= score->beneath;
        }
    }
}

/* The reason is that of the most time, leaving aside the work that the task usually does. */
static void find_reason(WlExplanation *self)
{
    const WlPart *parts = (const WlPart *)self->parts->data;
    g_autoptr(GArray) scores = add_up_judges(self);
    credit_wait(scores);
    WlTime usual_work = wl_explanation_length(self) > self->subject.usual ? self->subject.usual : 0;
    WlTime most = -1;
    for (guint i = 0; i < scores->len; i++) {
        Score *score = &g_array_index(scores, Score, i);
        if (score->largest->judge == &wl_own_work_judge)
            score->weight = MAX(score->weight - usual_work, 0);
        /* Events mark only the core of reclaim and its like; what goes with it looks like work. */
        else if (score->largest->cause == WL_CAUSE_OWN_WORK && !score->largest->inferred)
            score->weight *= 2;
        if (score->weight > most) {
            most = score->weight;
            self->main = *score->largest;
            self->reason_time = score->total;
        }
    }
    if (most < 0)
        return;
    self->judge = self->main.judge;
    self->cause = self->main.cause;
    self->cpu = self->main.cpu;
    self->inferred = self->main.inferred;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->parts->len; i++)
        if (parts[i].judge == self->judge && parts[i].kind == WL_PART_TASK)
            g_hash_table_add(seen, GUINT_TO_POINTER(parts[i].task));
    self->n_rivals = g_hash_table_size(seen);
}

static void find_culprit(WlExplanation *self, WlTrial *trial)
{
    const WlTask *culprit = self->judge->blame ? self->judge->blame(trial, self) : NULL;
    /* The irqsoff and preemptoff tracers report on the task that kept others waiting. */
    if (!culprit || culprit->is_idle ||
        (culprit->id == self->subject.task && wl_main_segment(self)->occupant != culprit))
        return;
    self->culprit = culprit->id;
    self->culprit_priority = self->main.task == culprit->id
                                 ? self->main.priority
                                 : wl_task_priority_at(culprit, self->main.start);
}

static void add_rest(WlExplanation *self, WlTime length, WlTime from, guint n_merged)
{
    WlPart rest = {.cause = WL_CAUSE_UNEXPLAINED,
                   .kind = WL_PART_REST,
                   .length = length,
                   .task = WL_NO_TASK,
                   .priority = WL_NO_PRIORITY,
                   .interrupt = WL_NO_INTERRUPT,
                   .owner = self->subject.task,
                   .start = from,
                   .end = self->subject.end,
                   .cpu = -1,
                   .n_merged = n_merged};
    if (length > 0)
        g_array_append_val(self->parts, rest);
}

static void merge_small_parts(WlExplanation *self, WlTime examined_until)
{
    guint count = self->parts->len, shown = count > MAX_PARTS ? MAX_PARTS - 1 : count;
    WlTime small = 0;
    for (guint i = shown; i < count; i++)
        small += g_array_index(self->parts, WlPart, i).length;
    if (shown < count) {
        g_autoptr(GArray) all = g_steal_pointer(&self->parts);
        self->parts =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(WlPart)), all->data, shown);
    }
    add_rest(self, small, self->subject.start, count - shown);
    add_rest(self, self->subject.end - examined_until, examined_until, 0);
    if (self->parts->len > shown)
        g_array_sort(self->parts, compare_parts);
}

/* The certain part of a wait is certain, though its end is not. */
static gboolean is_uncertain(const WlTrace *trace, const WlTask *task, const WlSubject *subject)
{
    WlWait wait;
    if (wl_subject_is_latency(subject) &&
        wl_wait_at_time(trace, task, subject->start, subject->latency, &wait))
        return wait.uncertain && (!subject->unfinished || subject->end > wait.certain_end);
    return wl_task_is_in_doubt(trace, task, subject->start, subject->end);
}

WlExplanation *wl_explain_with(const WlTrace *trace, const WlSubject *subject, WlPass *pass)
{
    WlExplanation *self = new_explanation(trace, subject);
    const WlTask *task = wl_trace_task(trace, subject->task);
    const WlSubject completed = self->subject;
    self->uncertain = is_uncertain(trace, task, &completed);
    wl_path_init(&self->path, trace, &completed);

    g_auto(WlTrial) trial = wl_trial(self);
    trial.pass = pass;
    WlTime examined_until;
    self->parts = wl_trial_hear(&trial, &examined_until);
    g_array_sort(self->parts, compare_parts);
    find_reason(self);
    WlTime when = self->subject.start;
    if (self->main.length > 0)
        when = wl_path_hop_above(&self->path, wl_main_segment(self), 0)->from;
    self->priority = wl_task_priority_at(task, when);
    if (self->main.length > 0)
        find_culprit(self, &trial);
    merge_small_parts(self, examined_until);
    wl_explanation_add_chain(self);
    return self;
}

WlExplanation *wl_explain(const WlTrace *trace, const WlSubject *subject)
{
    return wl_explain_with(trace, subject, NULL);
}

WlExplanation *wl_explain_wait(const WlTrace *trace, const WlWait *wait, WlLatencyKind kind)
{
    WlSubject subject = wl_subject_of_wait(wait, kind);
    return wl_explain(trace, &subject);
}

WlExplanation *wl_explain_span(const WlTrace *trace, guint32 task, WlTime from, WlTime to)
{
    WlSubject sample;
    if (wl_tracer_subject_at(trace, task, from, to, &sample))
        return wl_explain(trace, &sample);
    const WlTask *life = wl_trace_task(trace, task);
    return wl_explain(trace, &(WlSubject){.task = task,
                                          .start = CLAMP(from, life->born, life->died),
                                          .end = CLAMP(to, life->born, life->died)});
}
