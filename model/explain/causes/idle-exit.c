/* The CPU stayed idle, though it had a task to run or a timer due. */
#include "explain/interrupted.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (!segment->occupant || !segment->occupant->is_idle || segment->moves_unseen)
        return FALSE;
    if (segment->phase != WL_PHASE_WAKING)
        return TRUE;
    piece->kind = WL_PART_IDLE_EXIT;
    return wl_task_wake_of(segment->owner, wl_path_hop(trial->path, segment->hop)->step)->remote;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           found->main.kind == WL_PART_TIMER
               ? _("The timer was overdue on %s for %s, with nothing else running.")
               : _("On %s, leaving idle took %s."),
           wl_phrase_cpus(words, &found->main), wl_phrase_time(words, found->main.length));
    return _("CPU slow to leave idle");
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    if (found->main.end - found->main.start >= WL_SUSPICIOUS)
        wl_say(words,
               _("Likely reasons: a deep idle state, firmware, or a hypervisor that was slow "
                 "to run the CPU. Record cpu_idle to see the state, and use the hwlat tracer "
                 "for the others."));
}

const WlJudge wl_idle_exit_judge = {
    .reason = "idle-exit",
    .label = N_("Leaving idle"),
    .cause = WL_CAUSE_IDLE_EXIT,
    .phases = WL_PHASES_LATE,
    .claim = claim,
    .tell = tell,
    .doubt = doubt,
};
