/* The CPU was in a hard interrupt. */
#include "explain/interrupted.h"
#include "kernel/timers.h"

#define LEAST_STORM 32

WL_DEFINE_ROLES(call_roles, "ipi_send_cpu", "ipi_send_cpumask", "ipi_raise")
WL_DEFINE_ROLES(timer_roles, "hrtimer_start")

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    /* A timer's handler counts only where the interrupt around it was not recorded. */
    WlPart soft = *piece;
    if (wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_HARD))
        return TRUE;
    gboolean is_soft = wl_claim_interrupt(trial, segment, &soft, WL_INTERRUPT_SOFT);
    piece->end = MIN(piece->end, soft.end);
    return !is_soft && wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_TIMER);
}

/* A storm of calls from another CPU has a sender, and one of timers has a task that sets them. */
static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlTrace *trace = trial->trace;
    guint32 id = found->main.interrupt;
    if (id == WL_NO_INTERRUPT)
        return NULL;
    g_autofree char *name = wl_trace_interrupt_name(trace, id);
    const WlSteps *track = &trace->cpus[found->cpu].interrupts[WL_INTERRUPT_HARD];
    gint64 count = (guint32)(wl_steps_find(track, found->subject.end) -
                             wl_steps_find(track, found->subject.start)) /
                   2;
    gint64 least = CLAMP(count / 4, LEAST_STORM, 1024);
    if (strstr(name, "call_function") || strstr(name, "IPI") || strstr(name, "unction call"))
        return wl_blame_sender(trial, call_roles(trace), WL_ANY_CPU, least);
    return wl_interrupt_is_timer(trace, id)
               ? wl_blame_sender(trial, timer_roles(trace), found->cpu, least)
               : NULL;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    guint32 id = found->main.interrupt;
    const WlInterrupt *interrupt =
        id == WL_NO_INTERRUPT ? NULL : wl_trace_interrupt(words->trace, id);
    if (found->culprit != WL_NO_TASK && wl_interrupt_is_timer(words->trace, id))
        wl_say(words, _("Keep %s off CPU %d, with taskset or a cpuset."),
               wl_phrase_task(words, found->culprit), found->cpu);
    else if (found->culprit != WL_NO_TASK)
        wl_say(words,
               _("Have %s interrupt other CPUs less. Changing the memory map and membarrier do "
                 "that to "
                 "all threads of a process, so it also helps to run %s in a process of its own."),
               wl_phrase_task(words, found->culprit), wl_phrase_task(words, found->main.owner));
    else if (interrupt && interrupt->number >= 0 && !wl_interrupt_is_timer(words->trace, id))
        wl_say(words, _("Take CPU %d out of /proc/irq/%d/smp_affinity_list."), found->cpu,
               interrupt->number);
}

const WlJudge wl_hard_interrupt_judge = {
    .reason = "hard-interrupt",
    .label = N_("Interrupt"),
    .cause = WL_CAUSE_INTERRUPT,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .claim = claim,
    .blame = blame,
    .deed = N_("%s brings on these interrupts"),
    .advise = advise,
    .tell = wl_tell_interrupt,
    .doubt = wl_doubt_interrupt,
};
