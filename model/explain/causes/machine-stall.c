/* No CPU ran at all, though several had work due. */
#include "explain/silenced.h"
#include "kernel/preemption.h"
#include "kernel/silence.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    WlRange own = wl_telling_silence(trial, segment);
    if (piece->start >= own.to || !wl_all_cpus_were_silent(trace, own))
        return FALSE;
    WlTime middle = wl_range_middle(own);
    guint n_late = 0;
    for (int cpu = 0; cpu < (int)trace->n_cpus; cpu++) {
        WlRange other = wl_silence_at(trace, cpu, middle);
        const WlTask *task = wl_cpu_task_at(trace, cpu, middle);
        if (task && wl_task_has_duty(trace, task, WL_DUTY_STOPPER))
            return FALSE;
        n_late += cpu == segment->cpu ? wl_segment_shows_absence(trial, segment, own)
                                      : other.to <= trace->end && other.from >= trace->start &&
                                            wl_silence_is_late(trace, cpu, other);
    }
    return n_late > 1 && wl_claim_silence(piece, own);
}

/* The time is that of the victim's CPU; another's may be shorter. */
static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("All CPUs stood still for up to %s, though several had work due. Firmware, or a "
             "hypervisor that paused "
             "the machine, can do that; no task can."),
           wl_phrase_reason_time(words, found));
    return _("all CPUs stalled");
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("The hwlat tracer measures such stalls, and turbostat counts those of firmware."));
}

const WlJudge wl_machine_stall_judge = {
    .reason = "machine-stall",
    .label = N_("Stall of all CPUs"),
    .cause = WL_CAUSE_MACHINE,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .stops_all_cpus = TRUE,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .doubt = doubt,
};
