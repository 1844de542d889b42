#include "explain/rivals.h"

#include "explain/passed-over.h"

/* One of many is a culprit only if tasks of its name make up this fraction of the reason's time. */
#define CULPRIT_SHARE 5

gboolean wl_occupant_has_right(const WlSegment *segment)
{
    return segment->occupant && !segment->occupant->is_idle &&
           segment->priority != WL_NO_PRIORITY && segment->occupant_priority != WL_NO_PRIORITY &&
           (segment->occupant_priority <= segment->priority ||
            wl_policy_of(segment->owner, segment->priority) == WL_POLICY_FAIR);
}

const WlTask *wl_blame_rival(WlTrial *trial, const WlExplanation *found)
{
    const WlTask *rival = wl_trace_task(trial->trace, found->main.task);
    WlTime total = 0;
    for (guint i = 0; i < found->parts->len; i++) {
        const WlPart *part = &g_array_index(found->parts, WlPart, i);
        if (part->judge == found->judge && part->task != WL_NO_TASK &&
            wl_trace_task(trial->trace, part->task)->name == rival->name)
            total += part->length;
    }
    return total >= found->reason_time / CULPRIT_SHARE ? rival : NULL;
}

const char *wl_tell_rivals(WlWords *words, const WlExplanation *found, const char *many,
                           const char *one)
{
    const WlPart *main = &found->main;
    const char *owner = wl_phrase_task(words, main->owner);
    const char *who = wl_phrase_ranked(words, main->task, main->priority);
    const char *length = wl_phrase_time(words, main->length);
    if (!wl_main_part_dominates(found) && found->n_rivals > 1)
        wl_say(words, many, found->n_rivals, wl_phrase_time(words, found->reason_time), who,
               length);
    else if (main->on_several_cpus)
        wl_say(words, _("%s kept %s waiting for %s, on several CPUs."), who, owner, length);
    else if (main->owner != found->subject.task || !one)
        wl_say(words, _("%s kept %s off CPU %d for %s."), who, owner, main->cpu, length);
    else
        wl_say(words, one, who, main->cpu, length);
    return found->culprit == WL_NO_TASK
               ? _("behind other tasks")
               : wl_phrase(words, _("behind %s"), wl_phrase_task(words, found->culprit));
}
