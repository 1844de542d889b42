#include "trackers/histories.h"

#include "trackers/pid-table.h"

#define ENTRIES_AHEAD 12
/* With more, it pays to fetch what is needed of them ahead. */
#define TASKS_IN_CACHE 4096

void wl_histories_init(WlHistories *self, WlTrace *trace, WlPlacement *placement)
{
    *self = (WlHistories){.trace = trace,
                          .placement = placement,
                          .glances = wl_array_new(sizeof(WlGlance)),
                          .puts_off = wl_count_threads() > 1};
    for (guint i = 0; i < WL_N_BUCKETS; i++) {
        self->buckets[i].waits = wl_array_new(sizeof(WlWaits));
        self->buckets[i].just_died = g_ptr_array_new();
    }
    wl_histories_admit(self);
}

void wl_histories_clear(WlHistories *self)
{
    for (WlBucket *bucket = self->buckets; bucket < self->buckets + WL_N_BUCKETS; bucket++) {
        wl_arena_absorb(&self->trace->dead_tracks, &bucket->dead_tracks);
        WL_RESIZE_COLUMN(bucket->entries, bucket->capacity, 0);
        wl_array_free(bucket->waits);
        g_ptr_array_unref(bucket->just_died);
    }
    wl_array_free(self->glances);
}

void wl_histories_admit(WlHistories *self)
{
    for (guint32 id = self->glances->len; id < self->trace->tasks->len; id++) {
        WlBucket *bucket = &self->buckets[id % WL_N_BUCKETS];
        WlWaits waits = {.task = self->trace->tasks->pdata[id]};
        WlGlance glance = {.n_posted = bucket->n_posted - bucket->n_waiting};
        WL_APPEND(bucket->waits, waits);
        WL_APPEND(self->glances, glance);
    }
    self->puts_off |= self->glances->len > TASKS_IN_CACHE;
    wl_placement_admit(self->placement);
}

void wl_bucket_grow(WlBucket *bucket)
{
    guint32 capacity = wl_column_next_capacity(MAX(bucket->capacity, 32));
    WL_RESIZE_COLUMN(bucket->entries, bucket->capacity, capacity);
    bucket->capacity = capacity;
}

static inline WlWaits *waits_of(const WlHistories *self, guint32 task)
{
    return &g_array_index(self->buckets[task % WL_N_BUCKETS].waits, WlWaits, task / WL_N_BUCKETS);
}

WlWaits *wl_histories_settle(WlHistories *self, guint32 task)
{
    const WlBucket *bucket = &self->buckets[task % WL_N_BUCKETS];
    WlGlance *glance = &g_array_index(self->glances, WlGlance, task);
    if (bucket->n_posted - glance->n_posted < bucket->n_waiting)
        wl_histories_catch_up(self, task % WL_N_BUCKETS);
    glance->is_current = FALSE;
    return waits_of(self, task);
}

void wl_histories_refresh(WlHistories *self, guint32 task)
{
    const WlTask *settled = waits_of(self, task)->task;
    guint32 state = wl_steps_last(&settled->states, WL_STATE_UNKNOWN);
    WlGlance *glance = &g_array_index(self->glances, WlGlance, task);
    glance->cpu =
        (gint16)(wl_span_class(state) == WL_STATE_RUNNING ? (int)wl_span_payload(state) : -1);
    glance->is_dead = settled->died != WL_TIME_MAX;
    glance->is_current = TRUE;
}

/* A task most likely set its new priority itself, as its last switch-out would have shown. */
static void backdate_priority(WlTask *task, int priority)
{
    const WlSteps *states = &task->states, *priorities = &task->priorities;
    if (priority == WL_NO_PRIORITY || priorities->length == 0 ||
        (gint32)wl_steps_last(priorities, 0) == priority || states->length < 2 ||
        wl_span_class(states->values[states->length - 2]) != WL_STATE_RUNNING ||
        wl_span_class(states->values[states->length - 1]) == WL_STATE_RUNNING)
        return;
    WlTime left = states->times[states->length - 1];
    if (left > priorities->times[priorities->length - 1])
        wl_steps_change(&task->priorities, left, priority);
}

static inline void mention(const WlHistories *self, WlTask *task, const WlMention *mention,
                           WlTime time)
{
    if (G_UNLIKELY(self->lacks_closing_priorities))
        backdate_priority(task, mention->priority);
    wl_task_note_mention(task, mention, time);
}

