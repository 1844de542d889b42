#include "trackers/scheduler.h"

#include "trackers/boosts.h"
#include "trackers/waits.h"

struct WlScheduler {
    WlTrace *trace;
    WlRoster *roster;
    WlInterrupts *interrupts;
    WlBoosts *boosts;
    WlTask **current;  /* By CPU; NULL when not known. */
    GArray *waits;     /* WlWaits by task id */
    GHashTable *execs; /* The pid that a thread is going to take, to its own. */
    guint64 contradictions;
};

WlScheduler *wl_scheduler_new(WlRoster *roster, WlInterrupts *interrupts)
{
    WlScheduler *self = g_new0(WlScheduler, 1);
    self->trace = roster->trace;
    self->roster = roster;
    self->interrupts = interrupts;
    self->boosts = wl_boosts_new(self->trace);
    self->current = g_new0(WlTask *, self->trace->n_cpus);
    self->waits = g_array_new(FALSE, TRUE, sizeof(WlWaits));
    self->execs = g_hash_table_new(NULL, NULL);
    for (guint cpu = 0; cpu < self->trace->n_cpus; cpu++)
        wl_steps_append(&self->trace->cpus[cpu].tasks, self->trace->start, WL_CPU_UNKNOWN);
    return self;
}

void wl_scheduler_free(WlScheduler *self)
{
    wl_boosts_free(self->boosts);
    g_hash_table_unref(self->execs);
    g_array_unref(self->waits);
    g_free(self->current);
    g_free(self);
}

/* Valid until the next call. */
static inline WlWaits *waits_of(WlScheduler *self, WlTask *task)
{
    if (G_UNLIKELY(task->id >= self->waits->len))
        g_array_set_size(self->waits, task->id + 1);
    WlWaits *waits = &g_array_index(self->waits, WlWaits, task->id);
    waits->task = task;
    return waits;
}

static gboolean is_dead(const WlTask *task)
{
    return task->died != WL_TIME_MAX;
}

/* Without switches there are no states, and wake-ups only name tasks. */
static gboolean has_states(const WlScheduler *self, const WlTask *task)
{
    return !task->is_idle && self->trace->contents & WL_HAS_SWITCH;
}

static inline void occupy(WlScheduler *self, int cpu, WlTask *task, WlTime time)
{
    self->current[cpu] = task;
    guint32 value =
        !task ? WL_CPU_UNKNOWN : wl_span_value(task->is_idle ? WL_CPU_IDLE : WL_CPU_BUSY, task->id);
    wl_steps_append(&self->trace->cpus[cpu].tasks, time, value);
    if (task && !task->is_idle)
        wl_steps_change(&task->cpus, time, cpu);
}

static void find_running(WlScheduler *self, int cpu, WlTask *task, WlTime since)
{
    occupy(self, cpu, task, since);
    if (!task->is_idle)
        wl_waits_found_running(waits_of(self, task), since, cpu);
}

static void lose_sight(WlScheduler *self, int cpu, WlTime time)
{
    WlTask *task = self->current[cpu];
    if (!task)
        return;
    if (wl_waits_runs_on(waits_of(self, task), cpu))
        wl_waits_lose_sight(waits_of(self, task), time);
    occupy(self, cpu, NULL, time);
}

/* When the moment's own pid began its unbroken run of events on this CPU. */
static WlTime run_start(const WlMoment *moment)
{
    guint32 first = g_array_index(moment->stream->runs, WlRun, moment->run).first;
    return wl_stream_time(moment->stream, first);
}

/*
 * When a thread other than the leader calls exec, the two swap pids. The thread's lifetime ends,
 * a new one of the leader's pid runs on in its place, and the leader dies under the thread's pid.
 */
