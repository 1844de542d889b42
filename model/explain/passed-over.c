#include "explain/passed-over.h"

#include "role.h"

/* How many switches back the start of throttling, and the spending of the budget, are sought. */
#define THROTTLE_REACH 64
#define BUDGET_REACH 20000

WlPolicy wl_policy_of(const WlTask *task, int priority)
{
    return task->is_idle                        ? WL_POLICY_IDLE
           : priority < 0                       ? WL_POLICY_DEADLINE
           : wl_priority_is_real_time(priority) ? WL_POLICY_REAL_TIME
                                                : WL_POLICY_FAIR;
}

static WlPolicy policy_at(const WlTask *task, WlTime time)
{
    return wl_policy_of(task, wl_task_priority_at(task, time));
}

static gboolean stays_runnable_on(const WlTask *task, int cpu, WlTime from, WlTime to)
{
    const WlSteps *states = &task->states;
    guint32 step = wl_steps_find(states, from);
    return step != WL_NO_STEP && states->values[step] == wl_span_value(WL_STATE_PREEMPTED, cpu) &&
           wl_steps_end(states, step) > to && wl_steps_at(&task->cpus, to, cpu) == (guint32)cpu &&
           (step + 1 == states->length || (int)wl_span_payload(states->values[step + 1]) == cpu);
}

gboolean wl_is_passed_over(const WlTrace *trace, const WlSegment *segment)
{
    const WlTask *picked = segment->occupant;
    if (!picked || segment->moves_unseen ||
        (segment->priority == WL_NO_PRIORITY && !picked->is_idle))
        return FALSE;
    const WlSteps *track = &trace->cpus[segment->cpu].tasks;
    guint32 step = segment->cpu_step;
    WlTime pick = track->times[step];
    WlPolicy own = wl_policy_of(segment->owner, segment->priority);
    /* A boost, or the end of one, may have changed either class since the pick. An exec is none. */
    if (wl_policy_of(picked, segment->occupant_priority) <= own || policy_at(picked, pick) <= own ||
        picked->born == pick)
        return FALSE;
    if (pick >= segment->queued && wl_cpu_task_in(trace, segment->cpu, step - 1) &&
        policy_at(picked, pick) > policy_at(segment->owner, pick))
        return TRUE;
    for (guint reach = 0; own == WL_POLICY_REAL_TIME && reach < THROTTLE_REACH && step > 0;
         reach++, step--) {
        const WlTask *before = wl_cpu_task_in(trace, segment->cpu, step - 1);
        if (!before || before->partial)
            break;
        if (policy_at(before, track->times[step]) == WL_POLICY_REAL_TIME)
            return policy_at(before, pick) == WL_POLICY_REAL_TIME &&
                   stays_runnable_on(before, segment->cpu, track->times[step], segment->from);
    }
    return FALSE;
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
        const WlTask *task = wl_cpu_task_in(trace, cpu, step);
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
