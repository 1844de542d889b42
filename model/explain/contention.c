#include "explain/contention.h"

#include "kernel/standing.h"

/* How many switches back the start of throttling, and the spending of the budget, are sought. */
#define THROTTLE_REACH 64
#define BUDGET_REACH 20000

/* A waiting task's stay in one CPU's queue. */
typedef struct {
    const WlTask *task;
    int cpu;
    WlTime queued;   /* Since when the scheduler could surely pick it; WL_TIME_MAX if not known. */
    gboolean leaves; /* It moves to another CPU at a time that was not recorded. */
} Stay;

static const WlTask *occupant(const WlTrace *trace, const WlSteps *track, guint32 step)
{
    if (step >= track->length || wl_span_class(track->values[step]) == WL_CPU_UNKNOWN)
        return NULL;
    return wl_trace_task(trace, wl_span_payload(track->values[step]));
}

const WlTask *wl_cpu_task_at(const WlTrace *trace, int cpu, WlTime time)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    return occupant(trace, track, wl_steps_find(track, time));
}

/* Lower wins: deadline, real-time, fair, idle. */
static int class_of(const WlTask *task, int priority)
{
    return task->is_idle ? 3 : priority < 0 ? 0 : wl_priority_is_real_time(priority) ? 1 : 2;
}

/* Brings `until` forward to the priority's next change. */
static int priority_until(const WlTask *task, WlTime time, WlTime *until)
{
    const WlSteps *steps = &task->priorities;
    if (steps->length == 0)
        return WL_NO_PRIORITY;
    guint32 step = wl_steps_find(steps, MAX(time, steps->times[0]));
    *until = MIN(*until, wl_steps_end(steps, step));
    return (gint32)steps->values[step];
}

/* A priority that a task sets while running shows only at its switch-out, so take the higher. */
static int running_priority(const WlTask *task, WlTime time, WlTime run_end, WlTime *until)
{
    WlTime change = WL_TIME_MAX;
    int priority = priority_until(task, time, &change);
    *until = MIN(*until, change);
    return change == run_end ? MIN(priority, wl_task_priority_at(task, run_end)) : priority;
}

static gboolean stays_runnable_on(const WlTask *task, int cpu, WlTime from, WlTime to)
{
    const WlSteps *states = &task->states;
    guint32 step = wl_steps_find(states, from);
    return step != WL_NO_STEP && states->values[step] == wl_span_value(WL_STATE_PREEMPTED, cpu) &&
           wl_steps_end(states, step) > to && wl_steps_at(&task->cpus, to, cpu) == (guint32)cpu &&
           (step + 1 == states->length || (int)wl_span_payload(states->values[step + 1]) == cpu);
}

/*
 * No event marks throttling. It shows when the scheduler picks a lower class over a task that is
 * in its queue: over this one, or over a real-time task that is still waiting there.
 */
static gboolean is_throttled(const WlTrace *trace, const Stay *stay, int own_class, guint32 step,
                             WlTime time)
{
    const WlSteps *track = &trace->cpus[stay->cpu].tasks;
    const WlTask *picked = occupant(trace, track, step);
    WlTime pick = track->times[step];
    /* A boost, or the end of one, may have changed either class since. */
    int picked_class = class_of(picked, wl_task_priority_at(picked, pick));
    if (picked_class <= own_class || picked->born == pick) /* An exec is no pick. */
        return FALSE;
    if (pick >= stay->queued && occupant(trace, track, step - 1) &&
        picked_class > class_of(stay->task, wl_task_priority_at(stay->task, pick)))
        return TRUE;
    for (guint reach = 0; own_class == 1 && reach < THROTTLE_REACH && step > 0; reach++, step--) {
        const WlTask *before = occupant(trace, track, step - 1);
        if (!before || before->partial)
            break;
        int its_class = class_of(before, wl_task_priority_at(before, track->times[step]));
        if (its_class == 1)
            return class_of(before, wl_task_priority_at(before, pick)) == 1 &&
                   stays_runnable_on(before, stay->cpu, track->times[step], time);
    }
    return FALSE;
}

static WlCause rightful_cause(const WlLedger *ledger, int waiting, int running)
{
    if (ledger->path.length > 1 && wl_priority_is_real_time(ledger->victim_priority) &&
        running > ledger->victim_priority)
        return WL_CAUSE_PRIORITY_INVERSION;
    if (!wl_priority_is_real_time(running))
        return WL_CAUSE_FAIR_SHARE;
    return running < waiting ? WL_CAUSE_HIGHER_PRIORITY : WL_CAUSE_SAME_PRIORITY;
}

/* The piece that starts at `time`, in the CPU's `step`. */
static WlPart judge(const WlLedger *ledger, const Stay *stay, guint32 step, WlTime time, WlTime to)
{
    const WlSteps *track = &ledger->trace->cpus[stay->cpu].tasks;
    const WlTask *current = occupant(ledger->trace, track, step);
    WlTime run_end = wl_steps_end(track, step), until = MIN(run_end, to);
    if (!current || current == stay->task)
        return wl_piece(WL_PART_UNKNOWN, WL_CAUSE_UNEXPLAINED, time, until, stay->cpu);

    int waiting = priority_until(stay->task, time, &until);
    int running = running_priority(current, time, run_end, &until);
    int own_class = class_of(stay->task, waiting), its_class = class_of(current, running);
    WlPart piece = wl_piece(WL_PART_TASK, WL_CAUSE_UNEXPLAINED, time, until, stay->cpu);
    if (!current->is_idle && (waiting == WL_NO_PRIORITY || running == WL_NO_PRIORITY)) {
        piece.cause = WL_CAUSE_UNEXPLAINED;
    } else if (!current->is_idle && (running <= waiting || own_class == 2)) {
        piece.cause = rightful_cause(ledger, waiting, running);
    } else if (stay->leaves) {
        piece.kind = WL_PART_MIGRATION;
    } else if (its_class > own_class && is_throttled(ledger->trace, stay, own_class, step, time)) {
        piece.kind = WL_PART_THROTTLED;
        piece.cause = WL_CAUSE_THROTTLED;
    } else if (current->is_idle) {
        piece.kind = WL_PART_IDLE_EXIT;
        piece.cause = WL_CAUSE_IDLE_EXIT;
    } else {
        piece.kind = WL_PART_NOT_PREEMPTED;
    }
    if (piece.kind == WL_PART_TASK || piece.kind == WL_PART_NOT_PREEMPTED) {
        piece.task = current->id;
        piece.priority = running;
    }
    return piece;
}

