/* The task waited for a mutex of the program's own. */
#include "explain/locks.h"

WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_USER_LOCK)

static const char *tell(WlWords *words, const WlExplanation *found)
{
    return wl_tell_lock(words, found, _("a lock"));
}

/* A holder that sleeps much runs mostly in the calls that make it sleep. */
static const WlPart *part_to_cure(const WlExplanation *found)
{
    for (guint i = 0; i < found->parts->len; i++) {
        const WlPart *part = &g_array_index(found->parts, WlPart, i);
        if (part->judge == found->judge && part->owner == found->culprit &&
            part->kind != WL_PART_RUNNING && part->length >= found->main.length / 4)
            return part;
    }
    return &found->main;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = part_to_cure(found);
    if (found->culprit == WL_NO_TASK)
        return;
    const char *holder = wl_phrase_task(words, found->culprit);
    const char *site = wl_phrase_site(words, found, WL_STACK_OF_CULPRIT);
    if (site)
        wl_say(words, _("Have %s release the lock before it gets to %s."), holder, site);
    else if (main->kind == WL_PART_RUNNING)
        wl_say(words, _("Have %s do its %s of work outside the lock."), holder,
               wl_phrase_time(words, main->length));
    else if (main->site)
        wl_say(words, _("Have %s release the lock before it waits in %s."), holder,
               wl_names_get(words->trace->names, main->site));
    else
        wl_say(words, _("Have %s release the lock before it sleeps or blocks."), holder);
}

const WlJudge wl_user_lock_judge = {
    .reason = "user-lock",
    .label = N_("Lock"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_site = TRUE,
    .claim = claim,
    .blame = wl_blame_awaited,
    .tell = tell,
    .deed = N_("%s holds the lock"),
    .advise = advise,
};
