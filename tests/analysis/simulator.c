#include "simulator.h"

#include "recorder.h"

#define MOVES 2500
#define FIRST_TASKS 9
#define MAX_LIVING 14
#define TIMER_CLOCK_OFFSET (7 * WL_SECOND)

typedef struct {
    int number;
    SimTask *current; /* NULL when idle. */
    int hard_depth;
    gboolean soft;
    int to_lose; /* Events still to be lost. */
} Cpu;

typedef struct {
    SimOptions options;
    GRand *random;
    Recorder *recorder;
    GPtrArray *tasks, *living;
    Cpu cpus[SIM_CPUS];
    WlTime now, recording_since;
    int last_pid;
} Kernel;

static int pick(Kernel *k, int count)
{
    return g_rand_int_range(k->random, 0, count);
}

static int pick_priority(Kernel *k)
{
    static const int priorities[] = {19, 49, 49, 89, 110, 120, 120, 120};
    return priorities[pick(k, G_N_ELEMENTS(priorities))];
}

static void pass_time(Kernel *k)
{
    WlTime length = 1 + pick(k, pick(k, 20) ? 20000 : 2000000);
    k->now += length;
    for (guint i = 0; i < k->living->len; i++) {
        SimTask *task = k->living->pdata[i];
        SimShares *shares = &task->wait.shares;
        const Cpu *cpu = &k->cpus[task->cpu];
        if (!task->queued)
            continue;
        if (cpu->hard_depth || cpu->soft)
            *(cpu->hard_depth ? &shares->hard : &shares->soft) += length;
        else if (cpu->current)
            shares->by_task += length * cpu->current->pid;
        else
            shares->idle += length;
    }
}

/* Time passes, then the event happens. `about` is a task whose filter lets it through as well. */
G_GNUC_PRINTF(5, 6)
static void emit(Kernel *k, Cpu *cpu, const SimTask *about, const char *type, const char *format,
                 ...)
{
    pass_time(k);
    gboolean followed = (about && about->followed) || (cpu->current && cpu->current->followed);
    if (k->now < k->recording_since || (k->options.filtered && !followed) ||
        (!k->options.waking && g_str_equal(type, "sched_waking")) ||
        (!k->options.wakeup && g_str_equal(type, "sched_wakeup")))
        return;
    if (k->options.lossy && cpu->to_lose == 0 && pick(k, 600) == 0) {
        cpu->to_lose = 1 + pick(k, 40);
        recorder_lose(k->recorder, cpu->number);
    }
    if (cpu->to_lose > 0) {
        cpu->to_lose--;
        return;
    }
    char fields[256];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(fields, sizeof fields, format, arguments);
    va_end(arguments);
    WlEvent event = {.time = k->now,
                     .cpu = cpu->number,
                     .pid = cpu->current ? cpu->current->pid : 0,
                     .flags = (cpu->hard_depth ? WL_FLAG_HARDIRQ : 0) |
                              (cpu->soft ? WL_FLAG_SOFTIRQ : 0)};
    recorder_add(k->recorder, event, type, fields);
}

static void enter(Kernel *k, SimTask *task, WlState state)
{
    task->state = state;
    g_array_append_vals(task->states, &(SimState){k->now, state, FALSE}, 1);
    if (state == WL_STATE_DEAD)
        g_ptr_array_remove(k->living, task);
}

static void start_running(Kernel *k, SimTask *task, Cpu *cpu)
{
    enter(k, task, WL_STATE_RUNNING);
    task->cpu = cpu->number;
    task->queued = FALSE;
    task->wait = (SimWait){.start = {WL_NO_TIME, WL_NO_TIME, WL_NO_TIME, WL_NO_TIME},
                           .since = k->now,
                           .needless = WL_NO_TIME};
    cpu->current = task;
}

static SimTask *add_task(Kernel *k, int pid)
{
    SimTask *task = g_new(SimTask, 1);
    *task = (SimTask){.pid = pid,
                      .priority = pick_priority(k),
                      .followed = pid % 3 == 0,
                      .states = g_array_new(FALSE, FALSE, sizeof(SimState)),
                      .waits = g_array_new(FALSE, FALSE, sizeof(SimWait)),
                      .wait = {.start = {WL_NO_TIME, WL_NO_TIME, WL_NO_TIME, WL_NO_TIME},
                               .since = k->now,
                               .needless = WL_NO_TIME}};
    g_snprintf(task->name, sizeof task->name, "task%u", k->tasks->len);
    g_ptr_array_add(k->tasks, task);
    g_ptr_array_add(k->living, task);
    return task;
}