static gboolean take_over_pid(WlScheduler *self, const WlMoment *moment, int pid, int old_pid)
{
    WlTask *thread = wl_roster_peek(self->roster, old_pid, 0);
    if (pid == 0 || !thread || thread->is_idle || thread->pid != old_pid)
        return FALSE;
    guint32 state = wl_steps_last(&thread->states, WL_STATE_UNKNOWN);
    int cpu = (int)wl_span_payload(state);
    if (wl_span_class(state) != WL_STATE_RUNNING || self->current[cpu] != thread)
        return FALSE;
    /* The run may begin with the leader's own last events, if it died on this CPU. */
    WlTime time = moment->time, since = thread->states.times[thread->states.length - 1];
    if (moment->cpu == cpu && moment->pid == pid) {
        guint32 first =
            wl_stream_count_before(moment->stream, MAX(run_start(moment), since + 1), 0);
        if (first < moment->fact->index)
            time = wl_stream_time(moment->stream, first);
    }
    time = MAX(time, since);

    WlTask *leader = wl_roster_peek(self->roster, pid, 0);
    WlTask *heir = wl_roster_add(self->roster, pid, time);
    heir->parent = thread->id;
    WlMention likeness = {pid, wl_steps_last(&thread->names, WL_NO_NAME),
                          (gint16)wl_task_priority_at(thread, time)};
    wl_roster_note(heir, &likeness, time);
    wl_waits_switch_out(waits_of(self, thread), time, cpu, WL_STATE_DEAD);
    find_running(self, cpu, heir, time);
    /* If events were lost, it may be long dead, and must not take over whoever gets that pid. */
    if (leader && !is_dead(leader) && leader->states.length > 0 &&
        !wl_trace_is_blind(self->trace, leader->states.times[leader->states.length - 1], time))
        self->roster->holders[old_pid] = leader;
    g_hash_table_remove(self->execs, GINT_TO_POINTER(pid));
    return TRUE;
}

static gboolean take_over_if_expected(WlScheduler *self, const WlMoment *moment, int pid)
{
    int old_pid = GPOINTER_TO_INT(g_hash_table_lookup(self->execs, GINT_TO_POINTER(pid)));
    /* A leader may well be mentioned before the exec; only the thread's own CPU shows the swap. */
    const WlTask *here = self->current[moment->cpu];
    gboolean is_own_event = here && here->pid == old_pid && moment->pid != old_pid;
    return old_pid && is_own_event && take_over_pid(self, moment, pid, old_pid);
}

/* A zombie can block and run again before its last switch; no fork shows that it is the same. */
static gboolean revive(WlScheduler *self, WlTask *task, const WlMention *mention, WlTime time)
{
    if (!(self->trace->contents & WL_HAS_FORK) ||
        wl_trace_is_blind(self->trace, task->died, time) ||
        wl_steps_last(&task->names, WL_NO_NAME) != mention->name || task->states.length == 0)
        return FALSE;
    task->died = WL_TIME_MAX;
    task->states.values[task->states.length - 1] = WL_STATE_BLOCKED;
    return TRUE;
}

/* The living task that an event mentions. */
static inline WlTask *meet(WlScheduler *self, const WlMoment *moment, const WlMention *mention)
{
    WlTask *task = wl_roster_peek(self->roster, mention->pid, moment->cpu);
    if (G_UNLIKELY(!task || is_dead(task))) {
        if (take_over_if_expected(self, moment, mention->pid))
            task = wl_roster_peek(self->roster, mention->pid, moment->cpu);
        else if (!task || !revive(self, task, mention, moment->time))
            task = wl_roster_add(self->roster, mention->pid, task ? moment->time : WL_NO_TIME);
    }
    wl_roster_note(task, mention, moment->time);
    return task;
}

WlTask *wl_scheduler_emitter(WlScheduler *self, const WlMoment *moment)
{
    if (moment->pid == WL_NO_PID)
        return self->current[moment->cpu];
    WlTask *task = wl_roster_peek(self->roster, moment->pid, moment->cpu);
    if (task && task == self->current[moment->cpu])
        return task;
    return meet(self, moment, &(WlMention){moment->pid, WL_NO_NAME, WL_NO_PRIORITY});
}

