/* The task's cgroup had used up its CPU time for the period. */
#include "explain/passed-over.h"
#include "explain/sleeping.h"
#include "kernel/cgroups.h"
#include "kernel/timers.h"
#include "role.h"

#define TIMER "sched_cfs_period_timer"
#define USUAL_PERIOD (100 * WL_MILLISECOND)
#define MOST_SWITCHES 4096

typedef struct {
    WlRefill refill;
    gboolean is_ruled_out; /* The task's cgroups are known, and have no quota. */
    char cgroup[256];      /* The one whose quota is the most used; empty if not known. */
    WlTime quota, period;
    WlShare spent;   /* In the period before the refill. */
    WlTime ran_last; /* When the last of the cgroup's tasks left its CPU. */
} Quota;

static WlTime run_time(const WlTask *task, WlRange range)
{
    WlDigest digest;
    wl_steps_digest(&task->states, range.from, range.to, NULL, &digest);
    return digest.time[WL_STATE_RUNNING];
}

static WlTime end_of_last_run(const WlTask *task, WlTime time)
{
    const WlSteps *states = &task->states;
    guint32 step = wl_steps_find(states, time);
    while (step != WL_NO_STEP && wl_span_class(states->values[step]) != WL_STATE_RUNNING)
        step--;
    return step == WL_NO_STEP ? WL_NO_TIME : MIN(wl_steps_end(states, step), time);
}

static void add_spending(Quota *quota, const WlTask *task, WlRange range)
{
    WlTime spent = run_time(task, range);
    quota->spent.whole += spent;
    if (spent > quota->spent.amount)
        quota->spent = (WlShare){task, spent, quota->spent.whole};
    /* Newer kernels let a throttled task run until it would return to user space. */
    if (spent > quota->quota / 16)
        quota->ran_last = MAX(quota->ran_last, end_of_last_run(task, range.to));
}

static void weigh_cgroup(const WlTrace *trace, const char *cgroup, WlTime until, Quota *best)
{
    Quota next = {best->refill, .quota = wl_cgroup_number(trace, cgroup, "cpu_quota_ns"),
                  .period = wl_cgroup_number(trace, cgroup, "cpu_period_ns")};
    if (next.quota <= 0 || next.period <= 0)
        return;
    g_strlcpy(next.cgroup, cgroup, sizeof next.cgroup);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        if (wl_cgroup_holds(cgroup, wl_task_cgroup(trace, task)) && task->born < until &&
            task->died > until - next.period && !wl_priority_is_real_time(task->priority))
            add_spending(&next, task, (WlRange){until - next.period, until});
    }
    if (!best->quota || (double)next.spent.whole / (double)next.quota >
                            (double)best->spent.whole / (double)best->quota)
        *best = next;
}

/* Whether the task lost a CPU well before the refill, and was kept waiting until just after it. */
static gboolean is_held_too(const WlTrace *trace, const WlTask *task, const WlHop *wait,
                            WlTime fired)
{
    guint32 step = wl_steps_find(&task->states, fired - 1);
    WlTime length = fired - wait->task->states.times[wait->step];
    return step != WL_NO_STEP && wl_span_class(task->states.values[step]) == WL_STATE_PREEMPTED &&
           fired - task->states.times[step] > length / 2 &&
           wl_steps_end(&task->states, step) - fired < length / 4 &&
           !wl_priority_is_real_time(task->priority) &&
           wl_task_role(trace, task) == WL_ROLE_APPLICATION;
}

/* With no word of cgroups, those that were held back together stand for one. */
static void weigh_companions(const WlTrace *trace, const WlHop *wait, Quota *quota)
{
    WlTime fired = quota->refill.fired, start = wait->task->states.times[wait->step];
    WlTime before = wl_timer_last_fired(trace, TIMER, (WlRange){start - WL_SECOND, start});
    WlRange range = {before == WL_NO_TIME ? start - USUAL_PERIOD : before, fired};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, (gpointer)wait->task);
    add_spending(quota, wait->task, range);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        guint32 last = wl_steps_find(track, fired);
        for (guint32 step = last; step != WL_NO_STEP && last - step < MOST_SWITCHES &&
                                  wl_steps_end(track, step) > range.from;
             step--) {
            const WlTask *task = wl_cpu_task_in(trace, (int)cpu, step);
            if (task && g_hash_table_add(seen, (gpointer)task) &&
                is_held_too(trace, task, wait, fired))
                add_spending(quota, task, range);
        }
    }
}