static void emit_about(Kernel *k, Cpu *cpu, const char *type, const SimTask *task, int target)
{
    gboolean is_move = g_str_equal(type, "sched_migrate_task");
    emit(k, cpu, is_move ? NULL : task, type, "comm=%s pid=%d prio=%d %s=%d", task->name, task->pid,
         task->priority, is_move ? "dest_cpu" : "target_cpu", target);
}

static gboolean is_asleep(const SimTask *task)
{
    return task->state >= WL_STATE_SLEEPING && task->state <= WL_STATE_STOPPED &&
           !task->owed_wakeup;
}

static void start_waiting(Kernel *k, SimTask *task)
{
    enter(k, task, WL_STATE_WOKEN);
    task->wait.start[WL_LATENCY_WAKEUP] = k->now;
}

static void begin_wake(Kernel *k, Cpu *cpu, SimTask *task)
{
    emit_about(k, cpu, "sched_waking", task, task->cpu);
    task->waking = k->now;
    task->wait.waker = cpu->hard_depth || cpu->soft ? 0 : cpu->current->pid;
    if (task->state == WL_STATE_RUNNING) {
        task->race = pick(k, 4) ? RACE_PENDING : RACE_FUTILE;
        task->owed_wakeup = task->race == RACE_PENDING;
        return;
    }
    task->owed_wakeup = TRUE;
    task->timer_due = 0;
    if (k->options.waking)
        start_waiting(k, task);
}

static void finish_wake(Kernel *k, Cpu *cpu, SimTask *task)
{
    gboolean runnable = task->state == WL_STATE_RUNNING || task->state == WL_STATE_PREEMPTED;
    int target = runnable ? task->cpu : pick(k, SIM_CPUS);
    if (target != task->cpu)
        emit_about(k, cpu, "sched_migrate_task", task, target);
    emit_about(k, cpu, "sched_wakeup", task, target);
    task->owed_wakeup = FALSE;
    task->race = RACE_NONE;
    if (task->state == WL_STATE_PREEMPTED)
        task->wait.needless = k->now;
    if (runnable)
        return;
    if (!k->options.waking)
        start_waiting(k, task);
    if (k->options.wakeup)
        task->wait.start[WL_LATENCY_RUNQUEUE] = k->now;
    task->cpu = target;
    task->queued = TRUE;
}

static void expire_timer(Kernel *k, Cpu *cpu, SimTask *task)
{
    task->wait.start[WL_LATENCY_TIMER] = task->timer_due;
    /* The handler reads the clock at a time that the event then shows exactly. */
    GRand *ahead = g_rand_copy(k->random);
    Kernel future = {.random = ahead, .living = g_ptr_array_new(), .now = k->now};
    pass_time(&future);
    g_ptr_array_unref(future.living);
    g_rand_free(ahead);
    emit(k, cpu, NULL, "hrtimer_expire_entry", "hrtimer=%d now=%lld function=hrtimer_wakeup",
         task->pid, (long long)(future.now - TIMER_CLOCK_OFFSET));
    begin_wake(k, cpu, task);
    finish_wake(k, cpu, task);
    emit(k, cpu, NULL, "hrtimer_expire_exit", "hrtimer=%d", task->pid);
}

static SimTask *first_in_queue(Kernel *k, const Cpu *cpu)
{
    SimTask *best = NULL;
    for (guint i = 0, offset = pick(k, MAX_LIVING); i < k->living->len; i++) {
        SimTask *task = k->living->pdata[(i + offset) % k->living->len];
        if (task->queued && task->cpu == cpu->number &&
            (!best || MIN(task->priority, 100) < MIN(best->priority, 100)))
            best = task;
    }
    return best;
}

static void switch_out(Kernel *k, SimTask *task, WlState state)
{
    if (state == WL_STATE_PREEMPTED) {
        task->queued = TRUE;
        task->wait.start[WL_LATENCY_PREEMPT] = k->now;
    }
    if (state != WL_STATE_PREEMPTED && task->race == RACE_PENDING && k->options.waking)
        start_waiting(k, task);
    else
        enter(k, task, state);
    g_array_index(task->states, SimState, task->states->len - 1).hidden =
        task->race == RACE_PENDING && task->waking < k->recording_since;
    task->race = RACE_NONE;
}