void wl_scheduler_expect_exec(WlScheduler *self, const WlFact *exec)
{
    g_hash_table_insert(self->execs, GINT_TO_POINTER(exec->task.pid),
                        GINT_TO_POINTER(exec->other.pid));
}

void wl_scheduler_seed(WlScheduler *self, int cpu, int pid, WlTime since)
{
    WlTask *task = wl_roster_peek(self->roster, pid, cpu);
    if (pid == WL_NO_PID || (task && !task->is_idle))
        return;
    find_running(self, cpu, task ? task : wl_roster_add(self->roster, pid, WL_NO_TIME), since);
}

/* The switch names another task than the last one brought in. */
static void reconcile(WlScheduler *self, const WlMoment *moment)
{
    int pid = moment->fact->task.pid;
    WlTask *current = self->current[moment->cpu];
    if (current) {
        int taken =
            GPOINTER_TO_INT(g_hash_table_lookup(self->execs, GINT_TO_POINTER(current->pid)));
        if (taken == pid && pid != 0)
            take_over_pid(self, moment, current->pid, taken);
        else
            take_over_if_expected(self, moment, pid);
        if (wl_roster_peek(self->roster, pid, moment->cpu) == self->current[moment->cpu])
            return;

        /* Trust each of the two tasks only as far as its own events go. */
        WlTime last_seen = self->trace->start;
        const WlRun *runs = (const WlRun *)moment->stream->runs->data;
        if (moment->run > 0 && runs[moment->run - 1].pid == current->pid)
            last_seen = wl_stream_time(moment->stream, runs[moment->run].first - 1);
        lose_sight(self, moment->cpu, last_seen);
        self->contradictions++;
        current->partial = TRUE;
    }
    const WlSteps *track = &self->trace->cpus[moment->cpu].tasks;
    WlTime since = moment->pid == pid ? run_start(moment) : moment->time;
    WlTask *found = meet(self, moment, &moment->fact->task);
    found->partial |= current != NULL;
    find_running(self, moment->cpu, found, MAX(since, track->times[track->length - 1]));
}

static void switch_tasks(WlScheduler *self, const WlMoment *moment)
{
    const WlFact *fact = moment->fact;
    WlTask *previous = self->current[moment->cpu];
    if (G_UNLIKELY(!previous ||
                   previous != wl_roster_peek(self->roster, fact->task.pid, moment->cpu))) {
        reconcile(self, moment);
        previous = self->current[moment->cpu];
    }
    wl_roster_note(previous, &fact->task, moment->time);
    /* If CPUs' clocks differ, the task may already have been seen to start on another. */
    if (wl_waits_runs_on(waits_of(self, previous), moment->cpu))
        wl_waits_switch_out(waits_of(self, previous), moment->time, moment->cpu, fact->detail);
    if (G_UNLIKELY(is_dead(previous)))
        wl_task_pack(previous, &self->trace->dead_tracks);

    WlTask *next = meet(self, moment, &fact->other);
    occupy(self, moment->cpu, next, moment->time);
    if (!next->is_idle)
        wl_waits_switch_in(waits_of(self, next), self->trace, moment->time, moment->cpu);
}

G_ALWAYS_INLINE static inline WlWake describe_wake(WlScheduler *self, const WlMoment *moment)
{
    WlWake wake = {.queued = WL_NO_TIME, .due = WL_NO_TIME, .waker_cpu = moment->cpu};
    if (wl_interrupts_claim_wake(self->interrupts, moment, &wake))
        return wake;
    /* Without flags, and with any interrupt unseen, the task may merely have been interrupted. */
    if (moment->fact->context == WL_CONTEXT_UNKNOWN &&
        !wl_interrupts_rule_out_wake(self->interrupts, moment))
        return wake;
    const WlTask *emitter = wl_scheduler_emitter(self, moment);
    if (emitter && !emitter->is_idle) {
        wake.waker_kind = WL_WAKER_TASK;
        wake.waker = emitter->id;
    }
    return wake;
}

