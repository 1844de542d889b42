#include "explain/interrupted.h"

#include "kernel/silence.h"

gboolean wl_claim_interrupt(WlTrial *trial, const WlSegment *segment, WlPart *piece,
                            WlInterruptLevel level)
{
    /* They take nothing from a task that may be elsewhere. */
    if (segment->moves_unseen)
        return FALSE;
    const WlSteps *track = &trial->trace->cpus[segment->cpu].interrupts[level];
    guint32 step = wl_steps_find(track, piece->start);
    piece->end = MIN(piece->end, wl_steps_end(track, step));
    if (step == WL_NO_STEP || wl_span_class(track->values[step]) == WL_INTERRUPT_NONE)
        return FALSE;
    piece->kind = level == WL_INTERRUPT_SOFT ? WL_PART_SOFT_INTERRUPT : WL_PART_HARD_INTERRUPT;
    piece->interrupt = wl_span_payload(track->values[step]);
    piece->task = WL_NO_TASK;
    piece->priority = WL_NO_PRIORITY;
    return TRUE;
}

const char *wl_tell_interrupt(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const char *name = wl_phrase_interrupt(words, main->interrupt);
    const char *length = wl_phrase_time(words, main->length);
    if (!wl_main_part_dominates(found))
        wl_say(words, _("Interrupts took %s, of which %s took %s."),
               wl_phrase_time(words, found->reason_time), name, length);
    else
        wl_say(words, _("%s went to %s on %s."), length, name, wl_phrase_cpus(words, main));
    return wl_phrase(words, _("in %s"), name);
}

void wl_doubt_interrupt(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlTime length = main->end - main->start;
    WlTime silence = wl_range_length(
        wl_longest_silence(words->trace, main->cpu, (WlRange){main->start, main->end}));
    if (length >= WL_SUSPICIOUS && silence > length / 2)
        wl_say(words,
               _("CPU %d recorded nothing for %s inside that interrupt. Likely reasons: a slow "
                 "handler, a contended spinlock, firmware, or a hypervisor that took the CPU away. "
                 "The function_graph tracer shows the first two, and hwlat the others."),
               main->cpu, wl_phrase_time(words, silence));
}
