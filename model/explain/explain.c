#include "explain/explain.h"

#include <glib/gi18n-lib.h>

#include "explain/contention.h"
#include "explain/tracer-subjects.h"
#include "explain/walk.h"
#include "kernel/standing.h"
#include "latency/migrations.h"
#include "report/wording.h"

#define MAX_PARTS 24
#define MAX_EDGES_PER_LINK 32
#define MAX_BOOSTS 16
/* How many boosts on either side of the start are looked at. */
#define BOOST_REACH 4096
/* One of many is a culprit only if tasks of its name make up this fraction of the cause. */
#define CULPRIT_SHARE 5

static void clear_part(gpointer part)
{
    g_free(((WlPart *)part)->label);
}

static void clear_explanation(gpointer data)
{
    WlExplanation *self = data;
    g_array_unref(self->parts);
    g_array_unref(self->chain);
    g_array_unref(self->edges);
    g_array_unref(self->boosts);
    g_ptr_array_unref(self->notes);
    g_free(self->what);
    g_free(self->headline);
    g_free(self->summary);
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
    *self = (WlExplanation){.subject = *subject,
                            .cpu = -1,
                            .cause = WL_CAUSE_UNEXPLAINED,
                            .culprit = WL_NO_TASK,
                            .culprit_priority = WL_NO_PRIORITY,
                            .interrupt = WL_NO_INTERRUPT,
                            .preemptor = WL_NO_TASK,
                            .parts = g_array_new(FALSE, FALSE, sizeof(WlPart)),
                            .chain = g_array_new(FALSE, FALSE, sizeof(WlLink)),
                            .edges = g_array_new(FALSE, FALSE, sizeof(WlEdge)),
                            .boosts = g_array_new(FALSE, FALSE, sizeof(WlBoost)),
                            .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(self->parts, clear_part);
    if (subject->kind == WL_SUBJECT_TRACER)
        return self;
    self->subject.start = CLAMP(subject->start, trace->start, trace->end);
    self->subject.end = CLAMP(subject->end, self->subject.start, trace->end);
    return self;
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
    WlTime left = (*(WlEntry *const *)a)->part.length, right = (*(WlEntry *const *)b)->part.length;
    return (left < right) - (left > right);
}

/* Sleeping until the next period is no reason for a long one. */
static gboolean counts(const WlPart *part)
{
    return part->cause != WL_CAUSE_OWN_WORK || part->kind != WL_PART_ASLEEP;
}

static void find_cause(WlExplanation *self, WlFindings *findings)
{
    const GPtrArray *entries = findings->ledger->entries;
    WlTime totals[WL_N_CAUSES] = {0};
    for (guint i = 0; i < entries->len; i++) {
        const WlPart *part = entries->pdata[i];
        totals[part->cause] += counts(part) ? part->length : 0;
        if (totals[part->cause] > totals[self->cause])
            self->cause = part->cause;
    }
    findings->cause_time = totals[self->cause];

    g_autoptr(GHashTable) rivals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const WlPart *part = entries->pdata[i];
        if (part->cause != self->cause || !counts(part))
            continue;
        if (!findings->chief)
            findings->chief = entries->pdata[i];
        const WlPart *chief = &findings->chief->part;
        if (part->kind == chief->kind && part->task == chief->task &&
            part->interrupt == chief->interrupt && part->owner == chief->owner) {
            findings->chief_time += part->length;
            findings->on_several_cpus |= part->on_several_cpus || part->cpu != chief->cpu;
        }
        if (part->kind == WL_PART_TASK)
            g_hash_table_add(rivals, GUINT_TO_POINTER(part->task));
    }
    findings->n_rivals = g_hash_table_size(rivals);
}

static gboolean stands_out(const WlFindings *findings)
{
    const WlLedger *ledger = findings->ledger;
    const WlPart *chief = &findings->chief->part;
    const char *name = wl_trace_task(ledger->trace, chief->task)->name;
    WlTime total = 0;
    for (guint i = 0; i < ledger->entries->len; i++) {
        const WlPart *part = ledger->entries->pdata[i];
        if (part->cause == chief->cause && part->task != WL_NO_TASK &&
            wl_trace_task(ledger->trace, part->task)->name == name)
            total += part->length;
    }
    return total >= findings->cause_time / CULPRIT_SHARE;
}

/* A deadline task and a cgroup have budgets of their own; real-time tasks share their CPU's. */
static gboolean shares_budget(const WlTrace *trace, const WlPart *throttled)
{
    int priority = wl_task_priority_at(wl_trace_task(trace, throttled->owner), throttled->start);
    return priority >= 0 && priority < WL_FIRST_FAIR_PRIORITY;
}

/* A worker or an interrupt's thread that slept until there was work has held nobody up. */
static gboolean only_relays(const WlTrace *trace, const WlPart *chief)
{
    return chief->kind == WL_PART_ASLEEP &&
           wl_task_is_housekeeping(trace, wl_trace_task(trace, chief->owner));
}