static void schedule(Kernel *k, Cpu *cpu, WlState state)
{
    static const char *const letters[] = {[WL_STATE_DEAD] = "X",
                                          [WL_STATE_PREEMPTED] = "R+",
                                          [WL_STATE_SLEEPING] = "S",
                                          [WL_STATE_BLOCKED] = "D",
                                          [WL_STATE_STOPPED] = "T"};
    SimTask *out = cpu->current, *in = first_in_queue(k, cpu);
    if (!out)
        state = WL_STATE_PREEMPTED;
    if (state == WL_STATE_PREEMPTED &&
        (!in || (out && MIN(in->priority, 100) > MIN(out->priority, 100))))
        return;
    if (state == WL_STATE_SLEEPING && !out->owed_wakeup && pick(k, 2)) {
        out->timer_due = k->now + 1 + pick(k, 3000000);
        emit(k, cpu, NULL, "hrtimer_start", "hrtimer=%d softexpires=%lld", out->pid,
             (long long)(out->timer_due - TIMER_CLOCK_OFFSET));
    }
    emit(k, cpu, in, "sched_switch",
         "prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s next_comm=%s next_pid=%d "
         "next_prio=%d",
         out ? out->name : "swapper", out ? out->pid : 0, out ? out->priority : 120, letters[state],
         in ? in->name : "swapper", in ? in->pid : 0, in ? in->priority : 120);
    if (!in || !out)
        (in ? in : out)->met_idle |= k->now >= k->recording_since;
    cpu->current = NULL;
    if (out)
        switch_out(k, out, state);
    if (!in)
        return;
    in->wait.end = k->now;
    in->wait.cpu = cpu->number;
    g_array_append_val(in->waits, in->wait);
    start_running(k, in, cpu);
}

/* The pid of a dead task, half of the time. */
static int take_pid(Kernel *k)
{
    for (guint i = k->tasks->len * pick(k, 2); i < k->tasks->len; i++) {
        SimTask *task = k->tasks->pdata[i];
        if (task->state == WL_STATE_DEAD && !task->pid_reused) {
            task->pid_reused = TRUE;
            return task->pid;
        }
    }
    return ++k->last_pid;
}

static void fork_task(Kernel *k, Cpu *cpu)
{
    SimTask *child = add_task(k, take_pid(k));
    child->state = WL_STATE_UNKNOWN;
    child->cpu = pick(k, SIM_CPUS);
    emit(k, cpu, NULL, "sched_process_fork", "child_comm=%s child_pid=%d", child->name, child->pid);
    emit_about(k, cpu, "sched_wakeup_new", child, child->cpu);
    start_waiting(k, child);
    child->wait.start[WL_LATENCY_RUNQUEUE] = k->now;
    child->wait.waker = cpu->current->pid;
    child->queued = TRUE;
}

/* The thread runs on under the pid of its leader, which has died. */
static void exec_in_thread(Kernel *k, Cpu *cpu)
{
    SimTask *thread = cpu->current, *heir = add_task(k, take_pid(k));
    int pid = thread->pid;
    heir->priority = thread->priority;
    heir->state = WL_STATE_UNKNOWN;
    g_strlcpy(heir->name, thread->name, sizeof heir->name);
    /* Those in the queue wait for the thread until the event shows the new pid. */
    WlTime before = k->now;
    cpu->current = heir;
    emit(k, cpu, NULL, "sched_process_exec", "pid=%d old_pid=%d", heir->pid, pid);
    for (guint i = 0; i < k->living->len; i++) {
        SimTask *task = k->living->pdata[i];
        if (task->queued && task->cpu == cpu->number)
            task->wait.shares.by_task += (k->now - before) * (pid - heir->pid);
    }
    enter(k, thread, WL_STATE_DEAD);
    start_running(k, heir, cpu);
}

