#include "trackers/scheduler.h"

#include "trackers/boosts.h"
#include "trackers/prescan.h"

/* A new name that a running task gave to itself or to another: its switch-out will tell. */
typedef struct {
    guint32 task;
    WlTime time;
    WlName name; /* WL_NO_NAME if there is none. */
} Renaming;

struct WlScheduler {
    WlTrace *trace;
    WlPidTable *pids;
    WlHistories *histories;
    WlBoosts *boosts;
    guint32 *current;    /* By CPU; WL_NO_TASK when not known. */
    Renaming *renamings; /* By CPU. */
    GHashTable *execs;   /* The pid that a thread is going to take, to its own. */
    guint64 contradictions;
};

WlScheduler *wl_scheduler_new(WlPidTable *pids, WlHistories *histories)
{
    WlScheduler *self = g_new0(WlScheduler, 1);
    self->trace = pids->trace;
    self->pids = pids;
    self->histories = histories;
    self->boosts = wl_boosts_new(self->trace);
    self->current = g_new(guint32, self->trace->n_cpus);
    self->renamings = g_new0(Renaming, self->trace->n_cpus);
    self->execs = g_hash_table_new(NULL, NULL);
    for (guint cpu = 0; cpu < self->trace->n_cpus; cpu++) {
        self->current[cpu] = WL_NO_TASK;
        wl_steps_append(&self->trace->cpus[cpu].tasks, self->trace->start, WL_CPU_UNKNOWN);
    }
    return self;
}

void wl_scheduler_free(WlScheduler *self)
{
    wl_boosts_free(self->boosts);
    g_hash_table_unref(self->execs);
    g_free(self->renamings);
    g_free(self->current);
    g_free(self);
}

/*
 * Ordinary switches and wake-ups go by ids and glances alone. Whatever else looks into a task gets
 * it from one of the next few functions, which bring its history up to date.
 */
static WlWaits *waits_of(WlScheduler *self, const WlTask *task)
{
    return wl_histories_settle(self->histories, task->id);
}

static WlTask *settled(WlScheduler *self, guint32 id)
{
    return id == WL_NO_TASK ? NULL : wl_histories_settle(self->histories, id)->task;
}

static WlTask *holder_of(WlScheduler *self, int pid, int cpu)
{
    return settled(self, wl_pid_table_find(self->pids, pid, cpu));
}

static WlTask *add_task(WlScheduler *self, int pid, WlTime born)
{
    WlTask *task = wl_pid_table_add(self->pids, pid, born);
    wl_histories_admit(self->histories);
    return task;
}

static gboolean is_dead(const WlTask *task)
{
    return task->died != WL_TIME_MAX;
}

static inline gboolean is_idle(const WlScheduler *self, guint32 id)
{
    return id < self->trace->n_cpus;
}

static inline void occupy(WlScheduler *self, int cpu, guint32 id, WlTime time)
{
    self->current[cpu] = id;
    wl_steps_append(&self->trace->cpus[cpu].tasks, time,
                    id == WL_NO_TASK
                        ? WL_CPU_UNKNOWN
                        : wl_span_value(is_idle(self, id) ? WL_CPU_IDLE : WL_CPU_BUSY, id));
}

