#include "kernel/stacks.h"

#include "events/stack.h"

static guint8 stack_role(const WlEventType *type)
{
    return wl_event_type_has_stack(type);
}

gboolean wl_trace_has_stacks(const WlTrace *trace)
{
    return wl_count_events(trace, stack_role) > 0;
}

/* Whether the event is only the stack of the one before it. */
static gboolean is_only_stack(const WlEventType *type)
{
    return g_str_equal(type->name, "kernel_stack") || g_str_equal(type->name, "user_stack");
}

static gboolean starts_with_any(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(name, *prefixes))
            return TRUE;
    return FALSE;
}

static void add_frames(GPtrArray *all, WlDecoder *decoder, WlStackReader *reader, WlEventRef ref)
{
    WlEvent event;
    wl_decoder_read(decoder, ref, &event);
    const GArray *frames = wl_stack_reader_frames(reader, &event);
    for (guint i = 0; i < frames->len; i++)
        g_ptr_array_add(all, (char *)g_array_index(frames, WlStackFrame, i).name);
}

static gboolean follows_gap(const WlStream *stream, guint32 index)
{
    guint low = 0, high = stream->gaps->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(stream->gaps, WlGap, middle).next < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < stream->gaps->len && g_array_index(stream->gaps, WlGap, low).next == index;
}

GPtrArray *wl_event_stack(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                          WlEventRef ref)
{
    static const char *const tracing[] = {
        "trace_event_",   "__traceiter_", "perf_trace_",   "ftrace_raw_",
        "__ftrace_trace", "probe_wakeup", "trace_buffer_", NULL};
    GPtrArray *frames = g_ptr_array_new();
    const WlEventType *own = wl_type_of_event(trace, ref);
    if (wl_event_type_has_stack(own))
        add_frames(frames, decoder, reader, ref);

    int pid = wl_stream_pid(ref.stream, ref.index);
    const char *const followers[] = {"kernel_stack", "user_stack"};
    for (gsize i = 0; i < G_N_ELEMENTS(followers) && !is_only_stack(own); i++) {
        WlEventRef next = {ref.stream, ref.index + 1};
        if (next.index < ref.stream->length &&
            g_str_equal(wl_type_of_event(trace, next)->name, followers[i]) &&
            wl_stream_pid(ref.stream, next.index) == pid && !follows_gap(ref.stream, next.index)) {
            add_frames(frames, decoder, reader, next);
            ref = next;
        }
    }

    /* A sample may really have hit the tracer. */
    guint skipped = 0;
    while (skipped < frames->len && !g_str_equal(own->system, "perf") &&
           starts_with_any(frames->pdata[skipped], tracing))
        skipped++;
    return skipped ? g_ptr_array_remove_range(frames, 0, skipped) : frames;
}

GStrv wl_event_stack_copy(const WlTrace *trace, WlDecoder *decoder, WlEventRef ref)
{
    g_autoptr(WlStackReader) reader = wl_stack_reader_new(trace);
    g_autoptr(GPtrArray) frames = wl_event_stack(trace, decoder, reader, ref);
    g_ptr_array_add(frames, NULL);
    return g_strdupv((GStrv)frames->pdata);
}

const char *wl_blocking_function(const GPtrArray *frames)
{
    static const char *const scheduler[] = {"__schedule",       "schedule",          "io_schedule",
                                            "preempt_schedule", "rt_mutex_schedule", NULL};
    for (guint i = 0; i < frames->len; i++)
        if (!starts_with_any(frames->pdata[i], scheduler))
            return frames->pdata[i];
    return NULL;
}

gboolean wl_find_switch_out(const WlTrace *trace, const WlTask *task, guint32 step, WlEventRef *ref)
{
    const WlSteps *states = &task->states;
    if (step == WL_NO_STEP || step == 0 ||
        wl_span_class(states->values[step - 1]) != WL_STATE_RUNNING)
        return FALSE;
    const GPtrArray *streams = trace->cpus[wl_span_payload(states->values[step - 1])].streams;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        guint32 index = wl_stream_count_before(stream, states->times[step], 0);
        guint32 end = wl_stream_count_before(stream, states->times[step] + 1, index);
        for (; index < end; index++) {
            *ref = (WlEventRef){stream, index};
            if (wl_stream_pid(stream, index) == task->pid &&
                g_str_equal(wl_type_of_event(trace, *ref)->name, "sched_switch"))
                return TRUE;
        }
    }
    return FALSE;
}
