#include "explain/passed-over.h"

#include "explain/interrupted.h"
#include "kernel/timers.h"
#include "role.h"

/* How many switches back the start of throttling, and the spending of the budget, are sought. */
#define THROTTLE_REACH 64
#define BUDGET_REACH 20000
/* A CPU that wakes so often, and sleeps again, is not just slow to leave idle. */
#define IDLE_WAKINGS 3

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

gboolean wl_occupant_is_lower(const WlSegment *segment)
{
    const WlTask *occupant = segment->occupant;
    return occupant && !segment->moves_unseen && !segment->noise &&
           (occupant->is_idle || (segment->priority != WL_NO_PRIORITY &&
                                  wl_policy_of(occupant, segment->occupant_priority) >
                                      wl_policy_of(segment->owner, segment->priority)));
}

WL_DEFINE_ROLES(idle_roles, "cpu_idle")
WL_DEFINE_ROLES(tick_roles, "local_timer_entry", "irq_handler_entry")

/* Interrupts would keep a task waiting by themselves. */
static gboolean is_mostly_undisturbed(const WlTrace *trace, int cpu, WlRange range)
{
    WlTime busy = 0;
    for (guint level = WL_INTERRUPT_SOFT; level <= WL_INTERRUPT_HARD; level++) {
        WlDigest digest;
        wl_steps_digest(&trace->cpus[cpu].interrupts[level], range.from, range.to, NULL, &digest);
        busy += digest.time[WL_INTERRUPT_ENTERED] + digest.time[WL_INTERRUPT_RESUMED];
    }
    return busy <= wl_range_length(range) / 4;
}

/* A CPU that has been asked to reschedule has not yet picked anyone. */
static gboolean ticks_on_contentedly(const WlTrace *trace, WlScan ticks)
{
    if (wl_scan_count(ticks) < IDLE_WAKINGS)
        return FALSE;
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    for (WlSighting tick; wl_scan_next(&ticks, &tick);)
        if (!(wl_pass_read(pass, tick.ref)->flags & WL_FLAG_NEED_RESCHED))
            return TRUE;
    return FALSE;
}

static gboolean dozes_on(const WlTrace *trace, const WlSegment *segment)
{
    WlRange range = {MAX(segment->from, segment->queued), segment->to};
    if (wl_range_length(range) < WL_SUSPICIOUS ||
        !is_mostly_undisturbed(trace, segment->cpu, range))
        return FALSE;
    return wl_scan_count(wl_scan(trace, idle_roles(trace), segment->cpu, NULL, range)) >=
               2 * IDLE_WAKINGS - 2 ||
           ticks_on_contentedly(trace,
                                wl_scan(trace, tick_roles(trace), segment->cpu, NULL, range));
}

/* Without sched_wakeup, a task that keeps to one CPU is still on its queue soon after the waking.
 */
static WlTime surely_queued(const WlSegment *segment)
{
    const WlSteps *states = &segment->owner->states;
    guint32 step = wl_steps_find(states, segment->from);
    return segment->queued == WL_TIME_MAX && segment->phase == WL_PHASE_QUEUED &&
                   segment->owner->is_pinned && step != WL_NO_STEP
               ? states->times[step] + WL_LONGEST_WAKING
               : segment->queued;
}

