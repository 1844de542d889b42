/* Whatever no other judge claims. */
#include "explain/interrupted.h"
#include "explain/sleeping.h"
#include "kernel/preemption.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    gboolean has_priorities =
        segment->priority != WL_NO_PRIORITY && segment->occupant_priority != WL_NO_PRIORITY;
    if (segment->moves_unseen && segment->occupant &&
        (has_priorities || segment->occupant->is_idle)) {
        wl_piece_set_kind(piece, WL_PART_MIGRATION);
    } else if (piece->kind == WL_PART_IDLE_EXIT) {
        piece->kind = WL_PART_UNKNOWN;
    } else if (piece->kind == WL_PART_TASK && has_priorities) {
        piece->kind = WL_PART_NOT_PREEMPTED;
    }
    return TRUE;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const char *length = wl_phrase_time(words, main->length), *cpus = wl_phrase_cpus(words, main);
    wl_say_chain(words, found);
    if (main->kind == WL_PART_NOT_PREEMPTED)
        wl_say(words,
               _("For %s %s did not switch, though it ran a task of lower priority. The "
                 "trace does not show why."),
               length, cpus);
    else if (main->kind == WL_PART_TASK)
        wl_say(words, _("%s held %s for %s; the trace gives no priorities."),
               wl_phrase_ranked(words, main->task, main->priority), cpus, length);
    else if (main->kind == WL_PART_TIMER)
        wl_say(words, _("The timer was overdue on %s for %s. The trace does not show why."), cpus,
               length);
    else if (main->kind == WL_PART_WAKING)
        wl_say(words, _("The wake-up itself took %s. The trace does not show why."), length);
    else if (main->kind == WL_PART_MIGRATION)
        wl_say(words, _("For %s it is not known in which CPU’s queue it was."), length);
    else
        wl_say(words, _("The trace does not show what happened for %s."), length);
    return main->kind == WL_PART_TIMER ? _("late timer, unexplained") : _("unexplained");
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    WlTime length = main->end - main->start;
    const WlSegment *segment = main->length > 0 ? wl_main_segment(found) : NULL;
    if (segment && segment->phase == WL_PHASE_QUEUED && segment->queued == WL_TIME_MAX &&
        main->kind != WL_PART_NOT_PREEMPTED)
        wl_say_what_to_record(words, _("To see where it was queued, record with %s."),
                              "sched:sched_wakeup", "sched:sched_migrate_task", NULL);
    if (length < WL_SUSPICIOUS || (main->kind != WL_PART_NOT_PREEMPTED &&
                                   main->kind != WL_PART_TIMER && main->kind != WL_PART_WAKING))
        return;
    if (wl_machine_stalls_for(words->trace, length))
        wl_say(words,
               _("This machine is at times as late when idle, so firmware or a hypervisor is the "
                 "likely reason. The hwlat tracer shows both."));
    else
        wl_say(words,
               _("Likely reasons: interrupts or preemption turned off, firmware, or a "
                 "hypervisor that took the CPU away. The preemptirqsoff and timerlat tracers "
                 "show the first, and hwlat the others."));
}

const WlJudge wl_unexplained_judge = {
    .reason = "unexplained",
    .label = N_("Unexplained"),
    .cause = WL_CAUSE_UNEXPLAINED,
    .phases = WL_PHASES_ALL,
    .claim = claim,
    .tell = tell,
    .doubt = doubt,
};
