#include "explain/tracer-path.h"

#include "explain/tracer-subjects.h"

void wl_path_add_sample(WlPath *path, const WlTrace *trace, const WlSubject *subject)
{
    WlTime fired = wl_tracer_subject_interrupt(trace, subject);
    WlTime seen = wl_tracer_subject_is_placed(trace, subject)
                      ? CLAMP(trace->start, fired, subject->end)
                      : subject->end;
    WlHop hop = {wl_trace_task(trace, subject->task), WL_NO_STEP, WL_NO_HOP, subject->start, seen};
    g_array_append_val(path->hops, hop);
    if (path->end < fired)
        wl_path_add_segment(path, 0, WL_PHASE_OVERDUE, subject->cpu, fired);
    if (path->end < seen)
        wl_path_add_segment(path, 0, WL_PHASE_UNKNOWN, subject->cpu, seen);
}
