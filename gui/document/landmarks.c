#include "landmarks.h"

WlEventRef wl_find_nearest_event(const WlTrace *trace, WlTime time, int cpu)
{
    const GPtrArray *streams = cpu < 0 ? trace->streams : trace->cpus[cpu].streams;
    WlEventRef nearest = {0};
    WlTime least = G_MAXINT64;
    for (guint s = 0; s < streams->len; s++) {
        const WlStream *stream = streams->pdata[s];
        guint32 after = wl_stream_count_before(stream, time);
        for (guint32 i = after - (after > 0); i <= after && i < stream->length; i++) {
            WlTime distance = ABS(wl_stream_time(stream, i) - time);
            if (distance < least) {
                least = distance;
                nearest = (WlEventRef){stream, i};
            }
        }
    }
    return nearest;
}

int wl_cpu_of_row(const WlScene *scene, const WlRow *row, WlTime time)
{
    WlRowKey key = wl_row_key(row);
    if (key.kind->scope == WL_SCOPE_CPU)
        return (int)key.id;
    if (key.kind != scene->kinds->task && key.kind != scene->kinds->vcpu)
        return -1;
    const WlTask *task = wl_trace_task(wl_scene_trace_of(scene, key.source), key.id);
    guint32 state =
        wl_steps_at(&task->states, time - wl_scene_offset_of(scene, key.source), WL_STATE_UNKNOWN);
    return wl_span_class(state) == WL_STATE_RUNNING ? (int)wl_span_payload(state) : -1;
}

static WlTime nearest_step(const WlSteps *steps, WlTime time)
{
    guint32 step = wl_steps_find(steps, time);
    if (step == WL_NO_STEP)
        return steps->length ? steps->times[0] : WL_NO_TIME;
    WlTime before = steps->times[step], after = wl_steps_end(steps, step);
    return time - before <= after - time ? before : after;
}

WlTime wl_snap_time(const WlScene *scene, const WlRow *row, WlTime time, WlTime reach)
{
    WlRowKey key = row ? wl_row_key(row) : (WlRowKey){0, scene->kinds->latency, 0};
    const WlTrace *trace = wl_scene_trace_of(scene, key.source);
    WlTime offset = wl_scene_offset_of(scene, key.source), own = time - offset;
    WlTime found = key.kind == scene->kinds->task
                       ? nearest_step(&wl_trace_task(trace, key.id)->states, own)
                       : WL_NO_TIME;
    if (found >= own - reach && found <= own + reach)
        return found + offset;
    WlEventRef event =
        wl_find_nearest_event(trace, own, key.kind->scope == WL_SCOPE_CPU ? (int)key.id : -1);
    found = event.stream ? wl_stream_time(event.stream, event.index) : WL_NO_TIME;
    return found >= own - reach && found <= own + reach ? found + offset : time;
}

/* How many of the stream's events lie before this row of the order. */
static guint32 count_before_row(const WlStream *stream, WlEventRef at, WlTime time)
{
    if (stream == at.stream)
        return at.index;
    return wl_stream_count_before(stream, time + (at.stream && stream->id < at.stream->id));
}

static gboolean find_in_stream(const WlStream *stream, int pid, gint64 start, int direction,
                               guint32 *index)
{
    if (start < 0 || start >= stream->length)
        return FALSE;
    const WlRun *runs = (const WlRun *)stream->runs->data;
    for (gint64 run = wl_stream_find_run(stream, start); run >= 0 && run < stream->runs->len;
         run += direction) {
        if (runs[run].pid == pid) {
            *index = CLAMP(start, runs[run].first, wl_stream_run_end(stream, run) - 1);
            return TRUE;
        }
    }
    return FALSE;
}

WlEventRef wl_find_task_event(const WlTrace *trace, const WlTask *task, WlEventRef at, WlTime time,
                              int direction)
{
    /* Outside its life, the pid is another task's. */
    if (time < task->born || time > task->died) {
        time = time < task->born ? task->born : task->died + 1;
        at.stream = NULL;
    }
    WlEventRef best = {0};
    WlTime best_time = 0;
    for (guint s = 0; s < trace->streams->len; s++) {
        const WlStream *stream = wl_trace_stream(trace, s);
        gint64 start = count_before_row(stream, at, time);
        start += direction < 0 ? -1 : stream == at.stream;
        guint32 index;
        if (!find_in_stream(stream, task->pid, start, direction, &index))
            continue;
        WlTime found = wl_stream_time(stream, index);
        if (found >= task->born && found <= task->died &&
            (!best.stream || (direction < 0 ? found >= best_time : found < best_time))) {
            best = (WlEventRef){stream, index};
            best_time = found;
        }
    }
    return best;
}

guint32 wl_find_task_state(const WlTask *task, WlTime time, int direction, gboolean only_wakes)
{
    const WlSteps *states = &task->states;
    guint32 here = wl_steps_find(states, time - (direction < 0));
    gint64 step = (here == WL_NO_STEP ? -1 : (gint64)here) + (direction > 0);
    for (; step >= 0 && step < states->length; step += direction)
        if (!only_wakes || wl_span_class(states->values[step]) == WL_STATE_WOKEN)
            return step;
    return WL_NO_STEP;
}
