/* The task slept for as long as it had asked to. */
#include "explain/sleeping.h"

/* The path goes on to another task only once the timer is due. */
static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return segment->depth == 0 && wl_claim_sleep(trial, segment, piece, WL_SLEEP_TIMEOUT);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    const char *place = wl_phrase_place(words, &sleep);
    const char *owner = wl_phrase_task(words, found->subject.task);
    const char *length = wl_phrase_time(words, found->main.length);
    if (place)
        wl_say_place(words, found, place);
    else if (found->subject.kind != WL_SUBJECT_SLEEP)
        wl_say(words, _("%s slept for %s."), owner, length);
    wl_say(words, _("It had set that time itself."));
    return place ? wl_phrase(words, _("asleep in %s"), place) : _("asleep");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    if (found->subject.kind == WL_SUBJECT_MARKER || found->subject.kind == WL_SUBJECT_CYCLE)
        wl_say(words, _("Take the sleep, or the wait that timed out, out of this job of %s."),
               wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_own_timeout_judge = {
    .reason = "own-work",
    .label = N_("Own sleep"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .claim = claim,
    .tell = tell,
    .advise = advise,
    .doubt = wl_doubt_sleep,
};
