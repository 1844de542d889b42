#include "explain/spinlocks.h"

#include "kernel/processes.h"

#define MOST_STEPS 64

static gboolean is_awake(const WlSteps *states, guint32 step)
{
    WlState state = wl_span_class(states->values[step]);
    return state == WL_STATE_RUNNING || state == WL_STATE_PREEMPTED;
}

WlRange wl_time_awake(const WlTask *task, WlRange run)
{
    const WlSteps *states = &task->states;
    guint32 middle = wl_steps_find(states, run.from), first = middle, last = middle;
    if (middle == WL_NO_STEP)
        return run;
    while (first > 0 && middle - first < MOST_STEPS && is_awake(states, first - 1))
        first--;
    while (last + 1 < states->length && last - middle < MOST_STEPS && is_awake(states, last + 1))
        last++;
    return (WlRange){states->times[first],
                     last + 1 < states->length ? states->times[last + 1] : run.to};
}

static WlTime time_in(const WlTask *task, WlState state, WlTime from, WlTime to)
{
    WlDigest digest;
    wl_steps_digest(&task->states, from, to, NULL, &digest);
    return digest.time[state];
}

const WlTask *wl_find_spinlock_holder(const WlTrace *trace, const WlTask *task, WlRange awake)
{
    guint32 process = wl_process_of(trace, task->id);
    const GArray *threads = process == WL_NO_TASK ? NULL : wl_process_threads(trace, process);
    WlTime length = wl_range_length(awake), margin = length / 8;
    for (guint i = 0; threads && i < threads->len; i++) {
        const WlTask *other = wl_trace_task(trace, g_array_index(threads, guint32, i));
        WlState at_first = wl_span_class(wl_steps_at(&other->states, awake.from + margin, 0));
        if (other != task && at_first == WL_STATE_PREEMPTED &&
            time_in(other, WL_STATE_PREEMPTED, awake.from, awake.to - margin) >
                length - margin - margin / 2 &&
            time_in(other, WL_STATE_RUNNING, awake.to - margin, awake.to) > 0)
            return other;
    }
    return NULL;
}
