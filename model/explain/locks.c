#include "explain/locks.h"

const char *wl_tell_lock(WlWords *words, const WlExplanation *found, const char *lock)
{
    const WlPart *main = &found->main;
    WlSleep sleep = wl_main_sleep(found);
    const char *place = wl_phrase_place(words, &sleep);
    const char *site = wl_phrase_site(words, found, WL_STACK_OF_VICTIM);
    if (site)
        wl_say(words, _("It waited for %s in %s."), lock, site);
    else if (place)
        wl_say(words, _("It waited in %s for %s."), place, lock);
    else
        wl_say(words, _("It waited for %s."), lock);
    if (main->depth == 0)
        return wl_phrase(words, _("waiting for %s"), lock);
    const WlLink *holder = &g_array_index(found->chain, WlLink, main->depth);
    wl_say(words, _("%s held the lock."), wl_phrase_ranked(words, holder->task, holder->priority));
    if (!wl_phrase_site(words, found, WL_STACK_OF_CULPRIT))
        wl_say_deed(words, found);
    return wl_phrase(words, _("lock held by %s"), wl_phrase_task(words, holder->task));
}
