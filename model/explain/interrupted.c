#include "explain/interrupted.h"

#include "explain/sleeping.h"
#include "kernel/silence.h"
#include "role.h"

gboolean wl_claim_interrupt(WlTrial *trial, const WlSegment *segment, WlPart *piece,
                            WlInterruptLevel level)
{
    WlPartKind kind = level == WL_INTERRUPT_SOFT ? WL_PART_SOFT_INTERRUPT : WL_PART_HARD_INTERRUPT;
    if (segment->noise) {
        wl_piece_set_kind(piece, kind);
        piece->site = segment->interrupt;
        return segment->noise == (level == WL_INTERRUPT_SOFT ? WL_NOISE_SOFT : WL_NOISE_HARD);
    }
    /* They take nothing from a task that may be elsewhere. */
    if (segment->moves_unseen)
        return FALSE;
    const WlSteps *track = &trial->trace->cpus[segment->cpu].interrupts[level];
    guint32 step = wl_steps_find(track, piece->start);
    piece->end = MIN(piece->end, wl_steps_end(track, step));
    if (step == WL_NO_STEP || wl_span_class(track->values[step]) == WL_INTERRUPT_NONE)
        return FALSE;
    wl_piece_set_kind(piece, kind);
    piece->interrupt = wl_span_payload(track->values[step]);
    return TRUE;
}

const char *wl_tell_interrupt(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const char *name = wl_phrase_part_interrupt(words, main);
    const char *length = wl_phrase_time(words, main->length);
    wl_say_chain(words, found);
    if (!wl_main_part_dominates(found))
        wl_say(words, _("Interrupts took %s, of which %s took %s."),
               wl_phrase_time(words, found->reason_time), name, length);
    else
        wl_say(words, _("%s spent %s in %s."), wl_phrase_cpus(words, main), length, name);
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("%s caused most of that work."), wl_phrase_task(words, found->culprit));
    return wl_phrase(words, _("in %s"), name);
}

const WlTask *wl_blame_sender(WlTrial *trial, const WlRoles *events, int cpu, gint64 least)
{
    const WlSubject *subject = trial->subject;
    WlRange range = {subject->start - (subject->end - subject->start) / 8, subject->end};
    WlShare share = wl_main_writer(wl_scan(trial->trace, events, cpu, NULL, range), NULL, NULL);
    return share.amount >= least && share.amount > share.whole / 2 &&
                   wl_task_role(trial->trace, share.task) != WL_ROLE_KERNEL
               ? share.task
               : NULL;
}

void wl_doubt_interrupt(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlTime length = main->end - main->start;
    WlTime silence = wl_range_length(wl_longest_silence(
        words->trace, main->cpu, (WlRange){main->start, main->end}, length / 2 + 1));
    if (found->culprit == WL_NO_TASK && !main->site && length >= WL_SUSPICIOUS && silence > 0)
        wl_say(words,
               _("CPU %d recorded nothing for %s inside that interrupt. Likely reasons: a slow "
                 "handler, a contended spinlock, firmware, or a hypervisor that took the CPU away. "
                 "The function_graph tracer shows the first two, and hwlat the others."),
               main->cpu, wl_phrase_time(words, silence));
}
