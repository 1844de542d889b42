#include "programs.h"

#include "recorder.h"

#define N_CPUS 2
#define EVENT_COST 700
#define BLOCK_SOFTIRQ 4

typedef struct {
    Program *program;
    guint next;
    gboolean is_runnable, wants_lock;
    OpKind waits_in;
    WlTime work_left, wakes_at, job_start, queued;
} Thread;

typedef struct {
    Recorder *recorder;
    Recorded recorded;
    Thread *threads, *end, *current[N_CPUS], *lock_owner;
    WlTime now;
} Machine;

void program_add(Program *program, OpKind kind, WlTime time)
{
    g_array_append_vals(program->ops, &(Op){kind, time}, 1);
}

G_GNUC_PRINTF(5, 6)
static void emit(Machine *m, int cpu, guint flags, const char *type, const char *format, ...)
{
    gboolean is_essential = g_str_equal(type, "sched_switch") || g_str_equal(type, "sched_wakeup");
    m->now += EVENT_COST;
    if (!is_essential && !(strstr(type, "futex") ? m->recorded.futexes : m->recorded.timers))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fields = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    int pid = m->current[cpu] ? m->current[cpu]->program->pid : 0;
    recorder_add(m->recorder, (WlEvent){.time = m->now, .cpu = cpu, .pid = pid, .flags = flags},
                 type, fields);
}

static gboolean is_rest(OpKind kind)
{
    return kind == OP_REST_TIMED || kind == OP_REST_DEVICE || kind == OP_REST_REQUEST;
}

static void wake(Machine *m, int cpu, guint flags, Thread *thread)
{
    const Program *program = thread->program;
    g_autofree char *fields = g_strdup_printf("comm=t%d pid=%d prio=%d target_cpu=%d", program->pid,
                                              program->pid, program->priority, program->cpu);
    emit(m, cpu, flags, "sched_waking", "%s", fields);
    WlTime waking = m->now;
    emit(m, cpu, flags, "sched_wakeup", "%s", fields);
    if (is_rest(thread->waits_in))
        thread->job_start = !m->recorded.timers                 ? m->now
                            : thread->waits_in == OP_REST_TIMED ? thread->wakes_at
                                                                : waking;
    thread->is_runnable = TRUE;
    thread->queued = m->now;
    thread->wakes_at = WL_TIME_MAX;
}

static void interrupt_for(Machine *m, Thread *thread)
{
    int cpu = thread->program->cpu, pid = thread->program->pid;
    if (thread->waits_in == OP_REST_TIMED) {
        emit(m, cpu, WL_FLAG_HARDIRQ, "hrtimer_expire_entry",
             "hrtimer=%d now=%lld function=hrtimer_wakeup", pid, (long long)m->now + EVENT_COST);
        wake(m, cpu, WL_FLAG_HARDIRQ, thread);
        emit(m, cpu, WL_FLAG_HARDIRQ, "hrtimer_expire_exit", "hrtimer=%d", pid);
    } else if (thread->waits_in == OP_READ) {
        emit(m, cpu, WL_FLAG_SOFTIRQ, "softirq_entry", "vec=%d", BLOCK_SOFTIRQ);
        wake(m, cpu, WL_FLAG_SOFTIRQ, thread);
        emit(m, cpu, WL_FLAG_SOFTIRQ, "softirq_exit", "vec=%d", BLOCK_SOFTIRQ);
    } else {
        emit(m, cpu, WL_FLAG_HARDIRQ, "irq_handler_entry", "irq=9 name=device");
        wake(m, cpu, WL_FLAG_HARDIRQ, thread);
        emit(m, cpu, WL_FLAG_HARDIRQ, "irq_handler_exit", "irq=9");
    }
}

static void schedule(Machine *m, int cpu)
{
    Thread *out = m->current[cpu], *in = NULL;
    for (Thread *thread = m->threads; thread < m->end; thread++)
        if (thread->is_runnable && thread->program->cpu == cpu &&
            (!in || thread->program->priority < in->program->priority ||
             (thread->program->priority == in->program->priority && thread->queued < in->queued)))
            in = thread;
    if (in == out)
        return;
    const Program idle = {.priority = 120}, *from = out ? out->program : &idle,
                  *to = in ? in->program : &idle;
    const char *state = !out || out->is_runnable ? "R" : out->waits_in == OP_READ ? "D" : "S";
    emit(m, cpu, 0, "sched_switch",
         "prev_comm=t%d prev_pid=%d prev_prio=%d prev_state=%s next_comm=t%d next_pid=%d "
         "next_prio=%d",
         from->pid, from->pid, from->priority, state, to->pid, to->pid, to->priority);
    if (out && !out->is_runnable && is_rest(out->waits_in) && out->job_start)
        g_array_append_vals(from->cycles, &(WlRange){out->job_start, m->now}, 1);
    m->current[cpu] = in;
}