void wl_histories_mention(const WlHistories *self, WlTask *task, const WlMention *given,
                          WlTime time)
{
    mention(self, task, given, time);
}

static void switch_out(WlBucket *bucket, WlWaits *waits, const WlTrackedEvent *event)
{
    wl_task_note_mention(waits->task, &event->fact->task, event->time);
    /* If CPUs' clocks differ, the task may already have been seen to start on another. */
    if (wl_waits_runs_on(waits, event->cpu))
        wl_waits_switch_out(waits, event->time, event->cpu, event->fact->detail);
    if (G_UNLIKELY(waits->task->died != WL_TIME_MAX))
        g_ptr_array_add(bucket->just_died, waits->task);
}

static void switch_in(const WlHistories *self, WlWaits *waits, const WlTrackedEvent *event)
{
    mention(self, waits->task, &event->fact->other, event->time);
    wl_steps_change(&waits->task->cpus, event->time, event->cpu);
    wl_waits_switch_in(waits, &self->trace->blind, event->time, event->cpu);
}

G_ALWAYS_INLINE static inline WlWake describe_wake(const WlHistories *self,
                                                   const WlHistoryEntry *entry)
{
    const WlTrackedEvent *event = &self->batch->events[entry->event];
    WlWake wake = {.queued = WL_NO_TIME,
                   .due = WL_NO_TIME,
                   .waker_cpu = event->cpu,
                   .target_cpu =
                       event->fact->detail == WL_NO_CPU ? event->cpu : event->fact->detail};
    if (entry->other != WL_NO_TASK) {
        wake.waker_kind = WL_WAKER_TASK;
        wake.waker = entry->other;
    } else if (event->fact->kind != WL_FACT_WAKEUP_NEW && event->origin >= WL_ORIGIN_INTERRUPT) {
        wake.waker_kind = WL_WAKER_INTERRUPT;
        wake.waker = event->interrupt;
    }
    if (wake.waker_kind == WL_WAKER_INTERRUPT && event->origin == WL_ORIGIN_TIMER) {
        const WlDue *due = &self->batch->dues[entry->event];
        wake.due = due->time;
        wake.due_doubtful =
            due->time != WL_NO_TIME &&
            (due->set == WL_NO_TIME || wl_trace_is_blind(self->trace, due->set, event->time));
    }
    return wake;
}

static inline void note_old_cpu(const WlHistories *self, const WlTask *task, guint cpu)
{
    if (G_UNLIKELY(cpu != wl_steps_last(&task->cpus, WL_NO_CPU)) && cpu != WL_NO_CPU)
        wl_placement_note(self->placement, task, cpu);
}

static void place(const WlHistories *self, WlWaits *waits, const WlTrackedEvent *event)
{
    guint cpu = event->fact->detail;
    if (cpu == WL_NO_CPU || wl_waits_state(waits) == WL_STATE_RUNNING)
        return;
    if (cpu < self->trace->n_cpus && self->trace->cpus[cpu].is_recorded) {
        wl_steps_change(&waits->task->cpus, event->time, cpu);
        return;
    }
    wl_placement_note(self->placement, waits->task, cpu);
    if (wl_state_is_waiting(wl_waits_state(waits)))
        wl_waits_set_unknown(waits, event->time); /* It may run there, unrecorded. */
}

static void wake(const WlHistories *self, WlWaits *waits, const WlHistoryEntry *entry)
{
    const WlTrackedEvent *event = &self->batch->events[entry->event];
    const WlSteps *blind = &self->trace->blind;
    WlFactKind kind = event->fact->kind;
    WlTask *task = waits->task;
    if (kind == WL_FACT_WAKING) {
        note_old_cpu(self, task, event->fact->detail);
        WlWake wake = describe_wake(self, entry);
        wl_waits_waking(waits, blind, event->time, &wake);
        return;
    }
    if (kind == WL_FACT_WAKEUP_NEW || wl_waits_wakeup_starts(waits, blind, event->time)) {
        WlWake wake = describe_wake(self, entry);
        if (kind == WL_FACT_WAKEUP)
            wake.start_unseen = (self->trace->contents & WL_HAS_WAKING) != 0;
        wl_waits_wakeup(waits, blind, event->time, &wake);
    } else {
        wl_waits_wakeup(waits, blind, event->time, NULL);
        if (wl_waits_state(waits) == WL_STATE_WOKEN) {
            WlWake *last = &task->wakes[task->n_wakes - 1];
            last->remote = last->waker_cpu != event->cpu;
        }
    }
    place(self, waits, event);
}