static void find_culprit(WlExplanation *self, const WlFindings *findings)
{
    const WlTrace *trace = findings->ledger->trace;
    const WlPart *chief = &findings->chief->part;
    const WlTask *culprit = NULL;
    if (self->cause == WL_CAUSE_INTERRUPT)
        self->interrupt = chief->interrupt;
    else if (self->cause == WL_CAUSE_THROTTLED && shares_budget(trace, chief))
        culprit = wl_budget_spender(trace, chief->cpu, chief->start);
    else if (self->cause == WL_CAUSE_BLOCKED && !only_relays(trace, chief))
        culprit = wl_trace_task(trace, chief->owner);
    else if (self->cause <= WL_CAUSE_PRIORITY_INVERSION && stands_out(findings))
        culprit = wl_trace_task(trace, chief->task);
    if (!culprit || culprit->id == self->subject.task)
        return;
    self->culprit = culprit->id;
    self->culprit_priority =
        chief->task == culprit->id ? chief->priority : wl_task_priority_at(culprit, chief->start);
}

/* Who ended the victim's sleep, or began its wait, at `step`. */
static void find_waker(WlExplanation *self, const WlTrace *trace, const WlTask *task, guint32 step)
{
    if (step >= task->states.length)
        return;
    WlState state = wl_span_class(task->states.values[step]);
    if (state == WL_STATE_PREEMPTED) {
        const WlTask *next = wl_cpu_task_at(trace, (int)wl_span_payload(task->states.values[step]),
                                            task->states.times[step]);
        self->preemptor = next && !next->is_idle && next != task ? next->id : WL_NO_TASK;
    }
    gboolean asleep = state >= WL_STATE_SLEEPING && state <= WL_STATE_STOPPED;
    const WlWake *wake = wl_task_wake_of(task, step + asleep);
    if (wake) {
        self->waker_kind = wake->waker_kind;
        self->waker = wake->waker;
    }
}

static void build_chain(WlExplanation *self, const WlEntry *chief)
{
    WlLink victim = {self->subject.task, WL_ROLE_VICTIM, self->priority, self->subject.start,
                     self->subject.end};
    g_array_append_val(self->chain, victim);
    gboolean has_culprit = self->culprit == WL_NO_TASK;
    for (guint i = 1; chief && i < chief->path.length; i++) {
        const WlHop *hop = &chief->path.hops[i], *before = hop - 1;
        gboolean guilty = hop->task->id == self->culprit && i + 1 == chief->path.length;
        WlLink link = {hop->task->id, guilty ? WL_ROLE_CULPRIT : WL_ROLE_HOLDER,
                       wl_task_priority_at(hop->task, hop->from), before->from, before->to};
        g_array_append_val(self->chain, link);
        has_culprit |= guilty;
    }
    if (has_culprit || !chief)
        return;
    const WlHop *last = wl_path_last(&chief->path);
    WlLink culprit = {self->culprit, WL_ROLE_CULPRIT, self->culprit_priority, last->from, last->to};
    g_array_append_val(self->chain, culprit);
}

static void add_wake_edge(WlExplanation *self, const WlTask *task, const WlWake *wake)
{
    if (!wake || wake->waker_kind == WL_WAKER_UNKNOWN)
        return;
    const WlSteps *states = &task->states;
    guint32 next = wake->step + 1 < states->length ? states->values[wake->step + 1] : 0;
    gboolean by_task = wake->waker_kind == WL_WAKER_TASK;
    WlEdge edge = {WL_EDGE_WAKE,
                   states->times[wake->step],
                   by_task ? wake->waker : WL_NO_TASK,
                   by_task ? WL_NO_INTERRUPT : wake->waker,
                   task->id,
                   wake->waker_cpu,
                   wl_span_class(next) == WL_STATE_RUNNING ? (int)wl_span_payload(next) : -1};
    g_array_append_val(self->edges, edge);
}

static void add_edges(WlExplanation *self, const WlTask *task, const WlLink *link)
{
    const WlSteps *states = &task->states;
    guint32 first = wl_steps_find(states, link->start);
    first = first == WL_NO_STEP ? 0 : first;
    for (guint32 step = first; step < states->length && states->times[step] <= link->end &&
                               step - first < 3 * MAX_EDGES_PER_LINK;
         step++)
        add_wake_edge(self, task, wl_task_wake_of(task, step));

    g_autoptr(GArray) moves =
        wl_task_migrations(task, (WlRange){link->start, link->end}, MAX_EDGES_PER_LINK);
    for (guint i = 0; i < moves->len; i++) {
        const WlMigration *move = &g_array_index(moves, WlMigration, i);
        WlEdge edge = {WL_EDGE_MIGRATION, move->time,     task->id,    WL_NO_INTERRUPT,
                       task->id,          move->from_cpu, move->to_cpu};
        g_array_append_val(self->edges, edge);
    }
}

