#include "kernel/stacks.h"

#include "kernel/scan.h"

/* How long after its event a user stack may be taken, if nothing comes between. */
#define LATEST_USER_STACK (50 * WL_MILLISECOND)

static guint8 stack_role(const WlEventType *type)
{
    return wl_event_type_has_stack(type);
}

guint64 wl_count_stacks(const WlTrace *trace)
{
    return wl_count_events(trace, stack_role);
}

gboolean wl_trace_has_stacks(const WlTrace *trace)
{
    return wl_count_stacks(trace) > 0;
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

static void add_frames(GArray *all, WlDecoder *decoder, WlStackReader *reader, WlEventRef ref)
{
    WlEvent event;
    wl_decoder_read(decoder, ref, &event);
    const GArray *frames = wl_stack_reader_frames(reader, &event);
    g_array_append_vals(all, frames->data, frames->len);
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

WL_DEFINE_ROLES(switch_roles, "sched_switch")
WL_DEFINE_ROLES(waking_roles, "sched_waking")
WL_DEFINE_ROLES(switch_stack_roles, "switch_frames")
WL_DEFINE_ROLES(waking_stack_roles, "waking_frames")

/* The recorder takes a user stack just after the event, into a buffer of its own. */
static WlEventRef find_recorded_stack(const WlTrace *trace, WlEventRef owner)
{
    const char *name = wl_type_of_event(trace, owner)->name;
    gboolean is_switch = g_str_equal(name, "sched_switch");
    if (!is_switch && !g_str_equal(name, "sched_waking"))
        return (WlEventRef){0};
    int cpu = owner.stream->cpu;
    WlTime time = wl_stream_time(owner.stream, owner.index);
    const WlRoles *stacks = is_switch ? switch_stack_roles(trace) : waking_stack_roles(trace);
    WlSighting stack, next;
    if (!wl_scan_first(wl_scan(trace, stacks, cpu, NULL, (WlRange){time, time + LATEST_USER_STACK}),
                       &stack) ||
        wl_stream_pid(stack.ref.stream, stack.ref.index) !=
            wl_stream_pid(owner.stream, owner.index) ||
        wl_scan_first(wl_scan(trace, is_switch ? switch_roles(trace) : waking_roles(trace), cpu,
                              NULL, (WlRange){time + 1, stack.time}),
                      &next))
        return (WlEventRef){0};
    return stack.ref;
}

GArray *wl_event_frames(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                        WlEventRef ref)
{
    static const char *const tracing[] = {
        "trace_event_", "__traceiter_",  "perf_trace_",     "ftrace_raw_", "__ftrace_trace",
        "probe_wakeup", "trace_buffer_", "event_triggers_", "stacktrace_", NULL};
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(WlStackFrame));
    const WlEventType *own = wl_type_of_event(trace, ref);
    WlEventRef whole = wl_event_type_has_stack(own) ? ref : find_recorded_stack(trace, ref);
    WlEventRef kernel = find_follower(trace, ref, "kernel_stack");
    WlEventRef user = find_follower(trace, ref, "user_stack");
    if (whole.stream)
        add_frames(frames, decoder, reader, whole);
    if (kernel.stream && frames->len == 0)
        add_frames(frames, decoder, reader, kernel);
    if (user.stream && !whole.stream)
        add_frames(frames, decoder, reader, user);

    /* A sample may really have hit the tracer. */
    guint skipped = 0;
    while (skipped < frames->len && !g_str_equal(own->system, "perf") &&
           starts_with_any(g_array_index(frames, WlStackFrame, skipped).name, tracing))
        skipped++;
    return skipped ? g_array_remove_range(frames, 0, skipped) : frames;
}

GPtrArray *wl_event_stack(const WlTrace *trace, WlDecoder *decoder, WlStackReader *reader,
                          WlEventRef ref)
{
    g_autoptr(GArray) frames = wl_event_frames(trace, decoder, reader, ref);
    GPtrArray *names = g_ptr_array_sized_new(frames->len + 1);
    for (guint i = 0; i < frames->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(frames, WlStackFrame, i).name);
    return names;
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
        guint32 index = wl_stream_count_before(stream, states->times[step]);
        guint32 end = wl_stream_count_before(stream, states->times[step] + 1);
        for (; index < end; index++) {
            *ref = (WlEventRef){stream, index};
            if (wl_stream_pid(stream, index) == task->pid &&
                g_str_equal(wl_type_of_event(trace, *ref)->name, "sched_switch"))
                return TRUE;
        }
    }
    return FALSE;
}
