#include "kernel/spans.h"

#include "base/limits.h"
#include "kernel/span-sources.h"
#include "kernel/stacks.h"

/* From a return until its event is written. A greater difference is one of clocks. */
#define MOST_RECORDING_DELAY (100 * WL_MILLISECOND)
#define EVENTS_BETWEEN_CHECKS 4096
#define N_RECENT 64

typedef struct {
    int depth;
    guint16 flags;
} Opening;

/* A task, or a CPU whose events name none. */
typedef struct {
    const WlTask *task;
    WlArray *spans, *openings; /* The open ones, outermost first. */
    WlTime since;              /* Nothing is known of it before this. */
    WlTime last_time;
    int last_cpu;
    guint n_awaited;  /* Open spans that began by the end of the range. */
    WlRange last_run; /* In which it stayed on the CPU, as of the last span to end. */
} Thread;

typedef struct {
    const WlTrace *trace;
    const WlSpanQuery *query;
    WlPass *pass;
    WlSpanSink sink;
    gpointer data;
    GHashTable *threads;
    guint n_awaited; /* Of all threads. */
    gboolean on_local_clock;
} Walk;

WlTime wl_time_off_cpu(const WlTrace *trace, const WlTask *task, WlTime from, WlTime to)
{
    WlDigest digest;
    if (!task || trace->timeless)
        return 0;
    wl_steps_digest(task->is_idle ? &trace->cpus[task->id].tasks : &task->states, from, to, NULL,
                    &digest);
    if (task->is_idle)
        return digest.time[WL_CPU_BUSY];
    WlTime off = 0;
    for (WlState state = WL_STATE_WOKEN; state <= WL_STATE_STOPPED; state++)
        off += digest.time[state];
    return off;
}

static gboolean is_wanted(const WlSpanQuery *query, const WlSpan *span)
{
    return span->start <= query->range.to &&
           (query->overlapping ? span->end : span->start) >= query->range.from;
}

static WlSpan *span_at(const Thread *thread, guint level)
{
    return &g_array_index(thread->spans, WlSpan, level);
}

static const Opening *opening_at(const Thread *thread, guint level)
{
    return &g_array_index(thread->openings, Opening, level);
}

static gboolean is_awaited(const Walk *walk, const WlSpan *span)
{
    return span->entry.stream && span->start <= walk->query->range.to;
}

static WlSpan new_span(const Thread *thread, const WlSighting *at)
{
    return (WlSpan){.start = at->time,
                    .end = at->time,
                    .task = thread->task ? thread->task->id : WL_NO_TASK,
                    .cpu = at->ref.stream->cpu,
                    .level = thread->spans->len};
}

static void push(Walk *walk, Thread *thread, WlSpan span, Opening opening)
{
    thread->n_awaited += is_awaited(walk, &span);
    walk->n_awaited += is_awaited(walk, &span);
    WL_APPEND(thread->spans, span);
    WL_APPEND(thread->openings, opening);
}

static WlSpan pop(Walk *walk, Thread *thread)
{
    WlSpan span = *span_at(thread, thread->spans->len - 1);
    thread->n_awaited -= is_awaited(walk, &span);
    walk->n_awaited -= is_awaited(walk, &span);
    thread->spans->len = thread->openings->len = span.level;
    return span;
}

static void deliver(const Walk *walk, const Thread *thread, const WlSpan *span)
{
    if (span->name && is_wanted(walk->query, span))
        walk->sink(span, (const WlSpan *)thread->spans->data, walk->pass, walk->data);
}

/* Ends all but `kept` of the open spans, whose exits will never come. */
static void cut(Walk *walk, Thread *thread, guint kept, WlTime time)
{
    while (thread->spans->len > kept) {
        WlSpan span = pop(walk, thread);
        span.end = MAX(time, span.start);
        span.seen = WL_SEEN_PARTLY;
        if (span.level > 0)
            span_at(thread, span.level - 1)->inner_unknown = TRUE;
        deliver(walk, thread, &span);
    }
}

/* Stands in for the calls whose entries are missing, down to `depth`. */
static void pad(Walk *walk, Thread *thread, const WlSighting *at, int depth)
{
    for (guint n = thread->spans->len; n < WL_MAX_NESTING; n++) {
        int next = n ? opening_at(thread, n - 1)->depth + 1 : 0;
        if (next > depth)
            return;
        WlSpan span = new_span(thread, at);
        span.start = MAX(n ? span_at(thread, n - 1)->start : WL_NO_TIME, thread->since);
        push(walk, thread, span, (Opening){next, WL_FLAG_ABSENT});
    }
}

/*
 * The kernel lowers the depth before it records an exit, so an interrupt that comes in between has
 * the depth of the call that it is in.
 */