/* A remote wake-up is finished on the target CPU, by an IPI that says nothing of the waker. */
static WlWake describe_wakeup(WlScheduler *self, const WlMoment *moment)
{
    WlWake wake = describe_wake(self, moment);
    wake.start_unseen = (self->trace->contents & WL_HAS_WAKING) != 0;
    if (wake.waker_kind == WL_WAKER_INTERRUPT && moment->fact->detail == moment->cpu) {
        const WlInterrupt *interrupt = wl_trace_interrupt(self->trace, wake.waker);
        if (interrupt->level == WL_INTERRUPT_HARD && interrupt->number < 0)
            wake.waker_kind = WL_WAKER_UNKNOWN;
    }
    return wake;
}

static void place(WlScheduler *self, WlTask *task, const WlMoment *moment)
{
    guint cpu = moment->fact->detail;
    WlWaits *waits = waits_of(self, task);
    if (cpu == WL_NO_CPU || wl_waits_state(waits) == WL_STATE_RUNNING)
        return;
    if (cpu < self->trace->n_cpus && self->trace->cpus[cpu].n_events > 0)
        wl_steps_change(&task->cpus, moment->time, cpu);
    else if (wl_state_is_waiting(wl_waits_state(waits)))
        wl_waits_lose_sight(waits, moment->time); /* It may run there, unrecorded. */
}

/* Up to three events announce one birth: task_newtask, sched_process_fork, sched_wakeup_new. */
static WlTask *give_birth(WlScheduler *self, const WlMoment *moment)
{
    const WlMention *child = &moment->fact->task;
    WlTask *task = wl_roster_peek(self->roster, child->pid, moment->cpu);
    if (!task || task->states.length > 0) {
        if (task && !is_dead(task)) {
            wl_waits_retract(waits_of(self, task));
            wl_waits_switch_out(waits_of(self, task), moment->time, 0, WL_STATE_DEAD);
        }
        const WlTask *parent =
            moment->pid == child->pid ? NULL : wl_scheduler_emitter(self, moment);
        task = wl_roster_add(self->roster, child->pid, moment->time);
        task->parent = parent ? parent->id : WL_NO_TASK;
    }
    wl_roster_note(task, child, moment->time);
    return task;
}

static void wake_task(WlScheduler *self, const WlMoment *moment)
{
    WlFactKind kind = moment->fact->kind;
    WlTask *task = kind == WL_FACT_WAKEUP_NEW ? give_birth(self, moment)
                                              : meet(self, moment, &moment->fact->task);
    if (!has_states(self, task))
        return;
    if (kind == WL_FACT_WAKING) {
        WlWake wake = describe_wake(self, moment);
        wl_waits_waking(waits_of(self, task), self->trace, moment->time, &wake);
        return;
    }
    if (kind == WL_FACT_WAKEUP_NEW) {
        WlWake wake = {.due = WL_NO_TIME,
                       .waker = task->parent,
                       .waker_kind = task->parent == WL_NO_TASK ? WL_WAKER_UNKNOWN : WL_WAKER_TASK,
                       .waker_cpu = moment->cpu};
        wl_waits_wakeup(waits_of(self, task), moment->time, &wake);
    } else if (wl_waits_wakeup_starts(waits_of(self, task), self->trace, moment->time)) {
        WlWake wake = describe_wakeup(self, moment);
        wl_waits_wakeup(waits_of(self, task), moment->time, &wake);
    } else {
        wl_waits_wakeup(waits_of(self, task), moment->time, NULL);
        if (wl_waits_state(waits_of(self, task)) == WL_STATE_WOKEN) {
            WlWake *wake = &task->wakes[task->n_wakes - 1];
            wake->remote = wake->waker_cpu != moment->cpu;
        }
    }
    place(self, task, moment);
}

