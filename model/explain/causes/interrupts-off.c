/* A task ran in the kernel with interrupts off, so a timer or a wake-up could not get in. */
#include "explain/in-kernel.h"
#include "explain/interrupted.h"
#include "explain/sleeping.h"
#include "kernel/preemption.h"
#include "kernel/silence.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    gboolean is_off;
    if (!segment->occupant)
        return FALSE;
    wl_piece_set_occupant(piece, segment);
    if (wl_subject_is_section(trial, &is_off))
        return is_off || wl_interrupts_were_off(trace, wl_trial_pass(trial), segment->cpu,
                                                (WlRange){segment->from, segment->to});
    WlRange range = {segment->from, segment->to};
    WlTime length = wl_range_length(range);
    if (segment->phase == WL_PHASE_QUEUED || segment->occupant->is_idle ||
        wl_is_negligible(trial, length) || length < 10 * wl_machine_pace(trace))
        return FALSE;
    if (segment->phase == WL_PHASE_WAKING &&
        !wl_task_wake_of(segment->owner, wl_path_hop(trial->path, segment->hop)->step)->remote)
        return FALSE;
    if (wl_interrupts_were_off(trace, wl_trial_pass(trial), segment->cpu, range))
        return TRUE;
    /* Code turns interrupts on before preemption, so the late one comes in between. */
    WlRange silence = wl_longest_silence(trace, segment->cpu, range, length / 2 + 1);
    piece->inferred = TRUE;
    return wl_range_length(silence) > 0 && !wl_machine_stalls_for(trace, length) &&
           (trial->subject->kind == WL_SUBJECT_TRACER ||
            wl_preemption_was_off(trace, wl_trial_pass(trial), segment->cpu,
                                  (WlRange){silence.to, silence.to}));
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    return found->inferred && found->subject.kind != WL_SUBJECT_TRACER
               ? NULL
               : wl_trace_task(trial->trace, found->main.task);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const char *who = wl_phrase_ranked(words, main->task, main->priority);
    wl_say_chain(words, found);
    if (main->task == found->subject.task)
        wl_say(words, _("%s had turned them off."), who);
    else if (found->inferred)
        wl_say(words, _("%s seems to have kept interrupts off on %s for %s."), who,
               wl_phrase_cpus(words, main), wl_phrase_time(words, main->length));
    else
        wl_say(words, _("%s kept interrupts off on %s for %s."), who, wl_phrase_cpus(words, main),
               wl_phrase_time(words, main->length));
    wl_say_kernel_code(words, found);
    return wl_phrase(words, _("interrupts off in %s"), wl_phrase_task(words, main->task));
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    if (found->inferred)
        wl_say(words,
               _("The CPU recorded nothing meanwhile, so firmware or a hypervisor may have had "
                 "it instead. The preemptirqsoff and hwlat tracers tell these apart."));
}

const WlJudge wl_interrupts_off_judge = {
    .reason = "interrupts-off",
    .label = N_("Interrupts off"),
    .cause = WL_CAUSE_KERNEL,
    .phases = WL_PHASES_LATE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s runs with interrupts off"),
    .advise = wl_advise_parting,
    .doubt = doubt,
};