static gboolean is_in_chain(const WlExplanation *self, guint32 task)
{
    for (guint i = 0; i < self->chain->len; i++)
        if (g_array_index(self->chain, WlLink, i).task == task)
            return TRUE;
    return FALSE;
}

static void add_boosts(WlExplanation *self, const WlTrace *trace)
{
    const WlBoost *all = (const WlBoost *)trace->boosts->data;
    guint low = 0, high = trace->boosts->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (all[middle].start < self->subject.start)
            low = middle + 1;
        else
            high = middle;
    }
    guint end = MIN(trace->boosts->len, low + BOOST_REACH);
    for (guint i = low - MIN(low, BOOST_REACH);
         i < end && all[i].start < self->subject.end && self->boosts->len < MAX_BOOSTS; i++)
        if (all[i].end > self->subject.start &&
            (is_in_chain(self, all[i].task) || is_in_chain(self, all[i].donor)))
            g_array_append_val(self->boosts, all[i]);
}

static void add_rest(WlExplanation *self, char *label, WlTime length, WlTime from)
{
    WlPart rest = wl_piece(WL_PART_REST, WL_CAUSE_UNEXPLAINED, from, self->subject.end, -1);
    rest.label = label;
    rest.length = length;
    rest.owner = self->subject.task;
    guint at = self->parts->len;
    while (at > 0 && g_array_index(self->parts, WlPart, at - 1).length < length)
        at--;
    g_array_insert_val(self->parts, at, rest);
}

static void add_parts(WlExplanation *self, const WlLedger *ledger)
{
    const GPtrArray *entries = ledger->entries;
    guint shown = entries->len > MAX_PARTS ? MAX_PARTS - 1 : entries->len;
    WlTime rest = 0;
    for (guint i = 0; i < entries->len; i++) {
        WlPart part = *(const WlPart *)entries->pdata[i];
        if (i >= shown) {
            rest += part.length;
            continue;
        }
        part.label = wl_part_label(ledger->trace, &part, self->subject.task);
        g_array_append_val(self->parts, part);
    }
    if (rest > 0)
        add_rest(self, g_strdup_printf(_("Smaller parts (%u)"), entries->len - shown), rest,
                 self->subject.start);
    if (ledger->unexamined > 0)
        add_rest(self, g_strdup(_("Not examined")), ledger->unexamined,
                 self->subject.end - ledger->unexamined);
}

static gboolean is_uncertain(const WlTrace *trace, const WlTask *task, const WlSubject *subject)
{
    WlWait wait;
    return wl_task_is_in_doubt(trace, task, subject->start, subject->end) ||
           (subject->kind == WL_SUBJECT_WAIT &&
            wl_wait_at_time(trace, task, subject->start, subject->latency, &wait) &&
            wait.uncertain);
}

static WlExplanation *explain(const WlTrace *trace, const WlSubject *subject, gboolean is_brief)
{
    WlExplanation *self = new_explanation(trace, subject);
    const WlTask *task = wl_trace_task(trace, subject->task);
    WlTime start = self->subject.start, end = self->subject.end;
    self->uncertain = is_uncertain(trace, task, &self->subject);

    g_auto(WlLedger) ledger;
    wl_ledger_init(&ledger, trace);
    ledger.rest = wl_period_rest(task, subject);
    if (subject->kind == WL_SUBJECT_TRACER)
        wl_charge_tracer_subject(&ledger, subject);
    else
        wl_charge_task(&ledger, task, start, end);
    g_ptr_array_sort(ledger.entries, compare_entries);
    add_parts(self, &ledger);

    WlFindings findings = {.ledger = &ledger, .is_brief = is_brief};
    find_cause(self, &findings);
    const WlHop *first = findings.chief ? findings.chief->path.hops : NULL;
    gboolean is_wait = subject->kind == WL_SUBJECT_WAIT;
    self->priority = wl_task_priority_at(task, first ? first->from : start);
    if (findings.chief) {
        self->cpu = findings.chief->part.cpu;
        find_culprit(self, &findings);
    }
    find_waker(self, trace, task,
               first && !is_wait ? first->step : wl_steps_find(&task->states, end - 1));
    build_chain(self, findings.chief);
    for (guint i = 0; i < (findings.chief ? findings.chief->path.length : 1); i++) {
        const WlLink *link = &g_array_index(self->chain, WlLink, i);
        add_edges(self, wl_trace_task(trace, link->task), link);
    }
    add_boosts(self, trace);
    wl_write_summary(self, &findings);
    wl_write_notes(self, &findings);
    return self;
}

WlExplanation *wl_explain(const WlTrace *trace, const WlSubject *subject)
{
    return explain(trace, subject, FALSE);
}

WlExplanation *wl_explain_briefly(const WlTrace *trace, const WlSubject *subject)
{
    return explain(trace, subject, TRUE);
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
