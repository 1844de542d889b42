/* A task should have given way, but was in a part of the kernel where it cannot. */
#include "explain/in-kernel.h"
#include "explain/rivals.h"
#include "explain/sleeping.h"
#include "kernel/preemption.h"
#include "kernel/silence.h"
#include "role.h"

/* A switch takes a few of the machine's paces at best. */
#define LEAST_PACES 10

/* Two interrupts, well apart, that found the same switch still to be made. */
static gboolean ignored_requests(WlTrial *trial, const WlSegment *segment)
{
    WlTime length = segment->to - segment->from;
    WlRange early = {segment->from + length / 16, segment->from + length / 3};
    WlRange late = {segment->to - length / 3, segment->to - length / 16};
    return wl_switch_was_overdue(trial->trace, wl_trial_pass(trial), segment->cpu, early) &&
           wl_switch_was_overdue(trial->trace, wl_trial_pass(trial), segment->cpu, late);
}

/* A CPU that wrote nothing may have been taken away instead, by firmware or a hypervisor. */
static gboolean was_alive(const WlTrace *trace, const WlSegment *segment)
{
    WlRange range = {segment->from, segment->to};
    WlTime most = wl_range_length(range) / 2 + 1;
    return wl_range_length(wl_longest_silence(trace, segment->cpu, range, most)) == 0;
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    const WlTrace *trace = trial->trace;
    WlTime length = segment->to - segment->from;
    if (!segment->occupant || segment->moves_unseen)
        return FALSE;
    wl_piece_set_occupant(piece, segment);
    if (wl_subject_is_section(trial, &(gboolean){0}))
        return TRUE;
    if (segment->occupant->is_idle)
        return FALSE;
    if (segment->noise)
        return segment->was_first && !wl_occupant_has_right(segment);
    if (length < LEAST_PACES * wl_machine_pace(trace) || wl_is_negligible(trial, length) ||
        segment->priority == WL_NO_PRIORITY || segment->occupant_priority == WL_NO_PRIORITY)
        return FALSE;
    if (wl_occupant_has_right(segment))
        return segment->occupant_priority >= WL_FIRST_FAIR_PRIORITY &&
               ignored_requests(trial, segment);
    if (trace->filtered || wl_task_has_duty(trace, segment->occupant, WL_DUTY_STOPPER))
        return FALSE;
    piece->inferred = trial->subject->kind != WL_SUBJECT_TRACER && !was_alive(trace, segment);
    return !piece->inferred ||
           (!wl_machine_stalls_for(trace, length) &&
            wl_preemption_was_off(trace, wl_trial_pass(trial), segment->cpu,
                                  (WlRange){segment->from - length, segment->from}));
}

static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    return found->inferred ? NULL : wl_trace_task(trial->trace, found->main.task);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    wl_say_chain(words, found);
    wl_say(words,
           found->inferred
               ? _("%s seems to have held %s for %s in the kernel, with preemption off.")
               : _("%s held %s for %s in the kernel, where it could not be preempted."),
           wl_phrase_ranked(words, main->task, main->priority), wl_phrase_cpus(words, main),
           wl_phrase_time(words, main->length));
    wl_say_kernel_code(words, found);
    return wl_phrase(words, _("%s not preemptible"), wl_phrase_task(words, main->task));
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const char *model = wl_settings_get(words->trace->settings, WL_ABOUT_MACHINE, "", "preemption");
    if (found->inferred)
        return;
    wl_advise_parting(words, found);
    if (model && (strstr(model, "none") || strstr(model, "voluntary")))
        wl_say(words, _("Or let the kernel be preempted: boot with preempt=full."));
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    if (found->inferred)
        wl_say(words,
               _("The CPU recorded nothing meanwhile, so firmware or a hypervisor may have had "
                 "it instead. The preemptirqsoff and hwlat tracers tell these apart."));
    else if (!wl_phrase_kernel_code(words, found) && !wl_has_blocking_stacks(words->trace) &&
             found->subject.kind != WL_SUBJECT_TRACER)
        wl_say(words, _("To see in which call, record with --blocking-stacks."));
}

const WlJudge wl_non_preemptible_judge = {
    .reason = "non-preemptible",
    .label = N_("Not preemptible"),
    .cause = WL_CAUSE_KERNEL,
    .phases = WL_PHASE_QUEUED,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s is in the kernel, and cannot be preempted"),
    .advise = advise,
    .doubt = doubt,
};
