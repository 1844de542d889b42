#include "explain/chain.h"

#include "latency/migrations.h"

#define MAX_EDGES_PER_LINK 32
#define MAX_BOOSTS 16
/* How many boosts on either side of the start are looked at. */
#define BOOST_REACH 4096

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
    gboolean asleep = wl_state_is_asleep(state);
    const WlWake *wake = wl_task_wake_of(task, step + asleep);
    if (wake) {
        self->waker_kind = wake->waker_kind;
        self->waker = wake->waker;
    }
}

static void add_links(WlExplanation *self, const WlSegment *segment)
{
    WlLink victim = {self->subject.task, WL_LINK_VICTIM, self->priority, self->subject.start,
                     self->subject.end};
    g_array_append_val(self->chain, victim);
    if (!segment)
        return;
    gboolean has_culprit = self->culprit == WL_NO_TASK || self->culprit == self->subject.task;
    for (guint depth = 1; depth <= self->main.depth; depth++) {
        const WlHop *hop = wl_path_hop_above(&self->path, segment, depth);
        const WlHop *before = wl_path_hop(&self->path, hop->parent);
        gboolean guilty = hop->task->id == self->culprit && !has_culprit;
        WlLink link = {hop->task->id, guilty ? WL_LINK_CULPRIT : WL_LINK_HOLDER,
                       wl_task_priority_at(hop->task, hop->from), before->from, before->to};
        g_array_append_val(self->chain, link);
        has_culprit |= guilty;
    }
    const WlHop *last = wl_main_hop(self);
    WlLink culprit = {self->culprit, WL_LINK_CULPRIT, self->culprit_priority, last->from, last->to};
    if (!has_culprit)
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

void wl_explanation_add_chain(WlExplanation *self)
{
    const WlTrace *trace = self->trace;
    const WlTask *task = wl_trace_task(trace, self->subject.task);
    const WlSegment *segment = self->main.length ? wl_main_segment(self) : NULL;
    find_waker(self, trace, task,
               segment && self->subject.kind != WL_SUBJECT_WAIT
                   ? wl_path_hop_above(&self->path, segment, 0)->step
                   : wl_steps_find(&task->states, self->subject.end - 1));
    add_links(self, segment);
    for (guint i = 0; i < MIN(self->main.depth + 1u, self->chain->len); i++) {
        const WlLink *link = &g_array_index(self->chain, WlLink, i);
        add_edges(self, wl_trace_task(trace, link->task), link);
    }
    add_boosts(self, trace);
}
