/* The CPU was in a softirq. */
#include "explain/interrupted.h"

#define NET_TX 2
#define NET_RX 3
#define LEAST_PACKETS 8

/* Packets from this machine's own tasks pass here. */
WL_DEFINE_ROLES(packet_roles, "netif_rx")

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_claim_interrupt(trial, segment, piece, WL_INTERRUPT_SOFT);
}

static gboolean is_network(const WlExplanation *found)
{
    guint32 id = found->main.interrupt;
    int number = id == WL_NO_INTERRUPT ? -1 : wl_trace_interrupt(found->trace, id)->number;
    return number == NET_RX || number == NET_TX ||
           g_str_has_prefix(wl_names_get(found->trace->names, found->main.site), "NET_");
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    return is_network(found)
               ? wl_blame_sender(trial, packet_roles(trial->trace), WL_ANY_CPU, LEAST_PACKETS)
               : NULL;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    int cpu = found->main.cpu;
    if (found->culprit != WL_NO_TASK)
        wl_say(words,
               _("Keep %s and its packets off CPU %d: mind its affinity, and rps_cpus of the "
                 "network device."),
               wl_phrase_task(words, found->culprit), cpu);
    else if (is_network(found))
        wl_say(words,
               _("Steer network work away from CPU %d, by the device’s IRQ affinity and rps_cpus."),
               cpu);
    else
        wl_say(words,
               _("Run %s on an isolated CPU, or on a PREEMPT_RT kernel, where it can preempt "
                 "softirqs."),
               wl_phrase_task(words, found->main.owner));
}

const WlJudge wl_softirq_judge = {
    .reason = "softirq",
    .label = N_("Softirq"),
    .cause = WL_CAUSE_INTERRUPT,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .claim = claim,
    .blame = blame,
    .deed = N_("%s brings on this work"),
    .advise = advise,
    .tell = wl_tell_interrupt,
    .doubt = wl_doubt_interrupt,
};