gboolean wl_is_passed_over(const WlTrace *trace, const WlSegment *segment)
{
    const WlTask *picked = segment->occupant;
    if (!wl_occupant_is_lower(segment) || wl_task_has_duty(trace, picked, WL_DUTY_STOPPER))
        return FALSE;
    if (picked->is_idle && dozes_on(trace, segment))
        return TRUE;
    const WlSteps *track = &trace->cpus[segment->cpu].tasks;
    guint32 step = segment->cpu_step;
    WlTime pick = track->times[step];
    WlPolicy own = wl_policy_of(segment->owner, segment->priority);
    /* A boost, or the end of one, may have changed either class since the pick. An exec is none. */
    if (policy_at(picked, pick) <= own || picked->born == pick)
        return FALSE;
    if (pick >= surely_queued(segment) && wl_cpu_task_in(trace, segment->cpu, step - 1) &&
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

WlRefill wl_find_refill(const WlTrace *trace, const WlHop *wait, const char *timer_function)
{
    WlTime start = wait->task->states.times[wait->step];
    WlTime end = MIN(wl_steps_end(&wait->task->states, wait->step), trace->end);
    if (end - start < WL_SUSPICIOUS)
        return (WlRefill){WL_NO_TIME, FALSE};
    WlTime fired = wl_timer_last_fired(trace, timer_function, (WlRange){start, end});
    return (WlRefill){fired, fired - start >= WL_SUSPICIOUS && end - fired <= (fired - start) / 4};
}

gboolean wl_claim_until_refill(WlTrial *trial, const WlSegment *segment, WlPart *piece,
                               const WlRefill *refill)
{
    if (piece->start >= refill->fired)
        return FALSE;
    piece->end = MIN(piece->end, refill->fired);
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    return (refill->ended_it && wl_occupant_is_lower(segment) &&
            is_mostly_undisturbed(trial->trace, segment->cpu,
                                  (WlRange){segment->from, segment->to}) &&
            !wl_task_has_duty(trial->trace, segment->occupant, WL_DUTY_STOPPER)) ||
           wl_is_passed_over(trial->trace, segment);
}

WlShare wl_main_runner(const WlTrace *trace, int cpu, WlRange range, WlPolicy policy)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    g_autoptr(GHashTable) spent = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    WlShare share = {0};
    guint32 step = wl_steps_find(track, range.to);
    for (guint reach = 0; step != WL_NO_STEP && reach < BUDGET_REACH; reach++, step--) {
        WlTime end = MIN(wl_steps_end(track, step), range.to);
        if (end <= range.from)
            break;
        const WlTask *task = wl_cpu_task_in(trace, cpu, step);
        if (!task || policy_at(task, end) != policy)
            continue;
        WlTime *total = g_hash_table_lookup(spent, task),
               run = end - MAX(track->times[step], range.from);
        if (!total)
            g_hash_table_insert(spent, (gpointer)task, total = g_new0(WlTime, 1));
        share.whole += run;
        if ((*total += run) > share.amount)
            share = (WlShare){task, *total, share.whole};
    }
    return share;
}

WlRealTimeBudget wl_real_time_budget(const WlTrace *trace)
{
    const WlSettings *settings = trace->settings;
    WlRealTimeBudget budget = {
        wl_settings_number(wl_settings_get(settings, WL_ABOUT_MACHINE, "", "rt_runtime_ns"), 0),
        wl_settings_number(wl_settings_get(settings, WL_ABOUT_MACHINE, "", "rt_period_ns"), 0),
        TRUE};
    return budget.runtime > 0 && budget.runtime < budget.period && budget.period < WL_TIME_MAX / 2
               ? budget
               : (WlRealTimeBudget){950 * WL_MILLISECOND, WL_SECOND, FALSE};
}

gboolean wl_real_time_filled_cpu(const WlTrace *trace, const WlSegment *segment, const WlHop *wait)
{
    WlRealTimeBudget budget = wl_real_time_budget(trace);
    WlRange before = {wait->from - budget.period, wait->from};
    return wl_main_runner(trace, segment->cpu, before, WL_POLICY_REAL_TIME).whole >
           budget.runtime / 4 * 3;
}

gboolean wl_has_fair_server(const WlTrace *trace)
{
    const char *release = trace->kernel ? strpbrk(trace->kernel, "0123456789") : NULL;
    char *rest;
    guint64 major = release ? g_ascii_strtoull(release, &rest, 10) : 0;
    return major > 6 || (major == 6 && *rest == '.' && g_ascii_strtoull(rest + 1, NULL, 10) >= 12);
}
