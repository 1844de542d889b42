#include "trackers/scheduler.h"

#include "trackers/boosts.h"
#include "trackers/prescan.h"
#include "trackers/waits.h"

/* A new name that a running task gave to itself or to another: its switch-out will tell. */
typedef struct {
    const WlTask *task;
    WlTime time;
    WlName name;
} Renaming;

struct WlScheduler {
    WlTrace *trace;
    WlPidTable *pids;
    WlInterrupts *interrupts;
    WlPlacement *placement;
    WlBoosts *boosts;
    WlTask **current;    /* By CPU; NULL when not known. */
    Renaming *renamings; /* By CPU. */
    GArray *waits;       /* WlWaits by task id */
    GHashTable *execs;   /* The pid that a thread is going to take, to its own. */
    guint64 contradictions;
    gboolean lacks_closing_priorities; /* Some switch-outs do not give the task's. */
};

WlScheduler *wl_scheduler_new(WlPidTable *pids, WlInterrupts *interrupts, WlPlacement *placement)
{
    WlScheduler *self = g_new0(WlScheduler, 1);
    self->trace = pids->trace;
    self->pids = pids;
    self->interrupts = interrupts;
    self->placement = placement;
    self->boosts = wl_boosts_new(self->trace);
    self->current = g_new0(WlTask *, self->trace->n_cpus);
    self->renamings = g_new0(Renaming, self->trace->n_cpus);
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
    g_free(self->renamings);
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

/* The time of the task's last event on `cpu`, from `since` to `now`; `now` if more follow. */
static WlTime last_seen_on(const WlCpu *cpu, const WlTask *task, WlTime since, WlTime now)
{
    for (guint i = 0; i < cpu->streams->len; i++) {
        const WlStream *stream = cpu->streams->pdata[i];
        guint32 next = wl_stream_count_before(stream, now, 0);
        if (next < stream->length && wl_stream_pid(stream, next) == task->pid)
            return now;
        while (next > 0 && wl_stream_time(stream, next - 1) > since) {
            const WlRun *run =
                &g_array_index(stream->runs, WlRun, wl_stream_find_run(stream, next - 1));
            if (run->pid == task->pid)
                since = wl_stream_time(stream, next - 1);
            next = run->first;
        }
    }
    return since;
}

/*
 * A task starts on a CPU while it still seems to run on another: either its switch-out is missing,
 * or the CPUs' clocks differ. The other CPU's next switch tells which, so `current` stays.
 */
static void leave_other_cpu(WlScheduler *self, WlTask *task, int cpu, WlTime time)
{
    guint32 last = task->states.length - 1;
    int other = (int)wl_span_payload(task->states.values[last]);
    if (other == cpu || self->current[other] != task)
        return;
    WlTime left = last_seen_on(&self->trace->cpus[other], task, task->states.times[last], time);
    wl_steps_append(&self->trace->cpus[other].tasks, left, WL_CPU_UNKNOWN);
    if (left < time)
        wl_waits_set_unknown(waits_of(self, task), left);
}

static inline gboolean is_running(const WlTask *task)
{
    return wl_span_class(wl_steps_last(&task->states, WL_STATE_UNKNOWN)) == WL_STATE_RUNNING;
}

static void find_running(WlScheduler *self, int cpu, WlTask *task, WlTime since)
{
    if (task->states.length > 0)
        since = MAX(since, task->states.times[task->states.length - 1]);
    if (is_running(task))
        leave_other_cpu(self, task, cpu, since);
    occupy(self, cpu, task, since);
    if (!task->is_idle)
        wl_waits_found_running(waits_of(self, task), &self->trace->blind, since, cpu);
}

static void set_unknown(WlScheduler *self, int cpu, WlTime time)
{
    WlTask *task = self->current[cpu];
    if (!task)
        return;
    if (wl_waits_runs_on(waits_of(self, task), cpu))
        wl_waits_set_unknown(waits_of(self, task), time);
    occupy(self, cpu, NULL, time);
}

/* When the event's own pid began its unbroken run of events on this CPU. */
static WlTime run_start(const WlTrackedEvent *event)
{
    guint32 first = g_array_index(event->stream->runs, WlRun, event->run).first;
    return wl_stream_time(event->stream, first);
}

/*
 * When a thread other than the leader calls exec, the two swap pids. The thread's lifetime ends,
 * a new one of the leader's pid runs on in its place, and the leader dies under the thread's pid.
 */
static gboolean take_over_pid(WlScheduler *self, const WlTrackedEvent *event, int pid, int old_pid)
{
    WlTask *thread = wl_pid_table_find(self->pids, old_pid, 0);
    if (pid == 0 || !thread || thread->is_idle || thread->pid != old_pid)
        return FALSE;
    guint32 state = wl_steps_last(&thread->states, WL_STATE_UNKNOWN);
    int cpu = (int)wl_span_payload(state);
    if (wl_span_class(state) != WL_STATE_RUNNING || self->current[cpu] != thread)
        return FALSE;
    /* The run may begin with the leader's own last events, if it died on this CPU. */
    WlTime time = event->time, since = thread->states.times[thread->states.length - 1];
    if (event->cpu == cpu && event->pid == pid) {
        guint32 first = wl_stream_count_before(event->stream, MAX(run_start(event), since + 1), 0);
        if (first < event->fact->index)
            time = wl_stream_time(event->stream, first);
    }
    time = MAX(time, since);

    WlTask *leader = wl_pid_table_find(self->pids, pid, 0);
    WlTask *heir = wl_pid_table_add(self->pids, pid, time);
    heir->parent = thread->id;
    WlMention likeness = {pid, wl_steps_last(&thread->names, WL_NO_NAME),
                          (gint16)wl_task_priority_at(thread, time)};
    wl_task_note_mention(heir, &likeness, time);
    wl_waits_switch_out(waits_of(self, thread), time, cpu, WL_STATE_DEAD);
    find_running(self, cpu, heir, time);
    /* If events were lost, it may be long dead, and must not take over whoever gets that pid. */
    if (leader && !is_dead(leader) && leader->states.length > 0 &&
        !wl_trace_is_blind(self->trace, leader->states.times[leader->states.length - 1], time))
        self->pids->tasks[old_pid] = leader;
    g_hash_table_remove(self->execs, GINT_TO_POINTER(pid));
    return TRUE;
}

static gboolean take_over_if_expected(WlScheduler *self, const WlTrackedEvent *event, int pid)
{
    int old_pid = GPOINTER_TO_INT(g_hash_table_lookup(self->execs, GINT_TO_POINTER(pid)));
    /* A leader may well be mentioned before the exec; only the thread's own CPU shows the swap. */
    const WlTask *here = self->current[event->cpu];
    gboolean is_own_event = here && here->pid == old_pid && event->pid != old_pid;
    return old_pid && is_own_event && take_over_pid(self, event, pid, old_pid);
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

/* A task most likely set its new priority itself, as its last switch-out would have shown. */
static void backdate_priority(WlTask *task, int priority)
{
    const WlSteps *states = &task->states, *priorities = &task->priorities;
    if (priority == WL_NO_PRIORITY || priorities->length == 0 ||
        (gint32)wl_steps_last(priorities, 0) == priority || states->length < 2 ||
        wl_span_class(states->values[states->length - 2]) != WL_STATE_RUNNING || is_running(task))
        return;
    WlTime left = states->times[states->length - 1];
    if (left > priorities->times[priorities->length - 1])
        wl_steps_change(&task->priorities, left, priority);
}

/* The living task that an event mentions. */
static inline WlTask *resolve_task(WlScheduler *self, const WlTrackedEvent *event,
                                   const WlMention *mention)
{
    WlTask *task = wl_pid_table_find(self->pids, mention->pid, event->cpu);
    if (G_UNLIKELY(!task || is_dead(task))) {
        if (take_over_if_expected(self, event, mention->pid))
            task = wl_pid_table_find(self->pids, mention->pid, event->cpu);
        else if (!task || !revive(self, task, mention, event->time))
            task = wl_pid_table_add(self->pids, mention->pid, task ? event->time : WL_NO_TIME);
    }
    if (G_UNLIKELY(self->lacks_closing_priorities))
        backdate_priority(task, mention->priority);
    wl_task_note_mention(task, mention, event->time);
    return task;
}

WlTask *wl_scheduler_emitter(WlScheduler *self, const WlTrackedEvent *event)
{
    if (event->pid == WL_NO_PID)
        return self->current[event->cpu];
    WlTask *task = wl_pid_table_find(self->pids, event->pid, event->cpu);
    if (task && task == self->current[event->cpu])
        return task;
    return resolve_task(self, event, &(WlMention){event->pid, WL_NO_NAME, WL_NO_PRIORITY});
}

void wl_scheduler_expect_exec(WlScheduler *self, const WlFact *exec)
{
    g_hash_table_insert(self->execs, GINT_TO_POINTER(exec->task.pid),
                        GINT_TO_POINTER(exec->other.pid));
}

/* Nothing is known of a CPU before its first event, or in a gap. The next event shows who runs. */
static void resume_cpu(WlScheduler *self, const WlTrackedEvent *event)
{
    if (self->current[event->cpu] || event->pid == WL_NO_PID ||
        !(self->trace->contents & WL_HAS_SWITCH))
        return;
    WlTask *task = wl_scheduler_emitter(self, event);
    /* It was off this CPU earlier in the trace, so the CPU's recording lacks its switch-in. */
    if (event->fact->kind == WL_FACT_STREAM_START && task->switches > 0)
        wl_add_blind_start(self->trace, event->cpu, event->time);
    find_running(self, event->cpu, task, event->time);
}

/* The switch names another task than the last one brought in. */
static void reconcile(WlScheduler *self, const WlTrackedEvent *event)
{
    int pid = event->fact->task.pid;
    WlTask *current = self->current[event->cpu];
    if (current) {
        int taken =
            GPOINTER_TO_INT(g_hash_table_lookup(self->execs, GINT_TO_POINTER(current->pid)));
        if (taken == pid && pid != 0)
            take_over_pid(self, event, current->pid, taken);
        else
            take_over_if_expected(self, event, pid);
        if (wl_pid_table_find(self->pids, pid, event->cpu) == self->current[event->cpu])
            return;

        /* Trust each of the two tasks only as far as its own events go. */
        WlTime last_seen = self->trace->start;
        const WlRun *runs = (const WlRun *)event->stream->runs->data;
        if (event->run > 0 && runs[event->run - 1].pid == current->pid)
            last_seen = wl_stream_time(event->stream, runs[event->run].first - 1);
        set_unknown(self, event->cpu, last_seen);
        self->contradictions++;
        current->partial = TRUE;
    }
    const WlSteps *track = &self->trace->cpus[event->cpu].tasks;
    WlTime since = event->pid == pid ? run_start(event) : event->time;
    WlTask *found = resolve_task(self, event, &event->fact->task);
    found->partial |= current != NULL;
    find_running(self, event->cpu, found, MAX(since, track->times[track->length - 1]));
}

static void rename_task(WlScheduler *self, const WlTrackedEvent *event)
{
    if (event->fact->detail)
        self->renamings[event->cpu] =
            (Renaming){wl_scheduler_emitter(self, event), event->time, event->fact->task.name};
    else
        resolve_task(self, event, &event->fact->task);
}

static void settle_renaming(Renaming *renaming, WlTask *leaving, WlName name)
{
    WlSteps *names = &leaving->names;
    if (renaming->task == leaving && !leaving->is_idle && name && renaming->name == name &&
        (names->length == 0 || names->times[names->length - 1] <= renaming->time))
        wl_steps_change(names, renaming->time, name);
    renaming->task = NULL;
}

static void switch_tasks(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    WlTask *previous = self->current[event->cpu];
    if (G_UNLIKELY(!previous ||
                   previous != wl_pid_table_find(self->pids, fact->task.pid, event->cpu))) {
        reconcile(self, event);
        previous = self->current[event->cpu];
    }
    if (G_UNLIKELY(self->renamings[event->cpu].task))
        settle_renaming(&self->renamings[event->cpu], previous, fact->task.name);
    wl_task_note_mention(previous, &fact->task, event->time);
    self->lacks_closing_priorities |= fact->task.priority == WL_NO_PRIORITY;
    /* If CPUs' clocks differ, the task may already have been seen to start on another. */
    if (wl_waits_runs_on(waits_of(self, previous), event->cpu))
        wl_waits_switch_out(waits_of(self, previous), event->time, event->cpu, fact->detail);
    if (G_UNLIKELY(is_dead(previous)))
        wl_task_pack(previous, &self->trace->dead_tracks);

    WlTask *next = resolve_task(self, event, &fact->other);
    if (G_UNLIKELY(is_running(next)))
        leave_other_cpu(self, next, event->cpu, event->time);
    occupy(self, event->cpu, next, event->time);
    if (!next->is_idle)
        wl_waits_switch_in(waits_of(self, next), &self->trace->blind, event->time, event->cpu);
}

static inline guint16 target_cpu(const WlTrackedEvent *event)
{
    return event->fact->detail == WL_NO_CPU ? event->cpu : event->fact->detail;
}

G_ALWAYS_INLINE static inline WlWake describe_wake(WlScheduler *self, const WlTrackedEvent *event)
{
    WlWake wake = {.queued = WL_NO_TIME,
                   .due = WL_NO_TIME,
                   .waker_cpu = event->cpu,
                   .target_cpu = target_cpu(event)};
    if (wl_interrupts_claim_wake(self->interrupts, event, &wake))
        return wake;
    /* Without flags, and with any interrupt unseen, the task may merely have been interrupted. */
    if (event->fact->context == WL_CONTEXT_UNKNOWN &&
        !wl_interrupts_rule_out_wake(self->interrupts, event))
        return wake;
    const WlTask *emitter = wl_scheduler_emitter(self, event);
    if (emitter && !emitter->is_idle) {
        wake.waker_kind = WL_WAKER_TASK;
        wake.waker = emitter->id;
    }
    return wake;
}

/* A remote wake-up is finished on the target CPU, by an IPI that says nothing of the waker. */
static WlWake describe_wakeup(WlScheduler *self, const WlTrackedEvent *event)
{
    WlWake wake = describe_wake(self, event);
    wake.start_unseen = (self->trace->contents & WL_HAS_WAKING) != 0;
    if (wake.waker_kind == WL_WAKER_INTERRUPT && event->fact->detail == event->cpu) {
        const WlInterrupt *interrupt = wl_trace_interrupt(self->trace, wake.waker);
        if (interrupt->level == WL_INTERRUPT_HARD && interrupt->number < 0)
            wake.waker_kind = WL_WAKER_UNKNOWN;
    }
    return wake;
}

static inline void note_old_cpu(WlScheduler *self, const WlTask *task, guint cpu)
{
    if (G_UNLIKELY(cpu != wl_steps_last(&task->cpus, WL_NO_CPU)) && cpu != WL_NO_CPU)
        wl_placement_note(self->placement, task, cpu);
}

static void place(WlScheduler *self, WlTask *task, const WlTrackedEvent *event)
{
    guint cpu = event->fact->detail;
    WlWaits *waits = waits_of(self, task);
    if (cpu == WL_NO_CPU || wl_waits_state(waits) == WL_STATE_RUNNING)
        return;
    if (cpu < self->trace->n_cpus && self->trace->cpus[cpu].is_recorded) {
        wl_steps_change(&task->cpus, event->time, cpu);
        return;
    }
    wl_placement_note(self->placement, task, cpu);
    if (wl_state_is_waiting(wl_waits_state(waits)))
        wl_waits_set_unknown(waits, event->time); /* It may run there, unrecorded. */
}

/* Up to three events announce one birth: task_newtask, sched_process_fork, sched_wakeup_new. */
static WlTask *add_child(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlMention *child = &event->fact->task;
    WlTask *task = wl_pid_table_find(self->pids, child->pid, event->cpu);
    if (!task || task->states.length > 0) {
        if (task && !is_dead(task)) {
            wl_waits_retract(waits_of(self, task), &self->trace->blind, event->time);
            wl_waits_switch_out(waits_of(self, task), event->time, 0, WL_STATE_DEAD);
        }
        const WlTask *parent = event->pid == child->pid ? NULL : wl_scheduler_emitter(self, event);
        task = wl_pid_table_add(self->pids, child->pid, event->time);
        task->parent = parent ? parent->id : WL_NO_TASK;
    }
    wl_task_note_mention(task, child, event->time);
    return task;
}

static void wake_task(WlScheduler *self, const WlTrackedEvent *event)
{
    WlFactKind kind = event->fact->kind;
    WlTask *task = kind == WL_FACT_WAKEUP_NEW ? add_child(self, event)
                                              : resolve_task(self, event, &event->fact->task);
    if (!has_states(self, task))
        return;
    if (kind == WL_FACT_WAKING) {
        note_old_cpu(self, task, event->fact->detail);
        WlWake wake = describe_wake(self, event);
        wl_waits_waking(waits_of(self, task), &self->trace->blind, event->time, &wake);
        return;
    }
    if (kind == WL_FACT_WAKEUP_NEW) {
        WlWake wake = {.due = WL_NO_TIME,
                       .waker = task->parent,
                       .waker_kind = task->parent == WL_NO_TASK ? WL_WAKER_UNKNOWN : WL_WAKER_TASK,
                       .waker_cpu = event->cpu,
                       .target_cpu = target_cpu(event)};
        wl_waits_wakeup(waits_of(self, task), &self->trace->blind, event->time, &wake);
    } else if (wl_waits_wakeup_starts(waits_of(self, task), &self->trace->blind, event->time)) {
        WlWake wake = describe_wakeup(self, event);
        wl_waits_wakeup(waits_of(self, task), &self->trace->blind, event->time, &wake);
    } else {
        wl_waits_wakeup(waits_of(self, task), &self->trace->blind, event->time, NULL);
        if (wl_waits_state(waits_of(self, task)) == WL_STATE_WOKEN) {
            WlWake *wake = &task->wakes[task->n_wakes - 1];
            wake->remote = wake->waker_cpu != event->cpu;
        }
    }
    place(self, task, event);
}

static void boost(WlScheduler *self, const WlTrackedEvent *event)
{
    WlTask *task = resolve_task(self, event, &event->fact->other);
    wl_task_note_mention(task, &event->fact->task, event->time);
    wl_boosts_change(self->boosts, event, task, wl_scheduler_emitter(self, event));
}

/* For a switch, the task coming in: the one going out is in the cache already. */
static WlTask *const *task_to_prefetch(const WlScheduler *self, const WlFact *fact)
{
    static WlTask *const nobody = NULL;
    guint pid = fact->kind == WL_FACT_SWITCH ? fact->other.pid : fact->task.pid;
    return fact->kind <= WL_FACT_WAKEUP && pid < self->pids->size ? &self->pids->tasks[pid]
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

void wl_scheduler_prefetch(const WlScheduler *self, const WlTrackedEvent *event)
{
    __builtin_prefetch(task_to_prefetch(self, event[WL_PREFETCH_DISTANCE].fact));
    const WlTask *task = *task_to_prefetch(self, event[WL_PREFETCH_DISTANCE * 2 / 3].fact);
    for (gsize at = 0; task && at < offsetof(WlTask, markers); at += WL_CACHE_LINE_SIZE)
        __builtin_prefetch((const char *)task + at);
    task = *task_to_prefetch(self, event[WL_PREFETCH_DISTANCE / 3].fact);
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

void wl_scheduler_feed(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    switch (fact->kind) {
    case WL_FACT_SWITCH:
        switch_tasks(self, event);
        break;
    case WL_FACT_WAKING:
    case WL_FACT_WAKEUP:
    case WL_FACT_WAKEUP_NEW:
        wake_task(self, event);
        break;
    case WL_FACT_MIGRATE:
        if (fact->task.pid != 0) {
            WlTask *task = resolve_task(self, event, &fact->task);
            note_old_cpu(self, task, fact->old_cpu);
            place(self, task, event);
        }
        break;
    case WL_FACT_FORK:
        add_child(self, event);
        break;
    case WL_FACT_EXEC:
        if (fact->task.pid != fact->other.pid)
            take_over_pid(self, event, fact->task.pid, fact->other.pid);
        break;
    case WL_FACT_RENAME:
        rename_task(self, event);
        break;
    case WL_FACT_BOOST:
        boost(self, event);
        break;
    case WL_FACT_GAP_BEGIN:
        set_unknown(self, event->cpu, event->time);
        break;
    case WL_FACT_GAP_END:
        resume_cpu(self, event);
        break;
    case WL_FACT_STREAM_START:
        /* perf may sample a task just before it records the switch to it. */
        if (self->trace->cpus[event->cpu].tasks.length == 1 && !self->trace->hides_other_tasks)
            resume_cpu(self, event);
        break;
    default:
        break;
    }
}

static void finish_task(guint id, gpointer data)
{
    WlScheduler *self = data;
    wl_waits_finish(waits_of(self, self->trace->tasks->pdata[id]), &self->trace->blind,
                    self->trace->end);
}

/* Else a wait that was open would grow for as long as a program's own events go on. */
static void lose_sight_of_all(WlScheduler *self, WlTime time)
{
    for (guint cpu = 0; cpu < self->trace->n_cpus; cpu++)
        set_unknown(self, (int)cpu, time);
    for (guint id = self->trace->n_cpus; id < self->trace->tasks->len; id++) {
        WlWaits *waits = waits_of(self, self->trace->tasks->pdata[id]);
        if (waits->provisional_sleep != WL_STATE_DEAD)
            wl_waits_retract(waits, &self->trace->blind, time);
        if (!is_dead(waits->task) && wl_waits_state(waits) != WL_STATE_UNKNOWN)
            wl_waits_set_unknown(waits, time);
    }
}

guint64 wl_scheduler_finish(WlScheduler *self, WlTime last_seen)
{
    if (last_seen < self->trace->end)
        lose_sight_of_all(self, last_seen);
    g_array_set_size(self->waits, self->trace->tasks->len);
    wl_parallel_for(self->trace->tasks->len, finish_task, self);
    return self->contradictions;
}
