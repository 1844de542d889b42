/* The machine was short of memory, so the task had to free some. */
#include "explain/sleeping.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_claim_detour(trial, segment, piece, WL_DETOUR_RECLAIM, WL_SLEEP_RECLAIM);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("The machine was short of memory, so it spent %s freeing some."),
           wl_phrase_reason_time(words, found));
    return _("freeing memory");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("Have %s allocate and touch its memory beforehand and call mlockall; or raise "
             "vm.watermark_scale_factor, so that kswapd frees memory sooner."),
           wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_reclaim_judge = {
    .reason = "reclaim",
    .label = N_("Memory reclaim"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
