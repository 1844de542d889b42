/* The task waited for a device, or for the network. */
#include "explain/sleeping.h"
#include "kernel/timers.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_DEVICE)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    const char *place = wl_phrase_place(words, &sleep);
    const char *length = wl_phrase_reason_time(words, found);
    const char *source = wl_phrase_interrupt(words, sleep.interrupt);
    if (place)
        wl_say(words, _("It waited %s in %s for %s."), length, place, source);
    else
        wl_say(words, _("It waited %s for %s."), length, source);
    return place && wl_interrupt_is_timer(words->trace, sleep.interrupt)
               ? wl_phrase(words, _("blocked in %s"), place)
               : wl_phrase(words, _("waiting for %s"), source);
}

static void advise(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    if (sleep.call && found->subject.kind != WL_SUBJECT_SLEEP &&
        found->subject.kind != WL_SUBJECT_SPAN)
        wl_say(words, _("Move the call to %s out of %s, into a thread that may wait."),
               wl_names_get(words->trace->names, sleep.call),
               wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_waiting_for_device_judge = {
    .reason = "waiting-for-device",
    .label = N_("Waiting for a device"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
    .doubt = wl_doubt_sleep,
};