static void charge_stay(WlLedger *ledger, const Stay *stay, WlTime from, WlTime to)
{
    const WlSteps *track = &ledger->trace->cpus[stay->cpu].tasks;
    guint32 step = 0;
    for (WlTime time = from; time < to && wl_ledger_spend(ledger, time, to);) {
        step = wl_steps_find_from(track, time, step);
        WlPart piece = judge(ledger, stay, step, time, to);
        /* Interrupts take nothing from a task that may not run, or may be elsewhere. */
        if (piece.kind == WL_PART_THROTTLED || piece.kind == WL_PART_MIGRATION)
            wl_ledger_charge(ledger, piece);
        else
            wl_ledger_charge_net(ledger, piece);
        time = piece.end;
    }
}

/* Until sched_wakeup the task is in no queue, so no task is in its way. */
static void charge_waking(WlLedger *ledger, const WlWake *wake, int target, WlTime from, WlTime to)
{
    int cpu = wake->remote && target >= 0 ? target : wake->waker_cpu;
    const WlSteps *track = &ledger->trace->cpus[cpu].tasks;
    guint32 step = wl_steps_find(track, from);
    const WlTask *current = occupant(ledger->trace, track, step);
    gboolean idle = wake->remote && current && current->is_idle && wl_steps_end(track, step) >= to;
    wl_ledger_charge_net(ledger,
                         wl_piece(idle ? WL_PART_IDLE_EXIT : WL_PART_WAKING,
                                  idle ? WL_CAUSE_IDLE_EXIT : WL_CAUSE_UNEXPLAINED, from, to, cpu));
}

void wl_charge_wait(WlLedger *ledger)
{
    const WlHop *hop = wl_path_last(&ledger->path);
    const WlTask *task = hop->task;
    const WlSteps *states = &task->states, *cpus = &task->cpus;
    const WlWake *wake = wl_task_wake_of(task, hop->step);
    WlTime end = wl_steps_end(states, hop->step), time = hop->from;
    WlTime queued = wake ? wake->queued : states->times[hop->step];
    guint32 next = hop->step + 1 < states->length ? states->values[hop->step + 1] : 0;
    int last_cpu = wl_span_class(next) == WL_STATE_RUNNING ? (int)wl_span_payload(next) : -1;

    if (wake && queued > time) {
        time = MIN(queued, hop->to);
        charge_waking(ledger, wake, (int)wl_steps_at(cpus, queued, last_cpu), hop->from, time);
    }
    while (time < hop->to && wl_ledger_spend(ledger, time, hop->to)) {
        guint32 step = wl_steps_find(cpus, time);
        WlTime moved = step == WL_NO_STEP ? WL_NO_TIME : cpus->times[step];
        WlTime moves = step + 1 < cpus->length ? cpus->times[step + 1] : WL_TIME_MAX;
        Stay stay = {task, step == WL_NO_STEP ? last_cpu : (int)cpus->values[step],
                     queued == WL_NO_TIME ? WL_TIME_MAX : MAX(queued, moved), FALSE};
        /* Without sched_wakeup, nothing says where it was queued but where it then ran. */
        if (queued == WL_NO_TIME && (moves >= end || moved < states->times[hop->step]))
            stay.cpu = moves < end ? (int)cpus->values[step + 1] : last_cpu;
        stay.leaves = moves >= end && last_cpu >= 0 && stay.cpu != last_cpu;
        ledger->moved_unseen |= stay.leaves;

        WlTime until = MIN(moves, hop->to);
        if (stay.cpu < 0)
            wl_ledger_charge(ledger,
                             wl_piece(WL_PART_UNKNOWN, WL_CAUSE_UNEXPLAINED, time, until, -1));
        else
            charge_stay(ledger, &stay, time, until);
        time = until;
    }
}

const WlTask *wl_budget_spender(const WlTrace *trace, int cpu, WlTime time)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    WlTime from = MAX(time - WL_SECOND, trace->start), all = 0, most = 0;
    const WlTask *spender = NULL;
    g_autoptr(GHashTable) spent = g_hash_table_new(NULL, NULL); /* Under a second, so it fits. */
    guint32 step = wl_steps_find(track, time);
    for (guint reach = 0; step != WL_NO_STEP && reach < BUDGET_REACH; reach++, step--) {
        WlTime end = MIN(wl_steps_end(track, step), time);
        if (end <= from)
            break;
        const WlTask *task = occupant(trace, track, step);
        if (!task || !wl_priority_is_real_time(wl_task_priority_at(task, end)))
            continue;
        WlTime run = end - MAX(track->times[step], from);
        WlTime total = GPOINTER_TO_INT(g_hash_table_lookup(spent, task)) + run;
        g_hash_table_insert(spent, (gpointer)task, GINT_TO_POINTER(total));
        all += run;
        spender = total > most ? task : spender;
        most = MAX(most, total);
    }
    return most > all / 2 ? spender : NULL;
}