/* The time of the task's last event on `cpu`, from `since` to `now`; `now` if more follow. */
static WlTime last_seen_on(const WlCpu *cpu, const WlTask *task, WlTime since, WlTime now)
{
    for (guint i = 0; i < cpu->streams->len; i++) {
        const WlStream *stream = cpu->streams->pdata[i];
        guint32 next = wl_stream_count_before(stream, now);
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
    if (other == cpu || self->current[other] != task->id)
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
    occupy(self, cpu, task->id, since);
    if (task->is_idle)
        return;
    wl_steps_change(&task->cpus, since, cpu);
    wl_waits_found_running(waits_of(self, task), &self->trace->blind, since, cpu);
}

static void set_unknown(WlScheduler *self, int cpu, WlTime time)
{
    WlTask *task = settled(self, self->current[cpu]);
    if (!task)
        return;
    if (wl_waits_runs_on(waits_of(self, task), cpu))
        wl_waits_set_unknown(waits_of(self, task), time);
    occupy(self, cpu, WL_NO_TASK, time);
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
    WlTask *thread = holder_of(self, old_pid, 0);
    if (pid == 0 || !thread || thread->is_idle || thread->pid != old_pid)
        return FALSE;
    guint32 state = wl_steps_last(&thread->states, WL_STATE_UNKNOWN);
    int cpu = (int)wl_span_payload(state);
    if (wl_span_class(state) != WL_STATE_RUNNING || self->current[cpu] != thread->id)
        return FALSE;
    /* The run may begin with the leader's own last events, if it died on this CPU. */
    WlTime time = event->time, since = thread->states.times[thread->states.length - 1];
    if (event->cpu == cpu && event->pid == pid) {
        guint32 first = wl_stream_count_before(event->stream, MAX(run_start(event), since + 1));
        if (first < event->fact->index)
            time = wl_stream_time(event->stream, first);
    }
    time = MAX(time, since);

    WlTask *leader = holder_of(self, pid, 0);
    WlTask *heir = add_task(self, pid, time);
    heir->parent = thread->id;
    WlMention likeness = {pid, wl_task_priority_at(thread, time),
                          wl_steps_last(&thread->names, WL_NO_NAME)};
    wl_task_note_mention(heir, &likeness, time);
    wl_waits_switch_out(waits_of(self, thread), time, cpu, WL_STATE_DEAD);
    find_running(self, cpu, heir, time);
    /* If events were lost, it may be long dead, and must not take over whoever gets that pid. */
    if (leader && !is_dead(leader) && leader->states.length > 0 &&
        !wl_trace_is_blind(self->trace, leader->states.times[leader->states.length - 1], time))
        self->pids->ids[old_pid] = leader->id;
    g_hash_table_remove(self->execs, GINT_TO_POINTER(pid));
    return TRUE;
}

static gboolean take_over_if_expected(WlScheduler *self, const WlTrackedEvent *event, int pid)
{
    int old_pid = GPOINTER_TO_INT(g_hash_table_lookup(self->execs, GINT_TO_POINTER(pid)));
    /* A leader may well be mentioned before the exec; only the thread's own CPU shows the swap. */
    guint32 here = self->current[event->cpu];
    gboolean is_own_event = here != WL_NO_TASK &&
                            wl_trace_task(self->trace, here)->pid == old_pid &&
                            event->pid != old_pid;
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

static guint32 bring_to_life(WlScheduler *self, const WlTrackedEvent *event,
                             const WlMention *mention)
{
    if (!take_over_if_expected(self, event, mention->pid)) {
        WlTask *task = holder_of(self, mention->pid, event->cpu);
        if (!task || !revive(self, task, mention, event->time))
            add_task(self, mention->pid, task ? event->time : WL_NO_TIME);
    }
    return wl_pid_table_find(self->pids, mention->pid, event->cpu);
}

/* The living task that an event mentions. */
static inline guint32 find_living(WlScheduler *self, const WlTrackedEvent *event,
                                  const WlMention *mention)
{
    guint32 id = wl_pid_table_find(self->pids, mention->pid, event->cpu);
    if (G_UNLIKELY(id == WL_NO_TASK || wl_histories_glance(self->histories, id)->is_dead))
        return bring_to_life(self, event, mention);
    return id;
}

/* The same, settled, and with what the event says of it. */
static WlTask *resolve_task(WlScheduler *self, const WlTrackedEvent *event,
                            const WlMention *mention)
{
    WlTask *task = settled(self, find_living(self, event, mention));
    wl_histories_mention(self->histories, task, mention, event->time);
    return task;
}

static inline guint32 find_emitter(WlScheduler *self, const WlTrackedEvent *event)
{
    guint32 here = self->current[event->cpu];
    if (event->pid == WL_NO_PID ||
        (here != WL_NO_TASK && here == wl_pid_table_find(self->pids, event->pid, event->cpu)))
        return here;
    return find_living(self, event, &(WlMention){event->pid, WL_NO_PRIORITY, WL_NO_NAME});
}

WlTask *wl_scheduler_emitter(WlScheduler *self, const WlTrackedEvent *event)
{
    guint32 id = find_emitter(self, event);
    return id == WL_NO_TASK ? NULL : self->trace->tasks->pdata[id];
}

void wl_scheduler_expect_exec(WlScheduler *self, const WlFact *exec)
{
    g_hash_table_insert(self->execs, GINT_TO_POINTER(exec->task.pid),
                        GINT_TO_POINTER(exec->other.pid));
}

/* Nothing is known of a CPU before its first event, or in a gap. The next event shows who runs. */
static void resume_cpu(WlScheduler *self, const WlTrackedEvent *event)
{
    if (self->current[event->cpu] != WL_NO_TASK || event->pid == WL_NO_PID ||
        !(self->trace->contents & WL_HAS_SWITCH))
        return;
    WlTask *task = settled(self, find_emitter(self, event));
    /* It was off this CPU earlier in the trace, so the CPU's recording lacks its switch-in. */
    if (event->fact->kind == WL_FACT_STREAM_START && task->switches > 0) {
        wl_histories_catch_up_all(self->histories);
        wl_add_blind_start(self->trace, event->cpu, event->time);
    }
    find_running(self, event->cpu, task, event->time);
}

/* The switch names another task than the last one brought in. */
static void reconcile(WlScheduler *self, const WlTrackedEvent *event)
{
    int pid = event->fact->task.pid;
    WlTask *current = settled(self, self->current[event->cpu]);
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
            (Renaming){find_emitter(self, event), event->time, event->fact->task.name};
    else
        resolve_task(self, event, &event->fact->task);
}

static void settle_renaming(Renaming *renaming, WlTask *leaving, WlName name)
{
    WlSteps *names = &leaving->names;
    if (renaming->task == leaving->id && !leaving->is_idle && renaming->name == name &&
        (names->length == 0 || names->times[names->length - 1] <= renaming->time))
        wl_steps_change(names, renaming->time, name);
    renaming->name = WL_NO_NAME;
}

static void switch_out(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    WlHistories *histories = self->histories;
    guint32 id = self->current[event->cpu];
    if (G_UNLIKELY(id == WL_NO_TASK ||
                   id != wl_pid_table_find(self->pids, fact->task.pid, event->cpu))) {
        reconcile(self, event);
        id = self->current[event->cpu];
    }
    if (G_UNLIKELY(self->renamings[event->cpu].name))
        settle_renaming(&self->renamings[event->cpu], settled(self, id), fact->task.name);
    if (G_UNLIKELY(fact->task.priority == WL_NO_PRIORITY) && !histories->lacks_closing_priorities) {
        wl_histories_catch_up_all(histories);
        histories->lacks_closing_priorities = TRUE;
    }
    if (is_idle(self, id))
        return;
    WlGlance *glance = wl_histories_post(histories, id, event, TRUE);
    if (glance->cpu == event->cpu) {
        glance->cpu = -1;
        glance->is_dead |= fact->detail == WL_STATE_DEAD;
    }
}

static void switch_in(WlScheduler *self, const WlTrackedEvent *event)
{
    guint32 id = find_living(self, event, &event->fact->other);
    if (G_UNLIKELY(wl_histories_glance(self->histories, id)->cpu >= 0))
        leave_other_cpu(self, resolve_task(self, event, &event->fact->other), event->cpu,
                        event->time);
    occupy(self, event->cpu, id, event->time);
    if (!is_idle(self, id))
        wl_histories_post(self->histories, id, event, FALSE)->cpu = event->cpu;
}

/* Up to three events announce one birth: task_newtask, sched_process_fork, sched_wakeup_new. */
static WlTask *add_child(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlMention *child = &event->fact->task;
    WlTask *task = holder_of(self, child->pid, event->cpu);
    if (!task || task->states.length > 0) {
        if (task && !is_dead(task)) {
            wl_waits_retract(waits_of(self, task), &self->trace->blind, event->time);
            wl_waits_switch_out(waits_of(self, task), event->time, 0, WL_STATE_DEAD);
        }
        guint32 parent = event->pid == child->pid ? WL_NO_TASK : find_emitter(self, event);
        task = add_task(self, child->pid, event->time);
        task->parent = parent;
    }
    wl_task_note_mention(task, child, event->time);
    return task;
}

static void wake_task(WlScheduler *self, const WlTrackedEvent *event)
{
    guint32 id = find_living(self, event, &event->fact->task);
    if (is_idle(self, id))
        return;
    guint32 waker = event->origin == WL_ORIGIN_TASK && self->trace->contents & WL_HAS_SWITCH
                        ? find_emitter(self, event)
                        : WL_NO_TASK;
    wl_histories_post(self->histories, id, event, is_idle(self, waker) ? WL_NO_TASK : waker);
}

static void wake_child(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlTask *task = add_child(self, event);
    if (!task->is_idle)
        wl_histories_post(self->histories, task->id, event, task->parent);
}

static void boost(WlScheduler *self, const WlTrackedEvent *event)
{
    WlTask *task = resolve_task(self, event, &event->fact->other);
    wl_task_note_mention(task, &event->fact->task, event->time);
    wl_boosts_change(self->boosts, event, task, settled(self, find_emitter(self, event)));
}

void wl_scheduler_feed(WlScheduler *self, const WlTrackedEvent *event)
{
    const WlFact *fact = event->fact;
    switch (fact->kind) {
    case WL_FACT_SWITCH:
        switch_out(self, event);
        switch_in(self, event);
        break;
    case WL_FACT_WAKING:
    case WL_FACT_WAKEUP:
        wake_task(self, event);
        break;
    case WL_FACT_WAKEUP_NEW:
        wake_child(self, event);
        break;
    case WL_FACT_MIGRATE:
        if (fact->task.pid != 0)
            wl_histories_post(self->histories, find_living(self, event, &fact->task), event,
                              WL_NO_TASK);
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

guint64 wl_scheduler_finish(WlScheduler *self, WlTime last_seen)
{
    for (guint cpu = 0; last_seen < self->trace->end && cpu < self->trace->n_cpus; cpu++)
        set_unknown(self, (int)cpu, last_seen);
    wl_histories_finish(self->histories, last_seen);
    return self->contradictions;
}
