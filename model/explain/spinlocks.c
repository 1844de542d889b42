#include "explain/spinlocks.h"

#include "kernel/processes.h"

const WlTask *wl_find_spinlock_holder(const WlTrace *trace, const WlTask *task, WlRange run)
{
    guint32 process = wl_process_of(trace, task->id);
    const GArray *threads = process == WL_NO_TASK ? NULL : wl_process_threads(trace, process);
    WlTime margin = wl_range_length(run) / 8;
    for (guint i = 0; threads && i < threads->len; i++) {
        const WlTask *other = wl_trace_task(trace, g_array_index(threads, guint32, i));
        guint32 step = wl_steps_find(&other->states, run.from + margin);
        WlTime back = wl_steps_end(&other->states, step);
        if (step != WL_NO_STEP && wl_span_class(other->states.values[step]) == WL_STATE_PREEMPTED &&
            back < run.to && back > run.to - margin)
            return other;
    }
    return NULL;
}