static void move_in_task(Kernel *k, Cpu *cpu, SimTask *other)
{
    SimTask *self = cpu->current;
    int dice = pick(k, 100);
    gboolean is_free = self && self->race == RACE_NONE && !self->owed_wakeup;
    if (!self || dice < 35) {
        schedule(k, cpu, WL_STATE_PREEMPTED);
    } else if (dice < 75) {
        /* A wake-up that is under way ends before the task can sleep a second time. */
        if (!self->owed_wakeup || self->race == RACE_PENDING)
            schedule(k, cpu, dice < 65 ? WL_STATE_SLEEPING : WL_STATE_BLOCKED + (dice > 72));
    } else if (dice < 79 && is_free && k->living->len > FIRST_TASKS / 2) {
        schedule(k, cpu, WL_STATE_DEAD);
    } else if (dice < 83 && k->living->len < MAX_LIVING) {
        fork_task(k, cpu);
    } else if (dice < 84 && is_free && !k->options.filtered) {
        exec_in_thread(k, cpu);
    } else if (dice < 87) {
        g_snprintf(self->name, sizeof self->name, "renamed%d", pick(k, 1000));
        emit(k, cpu, NULL, "task_rename", "pid=%d newcomm=%s", self->pid, self->name);
    } else if (dice < 90) {
        self->priority = pick_priority(k);
    } else if (dice < 93) {
        int priority = pick_priority(k);
        emit(k, cpu, NULL, "sched_pi_setprio", "comm=%s pid=%d oldprio=%d newprio=%d", other->name,
             other->pid, other->priority, priority);
        other->priority = priority;
    } else if (other->queued) {
        int target = (other->cpu + 1) % SIM_CPUS;
        emit_about(k, cpu, "sched_migrate_task", other, target);
        other->cpu = target;
    }
}

static void move(Kernel *k)
{
    Cpu *cpu = &k->cpus[pick(k, SIM_CPUS)];
    SimTask *other = k->living->pdata[pick(k, (int)k->living->len)];
    gboolean interrupted = cpu->hard_depth || cpu->soft;
    int dice = pick(k, 100);
    if (other->owed_wakeup && dice < 70) {
        finish_wake(k, cpu, other);
    } else if (dice < 12 && cpu->hard_depth < 2) {
        /* The entry's own time is not yet the interrupt's. */
        emit(k, cpu, NULL, "irq_handler_entry", "irq=%d name=device", cpu->hard_depth);
        cpu->hard_depth++;
    } else if (dice < 18 && !interrupted) {
        emit(k, cpu, NULL, "softirq_entry", "vec=3");
        cpu->soft = TRUE;
    } else if (dice < 50 && is_asleep(other) && (interrupted || cpu->current)) {
        if (interrupted && other->timer_due && other->timer_due <= k->now)
            expire_timer(k, cpu, other);
        else if (!other->timer_due || dice < 22)
            begin_wake(k, cpu, other);
    } else if (dice < 30 && other->state == WL_STATE_RUNNING && other->race == RACE_NONE &&
               !other->owed_wakeup && other != cpu->current && (interrupted || cpu->current)) {
        begin_wake(k, cpu, other);
    } else if (cpu->hard_depth) {
        emit(k, cpu, NULL, "irq_handler_exit", "irq=%d", cpu->hard_depth - 1);
        cpu->hard_depth--;
    } else if (cpu->soft) {
        emit(k, cpu, NULL, "softirq_exit", "vec=3");
        cpu->soft = FALSE;
    } else {
        move_in_task(k, cpu, other);
    }
}

static void free_task(gpointer data)
{
    SimTask *task = data;
    g_array_unref(task->states);
    g_array_unref(task->waits);
    g_free(task);
}

Simulation *simulate(guint32 seed, SimOptions options)
{
    Kernel kernel = {.options = options,
                     .random = g_rand_new_with_seed(seed),
                     .recorder = recorder_new(SIM_CPUS),
                     .tasks = g_ptr_array_new_with_free_func(free_task),
                     .living = g_ptr_array_new(),
                     .now = 100 * WL_SECOND,
                     .last_pid = 100};
    kernel.recording_since = kernel.now + 5 * WL_MILLISECOND + pick(&kernel, 10000000);
    for (int cpu = 0; cpu < SIM_CPUS; cpu++)
        kernel.cpus[cpu].number = cpu;
    for (int i = 0; i < FIRST_TASKS; i++)
        enter(&kernel, add_task(&kernel, ++kernel.last_pid), WL_STATE_SLEEPING);
    for (int i = 0; i < MOVES || kernel.now < kernel.recording_since + 50 * WL_MILLISECOND; i++)
        move(&kernel);
    g_ptr_array_unref(kernel.living);
    g_rand_free(kernel.random);
    return g_memdup2(&(Simulation){recorder_finish(kernel.recorder), kernel.tasks},
                     sizeof(Simulation));
}

void simulation_free(Simulation *simulation)
{
    wl_trace_unref(simulation->trace);
    g_ptr_array_unref(simulation->tasks);
    g_free(simulation);
}
