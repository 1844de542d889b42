/* The hypervisor ran something else on this CPU. The kernel only counts such time, and does not say
 * when. */
#include "explain/silenced.h"

static WlTime stolen_from(const WlTrace *trace, int cpu)
{
    return wl_settings_number(wl_settings_get_of(trace->settings, WL_ABOUT_CPU, cpu, "steal_ns"),
                              0);
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    WlRange silence = trial->trace->settings ? wl_telling_silence(trial, segment) : (WlRange){0};
    WlTime length = wl_range_length(silence);
    return length > 0 && stolen_from(trial->trace, segment->cpu) >= length - length / 4 &&
           wl_segment_shows_absence(trial, segment, silence) && wl_claim_silence(piece, silence);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("CPU %d did not run for %s. The hypervisor took %s from it during the recording."),
           found->main.cpu, wl_phrase_reason_time(words, found),
           wl_phrase_time(words, stolen_from(words->trace, found->main.cpu)));
    return _("CPU taken by the hypervisor");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("On the host, give virtual CPU %d a CPU of its own."), found->main.cpu);
}

const WlJudge wl_steal_judge = {
    .reason = "steal",
    .label = N_("Taken by the hypervisor"),
    .cause = WL_CAUSE_MACHINE,
    .phases = WL_PHASE_RUNNING | WL_PHASES_LATE,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
