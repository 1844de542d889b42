/* The kernel ran starved ordinary tasks ahead of real-time ones. */
#include "explain/interrupted.h"
#include "explain/passed-over.h"
#include "explain/sleeping.h"
#include "kernel/timers.h"
#include "role.h"

/* How far back the switch from a real-time task to the server is sought. */
#define REACH 64

/* The server's timer starts it, a moment before that switch. */
static gboolean began_with_timer(const WlTrace *trace, const WlSegment *segment)
{
    const WlSteps *track = &trace->cpus[segment->cpu].tasks;
    guint32 step = segment->cpu_step;
    for (guint reach = 0; reach < REACH && step > 0; reach++, step--) {
        const WlTask *before = wl_cpu_task_in(trace, segment->cpu, step - 1);
        if (!before || wl_priority_is_real_time(wl_task_priority_at(before, track->times[step])))
            break;
    }
    WlRange before_switch = {track->times[step] - 10 * WL_SUSPICIOUS, segment->to};
    return wl_timer_last_fired(trace, "dl_task_timer", before_switch) != WL_NO_TIME;
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    if (wl_policy_of(segment->owner, segment->priority) != WL_POLICY_REAL_TIME ||
        !wl_is_passed_over(trace, segment) || segment->occupant->is_idle)
        return FALSE;
    wl_piece_set_kind(piece, WL_PART_THROTTLED);
    piece->inferred = !began_with_timer(trace, segment);
    return !piece->inferred ||
           (wl_has_fair_server(trace) &&
            wl_real_time_filled_cpu(trace, segment, wl_path_hop(trial->path, segment->hop)));
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlHop *wait = wl_main_hop(found);
    WlShare share = wl_main_runner(trial->trace, found->main.cpu, (WlRange){wait->from, wait->to},
                                   WL_POLICY_FAIR);
    return share.amount > share.whole / 2 &&
                   wl_task_role(trial->trace, share.task) != WL_ROLE_KERNEL
               ? share.task
               : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say_chain(words, found);
    wl_say(words,
           _("Real-time tasks had starved the ordinary ones on %s, so the kernel’s fair server ran "
             "those for %s."),
           wl_phrase_cpus(words, &found->main), wl_phrase_reason_time(words, found));
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("%s had most of that time."),
               wl_phrase_ranked(words, found->culprit, found->culprit_priority));
    return _("fair server");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    int cpu = found->main.cpu;
    wl_say(
        words,
        _("Keep %s off CPU %d, or write 0 to /sys/kernel/debug/sched/fair_server/cpu%d/runtime."),
        found->culprit == WL_NO_TASK ? _("ordinary tasks") : wl_phrase_task(words, found->culprit),
        cpu, cpu);
}

const WlJudge wl_fair_server_judge = {
    .reason = "fair-server",
    .label = N_("Fair server"),
    .cause = WL_CAUSE_THROTTLED,
    .phases = WL_PHASE_QUEUED,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s is given the CPU by the fair server"),
    .advise = advise,
};