static void unlock(Machine *m, int cpu)
{
    m->lock_owner = NULL;
    for (Thread *waiter = m->threads; waiter < m->end && !m->lock_owner; waiter++) {
        if (waiter->wants_lock) {
            waiter->wants_lock = FALSE;
            m->lock_owner = waiter;
            wake(m, cpu, 0, waiter);
        }
    }
}

/* Past its last job, a thread rests for good. */
static Op take_op(Machine *m, Thread *thread)
{
    const GArray *ops = thread->program->ops;
    for (gboolean skips = FALSE; thread->next < ops->len;) {
        Op op = g_array_index(ops, Op, thread->next++);
        if (op.kind == OP_REST_TIMED || op.kind == OP_REST_DEVICE)
            skips = op.time < m->now + 10 * EVENT_COST;
        if (!skips)
            return op;
    }
    return (Op){OP_REST_DEVICE, WL_TIME_MAX};
}

static void step(Machine *m, Thread *thread)
{
    int cpu = thread->program->cpu;
    if (thread->waits_in == OP_LOCK)
        emit(m, cpu, 0, "sys_exit_futex", "ret=0");
    Op op = take_op(m, thread);
    gboolean sleeps =
        is_rest(op.kind) || op.kind == OP_READ || (op.kind == OP_LOCK && m->lock_owner);
    thread->waits_in = sleeps ? op.kind : OP_WORK;
    thread->is_runnable = !sleeps;
    thread->wants_lock = sleeps && op.kind == OP_LOCK;
    if (op.kind == OP_WORK)
        thread->work_left = op.time;
    else if (op.kind == OP_REST_TIMED || op.kind == OP_REST_DEVICE || op.kind == OP_READ)
        thread->wakes_at = op.time + (op.kind == OP_READ ? m->now : 0);
    else if (thread->wants_lock)
        emit(m, cpu, 0, "sys_enter_futex", "uaddr=4096 op=128 val=2");
    else if (op.kind == OP_LOCK)
        m->lock_owner = thread;
    else if (op.kind == OP_UNLOCK)
        unlock(m, cpu);
    else if (op.kind == OP_REQUEST && m->threads->waits_in == OP_REST_REQUEST &&
             !m->threads->is_runnable)
        wake(m, cpu, 0, m->threads);
    if (op.kind == OP_REST_TIMED)
        emit(m, cpu, 0, "hrtimer_start",
             "hrtimer=%d function=hrtimer_wakeup expires=%lld softexpires=%lld",
             thread->program->pid, (long long)op.time, (long long)op.time);
}

/* Does the next thing that is due, or else lets time pass until there is one. */
static void advance(Machine *m, WlTime until)
{
    for (int cpu = 0; cpu < N_CPUS; cpu++)
        schedule(m, cpu);
    WlTime next = until;
    for (Thread *thread = m->threads; thread < m->end; thread++) {
        gboolean runs = m->current[thread->program->cpu] == thread;
        WlTime due = runs ? m->now + thread->work_left : thread->wakes_at;
        if (due <= m->now) {
            (runs ? step : interrupt_for)(m, thread);
            return;
        }
        next = MIN(next, due);
    }
    for (int cpu = 0; cpu < N_CPUS; cpu++)
        if (m->current[cpu])
            m->current[cpu]->work_left -= next - m->now;
    m->now = next;
}

WlTrace *run_programs(Program *programs, guint count, Recorded recorded, WlTime until)
{
    g_autofree Thread *threads = g_new(Thread, count);
    for (guint i = 0; i < count; i++)
        threads[i] = (Thread){&programs[i], .is_runnable = TRUE, .wakes_at = WL_TIME_MAX};
    Machine machine = {recorder_new(N_CPUS), recorded, threads, threads + count,
                       .now = WL_MILLISECOND};
    while (machine.now < until)
        advance(&machine, until);
    return recorder_finish(machine.recorder);
}