static void find_quota(WlTrial *trial, const WlHop *wait, gpointer memo)
{
    const WlTrace *trace = trial->trace;
    Quota *quota = memo;
    quota->refill = wl_find_refill(trace, wait, TIMER);
    WlTime end = MIN(wl_steps_end(&wait->task->states, wait->step), trace->end);
    gboolean has_refill = quota->refill.fired != WL_NO_TIME;
    if (!has_refill && wl_is_negligible(trial, wait->to - wait->from))
        return;
    g_autofree char *cgroup = g_strdup(wl_task_cgroup(trace, wait->task));
    for (gboolean more = cgroup != NULL; more; more = wl_cgroup_go_up(cgroup))
        weigh_cgroup(trace, cgroup, has_refill ? quota->refill.fired : end, quota);
    quota->is_ruled_out = cgroup && !quota->quota;
    if (!quota->quota && has_refill)
        weigh_companions(trace, wait, quota);
}

static const Quota *quota_of(WlTrial *trial, const WlHop *wait)
{
    return wl_trial_recall(trial, find_quota, sizeof(Quota), wait);
}

/* Whether the cgroup stood still from `ran_last`, while an outsider used the CPU. */
static gboolean stood_still(const Quota *quota, const WlHop *wait)
{
    if (quota->quota)
        return quota->spent.whole >= quota->quota - quota->quota / 4;
    return !quota->is_ruled_out && quota->refill.ended_it && quota->spent.task &&
           quota->spent.task != wait->task;
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (segment->priority == WL_NO_PRIORITY || segment->priority < WL_FIRST_FAIR_PRIORITY ||
        segment->noise)
        return FALSE;
    const WlHop *wait = wl_path_hop(trial->path, segment->hop);
    const Quota *quota = quota_of(trial, wait);
    if (quota->refill.fired == WL_NO_TIME) {
        wl_piece_set_kind(piece, WL_PART_THROTTLED);
        piece->inferred = TRUE;
        return quota->quota && wl_is_passed_over(trial->trace, segment);
    }
    WlRefill refill = quota->refill;
    refill.ended_it &= !quota->is_ruled_out && (!quota->quota || stood_still(quota, wait));
    if (wl_claim_until_refill(trial, segment, piece, &refill))
        return TRUE;
    if (piece->start >= quota->refill.fired || !stood_still(quota, wait))
        return FALSE;
    if (piece->start < quota->ran_last)
        piece->end = MIN(piece->end, quota->ran_last);
    return piece->start >= quota->ran_last;
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    WlShare spent = quota_of(trial, wl_main_hop(found))->spent;
    return spent.amount > spent.whole / 2 ? spent.task : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words,
           _("The cgroup of %s had used up its CPU quota, and waited %s for the next period."),
           wl_phrase_task(words, found->main.owner), wl_phrase_reason_time(words, found));
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("%s had spent most of it."), wl_phrase_task(words, found->culprit));
    return found->culprit == WL_NO_TASK ? _("out of CPU quota")
                                        : wl_phrase(words, _("CPU quota spent by %s"),
                                                    wl_phrase_task(words, found->culprit));
}

static void advise(WlWords *words, const WlExplanation *found)
{
    g_auto(WlTrial) trial = wl_trial(found);
    const Quota *quota = quota_of(&trial, wl_main_hop(found));
    if (quota->quota)
        wl_say(words, _("Cgroup %s may use %s in %s; raise its cpu.max."),
               wl_phrase_cgroup(words, quota->cgroup), wl_format_duration_exact(quota->quota).text,
               wl_format_duration_exact(quota->period).text);
    else
        wl_say(words, _("Raise cpu.max of the cgroup of %s."),
               wl_phrase_task(words, found->main.owner));
}

const WlJudge wl_cpu_quota_judge = {
    .reason = "cpu-quota",
    .label = N_("CPU quota used up"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s has spent the CPU quota"),
    .advise = advise,
};
