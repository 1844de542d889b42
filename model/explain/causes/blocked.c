/* The task slept, and nothing shows what for. */
#include "explain/sleeping.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_UNKNOWN)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlSleep sleep = wl_main_sleep(found);
    const char *owner = wl_phrase_task(words, main->owner), *waker = wl_phrase_waker(words, main);
    const char *length = wl_phrase_time(words, main->length);
    const char *place = wl_phrase_place(words, &sleep);
    gboolean asleep = main->kind == WL_PART_ASLEEP;
    wl_say_chain(words, found);
    wl_say_deed(words, found);
    if (main->depth > 0)
        return wl_phrase(words, _("waiting for %s"), owner);
    if (place) {
        wl_say_place(words, found, place);
        return wl_phrase(words, asleep ? _("asleep in %s") : _("blocked in %s"), place);
    }
    if (found->subject.kind == WL_SUBJECT_SLEEP)
        ; /* The first sentence has said it all. */
    else if (waker && main->length <= main->end - main->start) /* Of one sleep. */
        wl_say(words,
               asleep ? _("%s slept for %s, until %s woke it.")
                      : _("%s was blocked for %s, until %s woke it."),
               owner, length, waker);
    else
        wl_say(words, asleep ? _("%s slept for %s.") : _("%s was blocked for %s."), owner, length);
    return asleep ? _("asleep") : _("blocked");
}

const WlJudge wl_blocked_judge = {
    .reason = "unexplained",
    .label = N_("Blocked"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .claim = claim,
    .tell = tell,
    .doubt = wl_doubt_sleep,
};
