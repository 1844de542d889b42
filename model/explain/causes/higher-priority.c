/* A task of higher priority had the CPU. */
#include "explain/rivals.h"
#include "kernel/tracers.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTask *occupant = segment->occupant;
    if (!occupant || occupant->is_idle)
        return FALSE;
    if (wl_task_has_duty(trial->trace, occupant, WL_DUTY_STOPPER))
        return TRUE;
    /* Whoever is picked ahead of timerlat's thread outranks it. */
    if (segment->noise && segment->occupant_priority == WL_NO_PRIORITY)
        return wl_occupant_has_right(segment) && trial->subject->measure != WL_MEASURE_OSNOISE_GAP;
    return wl_occupant_has_right(segment) && wl_priority_is_real_time(segment->occupant_priority) &&
           (segment->occupant_priority < segment->priority || segment->priority < 0);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_rivals(words, found,
                          _("%u tasks of higher priority ran for %s; %s ran longest, for %s."),
                          wl_main_segment(found)->priority < 0 && found->main.priority < 0
                              ? _("%s had an earlier deadline and held CPU %d for %s.")
                              : _("%s has a higher priority and held CPU %d for %s."));
}

const WlJudge wl_higher_priority_judge = {
    .reason = "higher-priority",
    .label = N_("Higher priority"),
    .cause = WL_CAUSE_HIGHER_PRIORITY,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .advise = wl_advise_outranking,
    .headline_continues = TRUE,
};
