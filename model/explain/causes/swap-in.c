/* The task touched memory that had been swapped out. */
#include "explain/sleeping.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_SWAP_IN)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It waited %s for its memory to come back from swap."),
           wl_phrase_reason_time(words, found));
    return _("waiting for swap");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("Have %s call mlockall(MCL_CURRENT | MCL_FUTURE), so that it is never swapped out."),
           wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_swap_in_judge = {
    .reason = "swap-in",
    .label = N_("Swap-in"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
