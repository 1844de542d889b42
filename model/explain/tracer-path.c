#include "explain/tracer-path.h"

#include "explain/tracer-subjects.h"

/* `first` had the CPU, or is NULL if that is not known; and perhaps `was_asked` to give it up. */
static void add_noises(WlPath *path, const WlTrace *trace, const WlSubject *subject,
                       const GArray *noises, const WlTask *first, gboolean was_asked)
{
    for (guint i = 0; i < noises->len; i++) {
        const WlNoise *noise = &g_array_index(noises, WlNoise, i);
        WlSegment *segment = wl_path_add_segment(
            path, 0, noise->level ? WL_PHASE_QUEUED : WL_PHASE_UNKNOWN, subject->cpu, noise->to);
        first = first ? first : noise->task;
        was_asked &= !noise->task || noise->task == first;
        segment->noise = noise->level;
        segment->interrupt = noise->name;
        segment->occupant = noise->task;
        segment->was_first = noise->task && was_asked;
        if (noise->task)
            segment->occupant_priority = wl_task_priority_at(noise->task, noise->from);
    }
}

WL_DEFINE_ROLES(timerlat_roles, "timerlat")

/* The task that timerlat's interrupt found on the CPU. */
static const WlTask *interrupted_task(const WlTrace *trace, int cpu, WlTime time)
{
    WlSighting at;
    return wl_scan_first(wl_scan(trace, timerlat_roles(trace), cpu, NULL, (WlRange){time, time}),
                         &at)
               ? wl_task_of_sighting(trace, &at)
               : NULL;
}

WL_DEFINE_ROLES(irq_noise_roles, "irq_noise")

/* A wake-up asks for none if the running thread outranks timerlat's. */
static gboolean asked_for_switch(const WlTrace *trace, int cpu, WlRange range)
{
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    WlSighting end;
    return !wl_scan_first(wl_scan(trace, irq_noise_roles(trace), cpu, NULL, range), &end) ||
           wl_pass_read(pass, end.ref)->flags & (WL_FLAG_NEED_RESCHED | WL_FLAG_ABSENT);
}

void wl_path_add_sample(WlPath *path, const WlTrace *trace, const WlSubject *subject)
{
    WlTime fired = wl_tracer_subject_interrupt(trace, subject);
    WlTime seen = wl_tracer_subject_is_placed(trace, subject)
                      ? CLAMP(trace->start, fired, subject->end)
                      : subject->end;
    WlHop hop = {wl_trace_task(trace, subject->task), WL_NO_STEP, WL_NO_HOP, subject->start, seen};
    g_array_append_val(path->hops, hop);
    const WlTask *first = interrupted_task(trace, subject->cpu, fired);
    if (path->end < fired)
        wl_path_add_segment(path, 0, WL_PHASE_OVERDUE, subject->cpu, fired)->occupant = first;
    if (path->end >= seen)
        return;
    WlRange rest = {path->end, seen};
    if (subject->measure == WL_MEASURE_WORST_CASE) {
        g_autoptr(GArray) noises = wl_noise_of_lines(trace, subject->cpu, rest);
        add_noises(path, trace, subject, noises, NULL, TRUE);
    } else if (subject->measure == WL_MEASURE_TIMERLAT_THREAD ||
               subject->measure == WL_MEASURE_OSNOISE_GAP) {
        g_autoptr(GArray) noises = wl_noise_between(trace, subject->cpu, rest);
        add_noises(path, trace, subject, noises, first,
                   subject->measure == WL_MEASURE_TIMERLAT_THREAD &&
                       asked_for_switch(trace, subject->cpu, rest));
    } else {
        wl_path_add_segment(path, 0, WL_PHASE_UNKNOWN, subject->cpu, seen);
    }
}
