/*
 * All CPUs fell silent, and the ticks went on afterwards as if none had been missed. Whoever seems
 * to have had a CPU meanwhile is not known to have run.
 */
#include "explain/silenced.h"
#include "kernel/preemption.h"
#include "kernel/silence.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    if (segment->to - segment->from < WL_MISSED_TICKS)
        return FALSE;
    WlRange own = wl_telling_silence(trial, segment);
    if (piece->start >= own.to || !wl_all_cpus_were_silent(trace, own))
        return FALSE;
    for (int cpu = 0; cpu < (int)trace->n_cpus; cpu++)
        if (wl_ticks_paused(trace, cpu, wl_silence_at(trace, cpu, wl_range_middle(own))))
            return wl_claim_silence(piece, own);
    return FALSE;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("All CPUs fell silent for up to %s, with not even a timer tick. Either tracing or the "
             "whole machine was paused."),
           wl_phrase_reason_time(words, found));
    return _("nothing was recorded");
}

const WlJudge wl_paused_judge = {
    .reason = "unexplained",
    .label = N_("Nothing recorded"),
    .cause = WL_CAUSE_UNEXPLAINED,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .stops_all_cpus = TRUE,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
};