static gboolean interrupts_exit(const Thread *thread, guint level, const WlSpanEdge *edge)
{
    const Opening *opening = opening_at(thread, level);
    return opening->depth == edge->depth &&
           (edge->flags & (WL_INTERRUPT_FLAGS | WL_FLAG_IRQS_OFF)) &&
           !(opening->flags & WL_FLAG_HARDIRQ) && span_at(thread, level)->entry.stream &&
           (level == 0 || opening[-1].depth != opening->depth);
}

static void enter(Walk *walk, Thread *thread, const WlSighting *at, const WlSpanEdge *edge)
{
    WlSpanSource source = walk->query->source;
    guint kept = source == WL_SPANS_SYSCALL || source == WL_SPANS_WORK ? 0 : thread->spans->len;
    while (edge->depth >= 0 && kept > 0 && opening_at(thread, kept - 1)->depth >= edge->depth &&
           !interrupts_exit(thread, kept - 1, edge))
        kept--;
    cut(walk, thread, kept, thread->last_time);
    pad(walk, thread, at, edge->depth - 1);
    /* So deep, exits are being missed, and what is open cannot be trusted. */
    if (thread->spans->len >= WL_MAX_NESTING)
        cut(walk, thread, 0, thread->last_time);

    WlSpan span = new_span(thread, at);
    span.name = edge->name;
    span.value = edge->value;
    span.entry = at->ref;
    /* What an interrupt hits is not its caller. */
    if (span.level > 0 &&
        !(edge->flags & ~opening_at(thread, span.level - 1)->flags & WL_FLAG_HARDIRQ))
        span.caller = span_at(thread, span.level - 1)->name;
    push(walk, thread, span, (Opening){edge->depth, edge->flags});
}

static int find_open(const Thread *thread, const WlSpanEdge *edge)
{
    for (int level = (int)thread->spans->len - 1; level >= 0; level--) {
        WlName name = span_at(thread, level)->name;
        if (opening_at(thread, level)->depth == edge->depth &&
            (!name || !edge->name || name == edge->name))
            return level;
    }
    return -1;
}

/* Makes room for a span whose entry is missing. */
static void open_unseen(Walk *walk, Thread *thread, const WlSighting *at, const WlSpanEdge *edge)
{
    guint kept = walk->query->source == WL_SPANS_SYSCALL ? 0 : thread->spans->len;
    while (edge->depth >= 0 && kept > 0 && opening_at(thread, kept - 1)->depth >= edge->depth)
        kept--;
    cut(walk, thread, MIN(kept, WL_MAX_NESTING - 1), thread->last_time);
    pad(walk, thread, at, MIN(edge->depth, WL_MAX_NESTING - 1) - 1);
    WlSpan span = new_span(thread, at);
    span.start = MAX(thread->last_time, thread->since);
    push(walk, thread, span, (Opening){edge->depth, WL_FLAG_ABSENT});
}

static gboolean runs_at(const WlTask *task, WlTime time)
{
    return task->is_idle || wl_span_class(wl_steps_at(&task->states, time, 0)) == WL_STATE_RUNNING;
}

/* function_graph times its calls itself, on the local clock, and its reports print those times. */
static gboolean take_own_times(const Walk *walk, const Thread *thread, WlSpan *span,
                               const WlSpanEdge *edge)
{
    if (edge->end == WL_NO_TIME)
        return FALSE;
    WlTime length = edge->end - edge->start;
    if (walk->trace->timeless) {
        span->length = length;
        return TRUE;
    }
    WlTime end = walk->on_local_clock && ABS(span->end - edge->end) < MOST_RECORDING_DELAY
                     ? edge->end
                     : span->end;
    if (!span->entry.stream && end - length < thread->since)
        return FALSE;
    /* With the sleep-time option off, they leave out the time off the CPU. */
    WlTime short_by = span->entry.stream ? span->end - span->start - length : 0;
    WlTime off = short_by > 0 ? wl_time_off_cpu(walk->trace, thread->task, span->start, end) : 0;
    if (off > 0 && ABS(short_by - off) < off / 4 && runs_at(thread->task, span->start) &&
        runs_at(thread->task, end))
        return FALSE;
    span->start = end - length;
    span->end = end;
    span->length = length;
    return TRUE;
}

/* Most spans lie within the same run as the one before, which spares them a search. */
static WlTime time_off_cpu_in(const Walk *walk, Thread *thread, const WlSpan *span)
{
    if (span->start >= thread->last_run.from && span->end <= thread->last_run.to)
        return 0;
    const WlSteps *states = thread->task && !thread->task->is_idle ? &thread->task->states : NULL;
    guint32 step = states ? wl_steps_find(states, span->end) : WL_NO_STEP;
    if (step != WL_NO_STEP && wl_span_class(states->values[step]) == WL_STATE_RUNNING)
        thread->last_run = (WlRange){states->times[step], wl_steps_end(states, step)};
    return wl_time_off_cpu(walk->trace, thread->task, span->start, span->end);
}

