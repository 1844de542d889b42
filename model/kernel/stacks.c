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

/* The stacktrace option writes the kernel's stack before the user's, and a trigger after it. */
static WlEventRef find_follower(const WlTrace *trace, WlEventRef owner, const char *name)
{
    const WlStream *stream = owner.stream;
    guint32 end =
        is_only_stack(wl_type_of_event(trace, owner)) ? 0 : MIN(owner.index + 3, stream->length);
    for (WlEventRef next = {stream, owner.index + 1}; next.index < end; next.index++) {
        const WlEventType *type = wl_type_of_event(trace, next);
        if (!is_only_stack(type) || follows_gap(stream, next.index) ||
            wl_stream_pid(stream, next.index) != wl_stream_pid(stream, owner.index))
            break;
        if (g_str_equal(type->name, name))
            return next;
    }
    return (WlEventRef){0};
}

GPtrArray *wl_event_stack(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                          WlEventRef ref)
{
    static const char *const tracing[] = {
        "trace_event_", "__traceiter_",  "perf_trace_",     "ftrace_raw_", "__ftrace_trace",
        "probe_wakeup", "trace_buffer_", "event_triggers_", "stacktrace_", NULL};
    GPtrArray *frames = g_ptr_array_new();
    const WlEventType *own = wl_type_of_event(trace, ref);
    if (wl_event_type_has_stack(own))
        add_frames(frames, decoder, reader, ref);

    WlEventRef kernel = find_follower(trace, ref, "kernel_stack");
    WlEventRef user = find_follower(trace, ref, "user_stack");
    if (kernel.stream)
        add_frames(frames, decoder, reader, kernel);
    if (user.stream)
        add_frames(frames, decoder, reader, user);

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

gsize wl_function_stem(const char *name)
{
    return strstr(name, "+0x") ? strlen(name) : strcspn(name, ".");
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