static void boost(WlScheduler *self, const WlMoment *moment)
{
    WlTask *task = meet(self, moment, &moment->fact->other);
    wl_roster_note(task, &moment->fact->task, moment->time);
    wl_boosts_change(self->boosts, moment, task, wl_scheduler_emitter(self, moment));
}

/* Of the two in a switch, the one that has not just run. */
static WlTask *const *holder_needed(const WlScheduler *self, const WlFact *fact)
{
    static WlTask *const nobody = NULL;
    guint pid = fact->kind == WL_FACT_SWITCH ? fact->other.pid : fact->task.pid;
    return fact->kind <= WL_FACT_WAKEUP && pid < self->roster->n_holders
               ? &self->roster->holders[pid]
               : &nobody;
}

/* Left to itself, GCC drops the calls, since they have no effect. */
G_ALWAYS_INLINE static inline void prefetch_last(const WlSteps *steps)
{
    if (steps->length > 0) {
        __builtin_prefetch(&steps->times[steps->length - 1]);
        __builtin_prefetch(&steps->values[steps->length - 1]);
    }
}

void wl_scheduler_foresee(const WlScheduler *self, const WlMoment *moment)
{
    __builtin_prefetch(holder_needed(self, moment[WL_MOMENTS_FORESEEN].fact));
    const WlTask *task = *holder_needed(self, moment[WL_MOMENTS_FORESEEN * 2 / 3].fact);
    for (gsize at = 0; task && at < offsetof(WlTask, markers); at += WL_CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)task + at);
    task = *holder_needed(self, moment[WL_MOMENTS_FORESEEN / 3].fact);
    if (!task || task->id >= self->waits->len)
        return;
    __builtin_prefetch(&g_array_index(self->waits, WlWaits, task->id));
    prefetch_last(&task->states);
    prefetch_last(&task->names);
    prefetch_last(&task->priorities);
    prefetch_last(&task->cpus);
    if (task->n_wakes > 0)
        __builtin_prefetch(&task->wakes[task->n_wakes - 1]);
}

void wl_scheduler_feed(WlScheduler *self, const WlMoment *moment)
{
    const WlFact *fact = moment->fact;
    switch (fact->kind) {
    case WL_FACT_SWITCH:
        switch_tasks(self, moment);
        break;
    case WL_FACT_WAKING:
    case WL_FACT_WAKEUP:
    case WL_FACT_WAKEUP_NEW:
        wake_task(self, moment);
        break;
    case WL_FACT_MIGRATE:
        if (fact->task.pid != 0)
            place(self, meet(self, moment, &fact->task), moment);
        break;
    case WL_FACT_FORK:
        give_birth(self, moment);
        break;
    case WL_FACT_EXEC:
        if (fact->task.pid != fact->other.pid)
            take_over_pid(self, moment, fact->task.pid, fact->other.pid);
        break;
    case WL_FACT_RENAME:
        meet(self, moment, &fact->task);
        break;
    case WL_FACT_BOOST:
        boost(self, moment);
        break;
    case WL_FACT_GAP_BEGIN:
        lose_sight(self, moment->cpu, moment->time);
        break;
    case WL_FACT_GAP_END:
        if (!self->current[moment->cpu] && moment->pid != WL_NO_PID &&
            self->trace->contents & WL_HAS_SWITCH)
            find_running(self, moment->cpu, wl_scheduler_emitter(self, moment), moment->time);
        break;
    default:
        break;
    }
}

static void finish_task(guint id, gpointer data)
{
    WlScheduler *self = data;
    wl_waits_finish(waits_of(self, self->trace->tasks->pdata[id]), self->trace->end);
}

guint64 wl_scheduler_finish(WlScheduler *self)
{
    g_array_set_size(self->waits, self->trace->tasks->len);
    wl_parallel_for(self->trace->tasks->len, finish_task, self);
    return self->contradictions;
}
