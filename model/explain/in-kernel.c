#include "explain/in-kernel.h"

#include "kernel/tracers.h"
#include "kernel/whereabouts.h"
#include "role.h"

void wl_piece_set_occupant(WlPart *piece, const WlSegment *segment)
{
    piece->kind = WL_PART_NOT_PREEMPTED;
    piece->task = segment->occupant->id;
    piece->priority = segment->occupant_priority;
}

gboolean wl_subject_is_section(const WlTrial *trial, gboolean *interrupts_off)
{
    return trial->subject->kind == WL_SUBJECT_TRACER &&
           trial->subject->measure == WL_MEASURE_WORST_CASE &&
           wl_worst_case_is_section(trial->trace, interrupts_off);
}

const char *wl_phrase_kernel_code(WlWords *words, const WlExplanation *found)
{
    const WlPart *main = &found->main;
    const WlTask *task = wl_trace_task(words->trace, main->task);
    /* The interrupt that finds it there, or ends the section, writes its stack a moment later. */
    WlRange range = {main->start, main->end + (main->end - main->start) / 16};
    if (found->subject.kind == WL_SUBJECT_TRACER) {
        /* A tracer keeps the stack, and writes it at the end in the name of its own thread. */
        range = (WlRange){found->subject.start, found->subject.end + WL_MILLISECOND};
        task = found->subject.measure == WL_MEASURE_WORST_CASE ? task : NULL;
    }
    g_autofree char *code = wl_interrupted_code(words->trace, task, main->cpu, range);
    return code ? wl_phrase(words, "%s", code) : NULL;
}

void wl_say_kernel_code(WlWords *words, const WlExplanation *found)
{
    const char *code = wl_phrase_kernel_code(words, found);
    if (code && !(words->is_brief && found->subject.kind != WL_SUBJECT_TRACER))
        wl_say(words, _("The kernel was in %s."), code);
}

void wl_advise_parting(WlWords *words, const WlExplanation *found)
{
    const WlTask *task = wl_trace_task(words->trace, found->main.task);
    const char *name = wl_phrase_task(words, task->id);
    if (found->culprit == WL_NO_TASK)
        return;
    if (task->id == found->subject.task)
        wl_say(words, _("Keep %s off the CPUs of threads that cannot wait."), name);
    else if (wl_task_role(words->trace, task) == WL_ROLE_KERNEL)
        wl_say(words, _("Run %s on an isolated CPU, away from the work of %s."),
               wl_phrase_task(words, found->main.owner), name);
    else
        wl_say(words, _("Keep %s off CPU %d, with taskset or a cpuset."), name, found->main.cpu);
}