/* Left to itself, GCC drops the calls, since they have no effect. */
G_ALWAYS_INLINE static inline void fetch_end(const WlSteps *steps)
{
    if (steps->length > 0) {
        __builtin_prefetch(&steps->times[steps->length - 1]);
        __builtin_prefetch(&steps->values[steps->length - 1]);
    }
}

/* With many tasks, nearly every entry would wait for memory three times, one after another. */
G_ALWAYS_INLINE static inline void fetch_tasks_ahead(const WlHistories *self,
                                                     const WlHistoryEntry *entry)
{
    __builtin_prefetch(waits_of(self, entry[ENTRIES_AHEAD].task));
    const WlTask *task = waits_of(self, entry[ENTRIES_AHEAD * 2 / 3].task)->task;
    for (gsize at = 0; at < offsetof(WlTask, markers); at += WL_CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)task + at);
    task = waits_of(self, entry[ENTRIES_AHEAD / 3].task)->task;
    fetch_end(&task->states);
    fetch_end(&task->names);
    fetch_end(&task->priorities);
    fetch_end(&task->cpus);
    if (task->n_wakes > 0)
        __builtin_prefetch(&task->wakes[task->n_wakes - 1]);
}

void wl_histories_catch_up(WlHistories *self, guint number)
{
    WlBucket *bucket = &self->buckets[number];
    for (guint32 i = 0; i < bucket->n_waiting; i++) {
        const WlHistoryEntry *entry = &bucket->entries[i];
        if (bucket->n_waiting - i > ENTRIES_AHEAD) {
            __builtin_prefetch(&self->batch->events[entry[ENTRIES_AHEAD].event]);
            if (bucket->waits->len > TASKS_IN_CACHE / WL_N_BUCKETS)
                fetch_tasks_ahead(self, entry);
        }
        const WlTrackedEvent *event = &self->batch->events[entry->event];
        WlWaits *waits = waits_of(self, entry->task);
        if (event->fact->kind == WL_FACT_SWITCH && entry->other) {
            switch_out(bucket, waits, event);
            continue;
        }
        if (event->fact->kind == WL_FACT_SWITCH) {
            switch_in(self, waits, event);
            continue;
        }
        mention(self, waits->task, &event->fact->task, event->time);
        if (event->fact->kind == WL_FACT_MIGRATE) {
            note_old_cpu(self, waits->task, event->fact->old_cpu);
            place(self, waits, event);
        } else if (self->trace->contents & WL_HAS_SWITCH) {
            /* Else there are no states, and a wake-up only names its task. */
            wake(self, waits, entry);
        }
    }
    bucket->n_waiting = 0;
}

void wl_histories_pack_dead(WlHistories *self, guint number)
{
    WlBucket *bucket = &self->buckets[number];
    for (guint i = 0; i < bucket->just_died->len; i++)
        wl_task_pack(bucket->just_died->pdata[i], &bucket->dead_tracks);
    g_ptr_array_set_size(bucket->just_died, 0);
}

void wl_histories_catch_up_all(WlHistories *self)
{
    for (guint i = 0; i < WL_N_BUCKETS; i++)
        wl_histories_catch_up(self, i);
}

typedef struct {
    const WlHistories *histories;
    WlTime last_seen;
} Ending;

static void finish_task(guint id, gpointer data)
{
    const Ending *ending = data;
    const WlTrace *trace = ending->histories->trace;
    WlWaits *waits = waits_of(ending->histories, id);
    /* Else a wait that was open would grow for as long as a program's own events go on. */
    if (ending->last_seen < trace->end && !waits->task->is_idle) {
        if (waits->provisional_sleep != WL_STATE_DEAD)
            wl_waits_retract(waits, &trace->blind, ending->last_seen);
        if (waits->task->died == WL_TIME_MAX && wl_waits_state(waits) != WL_STATE_UNKNOWN)
            wl_waits_set_unknown(waits, ending->last_seen);
    }
    wl_waits_finish(waits, &trace->blind, trace->end);
}

void wl_histories_finish(WlHistories *self, WlTime last_seen)
{
    wl_parallel_for(self->glances->len, finish_task, &(Ending){self, last_seen});
}