static void leave(Walk *walk, Thread *thread, const WlSighting *at, const WlSpanEdge *edge)
{
    int level = find_open(thread, edge);
    if (level >= 0)
        cut(walk, thread, level + 1, thread->last_time);
    else
        open_unseen(walk, thread, at, edge);

    WlSpan span = pop(walk, thread);
    span.name = span.name ? span.name : edge->name;
    span.exit = at->ref;
    span.end = at->time;
    span.value = edge->value;
    span.inner_unknown |= !span.entry.stream;
    if (!take_own_times(walk, thread, &span, edge)) {
        span.seen = span.entry.stream ? WL_SEEN_WHOLE : WL_SEEN_PARTLY;
        span.length = span.entry.stream && !walk->trace->timeless ? span.end - span.start : 0;
    }
    if (span.seen == WL_SEEN_WHOLE)
        span.off_cpu = time_off_cpu_in(walk, thread, &span);
    if (span.level > 0) {
        WlSpan *outer = span_at(thread, span.level - 1);
        outer->inner_unknown |= span.seen != WL_SEEN_WHOLE;
        outer->inner = MIN(outer->inner + span.length, WL_TIME_MAX / WL_MAX_NESTING);
        outer->inner_off_cpu = MIN(outer->inner_off_cpu + span.off_cpu, outer->inner);
    }
    deliver(walk, thread, &span);
}

/* Whether events of the thread may have been lost since its last one. */
static gboolean may_have_lost(const Walk *walk, const Thread *thread, WlTime until, int cpu)
{
    WlTime from = thread->last_time;
    if (!wl_trace_is_blind(walk->trace, from, until))
        return FALSE;
    WlDigest digest;
    wl_steps_digest(&walk->trace->cpus[cpu].blind, from, until, NULL, &digest);
    if (cpu != thread->last_cpu || digest.time[1] > 0)
        return TRUE;
    /* Another CPU was blind. That is harmless if the thread stayed here, or the exit can tell. */
    if (!thread->task || thread->task->is_idle || walk->query->source == WL_SPANS_CALL)
        return FALSE;
    const WlSteps *running = &walk->trace->cpus[cpu].tasks;
    guint32 step = wl_steps_find(running, from);
    return step == WL_NO_STEP || wl_steps_end(running, step) < until ||
           running->values[step] != wl_span_value(WL_CPU_BUSY, thread->task->id);
}

static void free_thread(gpointer thread)
{
    wl_array_free(((Thread *)thread)->spans);
    wl_array_free(((Thread *)thread)->openings);
    g_free(thread);
}

static Thread *thread_of(Walk *walk, const WlSighting *at, WlTime pass_start)
{
    int cpu = at->ref.stream->cpu;
    gpointer key = GINT_TO_POINTER(at->task ? (int)at->task->id : -1 - cpu);
    Thread *thread = g_hash_table_lookup(walk->threads, key);
    if (!thread) {
        WlTime since = MAX(pass_start, at->task ? MIN(at->task->born, at->time) : WL_NO_TIME);
        thread = g_new(Thread, 1);
        *thread = (Thread){at->task,
                           wl_array_new(sizeof(WlSpan)),
                           wl_array_new(sizeof(Opening)),
                           since,
                           since,
                           cpu,
                           0,
                           {WL_TIME_MAX, WL_NO_TIME}};
        g_hash_table_insert(walk->threads, key, thread);
    }
    return thread;
}

static void feed(Walk *walk, Thread *thread, const WlSpanPlan *plan, const WlSighting *at)
{
    guint depth = thread->spans->len;
    gboolean lost = may_have_lost(walk, thread, at->time, at->ref.stream->cpu);
    WlSpanEdge edge = wl_read_span_edge(plan, walk->pass, at->ref,
                                        depth && !lost ? span_at(thread, depth - 1) : NULL);
    if (edge.kind == WL_SPAN_EDGE_IGNORED)
        return;
    if (edge.kind == WL_SPAN_EDGE_INSTANT) {
        WlSpan span = new_span(thread, at);
        span.name = edge.name;
        span.caller = edge.caller;
        span.value = edge.value;
        span.entry = at->ref;
        span.seen = WL_SEEN_INSTANT;
        deliver(walk, thread, &span);
        return;
    }
    if (lost) {
        cut(walk, thread, 0, thread->last_time);
        thread->since = at->time;
    }
    if (edge.kind == WL_SPAN_EDGE_ENTER)
        enter(walk, thread, at, &edge);
    else
        leave(walk, thread, at, &edge);
    thread->last_time = at->time;
    thread->last_cpu = at->ref.stream->cpu;
}

