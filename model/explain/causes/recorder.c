/* The program that recorded the trace had the CPU. */
#include "explain/rivals.h"
#include "role.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (!wl_occupant_has_right(segment) ||
        wl_task_role(trial->trace, segment->occupant) != WL_ROLE_RECORDER)
        return FALSE;
    if (wl_priority_is_real_time(segment->occupant_priority))
        piece->cause = segment->occupant_priority < segment->priority ? WL_CAUSE_HIGHER_PRIORITY
                                                                      : WL_CAUSE_SAME_PRIORITY;
    return TRUE;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const char *behind = wl_tell_rivals(
        words, found, _("%u other tasks took turns for %s; %s ran longest, for %s."), NULL);
    wl_say(words, _("That is the recorder, so this delay would not happen without it."));
    return behind;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("Run the recorder on another CPU than %d, or record fewer events."),
           found->main.cpu);
}

const WlJudge wl_recorder_judge = {
    .reason = "recorder",
    .label = N_("The recorder"),
    .cause = WL_CAUSE_FAIR_SHARE,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = wl_blame_rival,
    .tell = tell,
    .advise = advise,
    .headline_continues = TRUE,
};
