/* The task touched a mapped file whose pages had to be read. */
#include "explain/sleeping.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_MAJOR_FAULT)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           found->inferred
               ? _("It was blocked for %s in page faults.")
               : _("It waited %s in page faults, for pages of a mapped file to be read."),
           wl_phrase_reason_time(words, found));
    return _("major page faults");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("Have %s call mlockall(MCL_CURRENT | MCL_FUTURE) at its start, so that all that it "
             "maps is read in beforehand and stays."),
           wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_major_fault_judge = {
    .reason = "major-fault",
    .label = N_("Major page faults"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
    .doubt = wl_doubt_sleep,
};