static void finish(Walk *walk, WlTime pass_end)
{
    GHashTableIter iter;
    gpointer value;
    for (g_hash_table_iter_init(&iter, walk->threads);
         g_hash_table_iter_next(&iter, NULL, &value);) {
        Thread *thread = value;
        WlTime end = MIN(pass_end, thread->task ? thread->task->died : thread->last_time);
        gboolean lost = may_have_lost(walk, thread, end, thread->last_cpu);
        cut(walk, thread, 0, lost ? thread->last_time : end);
    }
}

static gboolean goes_on(const Walk *walk, guint64 *count)
{
    return ++*count % EVENTS_BETWEEN_CHECKS != 0 ||
           wl_job_advance(walk->query->job, EVENTS_BETWEEN_CHECKS);
}

static void pair_events(Walk *walk, WlRange scanned)
{
    const WlSpanPlan *plan = wl_span_plan(walk->trace, walk->query->source);
    Thread *recent_threads[N_RECENT] = {0};
    walk->threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread);
    guint64 count = 0;
    for (WlSighting at; goes_on(walk, &count) && wl_pass_next(walk->pass, &at);) {
        gboolean is_past = at.time > walk->query->range.to;
        if (is_past && walk->n_awaited == 0)
            break;
        Thread **recent = &recent_threads[at.task ? at.task->id % N_RECENT : 0];
        if (!at.task || !*recent || (*recent)->task != at.task)
            *recent = thread_of(walk, &at, MAX(scanned.from, walk->trace->start));
        Thread *thread = *recent;
        if (!is_past || thread->n_awaited > 0)
            feed(walk, thread, plan, &at);
    }
    finish(walk, MIN(scanned.to, walk->trace->end));
    g_hash_table_unref(walk->threads);
}

static void follow_switches(Walk *walk)
{
    guint64 count = 0;
    for (WlSighting at; goes_on(walk, &count) && wl_pass_next(walk->pass, &at);) {
        const WlSteps *states = at.task ? &at.task->states : NULL;
        guint32 first = states ? wl_steps_find(states, at.time) : WL_NO_STEP, next = first;
        if (first == WL_NO_STEP || states->times[first] != at.time)
            continue;
        while (next < states->length && wl_span_class(states->values[next]) >= WL_STATE_WOKEN &&
               wl_span_class(states->values[next]) <= WL_STATE_STOPPED)
            next++;
        WlSpan span = {.start = at.time,
                       .end = next < states->length ? states->times[next] : walk->trace->end,
                       .entry = at.ref,
                       .task = at.task->id,
                       .cpu = at.ref.stream->cpu,
                       .seen = WL_SEEN_PARTLY};
        if (next == first || !is_wanted(walk->query, &span))
            continue;
        if (next < states->length && wl_span_class(states->values[next]) == WL_STATE_RUNNING &&
            !at.task->partial && !wl_trace_is_blind(walk->trace, span.start, span.end)) {
            span.seen = WL_SEEN_WHOLE;
            span.length = span.off_cpu = span.end - span.start;
        }
        WlState state = wl_span_class(states->values[first]);
        g_autoptr(GPtrArray) frames = wl_event_stack(walk->trace, wl_pass_decoder(walk->pass),
                                                     wl_pass_stack_reader(walk->pass), at.ref);
        const char *site = state == WL_STATE_PREEMPTED ? NULL : wl_blocking_function(frames);
        span.name = wl_pass_name(walk->pass, site ? site : wl_state_label(state));
        span.value = state;
        walk->sink(&span, NULL, walk->pass, walk->data);
    }
}

void wl_each_span(const WlTrace *trace, const WlSpanQuery *query, WlSpanSink sink, gpointer data)
{
    WlSpanSource source = query->source;
    WlRange scanned = query->range;
    if (!query->local && source != WL_SPANS_SAMPLE) {
        /* A call's caller may have been entered at any earlier time. */
        if (query->overlapping || source == WL_SPANS_CALL)
            scanned.from = WL_NO_TIME;
        if (source != WL_SPANS_OFF_CPU)
            scanned.to = WL_TIME_MAX;
    }
    g_autoptr(WlPass) pass =
        wl_pass_new_share(trace, wl_span_roles(trace, source), query->task, scanned, query->share);
    Walk walk = {.trace = trace,
                 .query = query,
                 .pass = pass,
                 .sink = sink,
                 .data = data,
                 .on_local_clock = !trace->clock || g_str_equal(trace->clock, "local")};
    if (query->share.count == 0)
        wl_job_begin_stage(query->job, 1, wl_span_events(trace, source));
    if (source == WL_SPANS_OFF_CPU && !wl_has_off_cpu_samples(trace))
        follow_switches(&walk);
    else
        pair_events(&walk, scanned);
}
