#include "kernel/whereabouts.h"

#include "kernel/span-sources.h"
#include "kernel/stacks.h"
#include "kernel/syscall-fields.h"

/* How far back to look for the system call that a task is in. */
#define MOST_EVENTS_BACK 4096
#define MOST_STATES_BACK 1024
/* A range with more is not examined. */
#define MOST_EVENTS 50000
#define LEAST_SAMPLES 3

static const char *const futex_calls[] = {"futex", "futex_time64", "futex_wait", NULL};

/* The task's last system call event in a run on `cpu`. */
static gboolean search_run(const WlTrace *trace, const WlTask *task, guint cpu, WlRange run,
                           int *effort, WlEventRef *found)
{
    WlRoleFunc role_of = wl_span_roles(trace, WL_SPANS_SYSCALL);
    const GPtrArray *streams = trace->cpus[cpu].streams;
    for (guint i = 0; i < streams->len; i++) {
        const WlStream *stream = streams->pdata[i];
        guint32 first = wl_stream_count_before(stream, run.from, 0);
        for (guint32 index = wl_stream_count_before(stream, run.to + 1, first);
             index-- > first && --*effort > 0;) {
            *found = (WlEventRef){stream, index};
            if (role_of(wl_type_of_event(trace, *found)) &&
                wl_stream_pid(stream, index) == task->pid)
                return TRUE;
        }
    }
    return FALSE;
}

/* Sets `futex` if the call is on one. */
static WlName syscall_at(const WlTrace *trace, const WlTask *task, guint32 step, WlTime time,
                         guint64 *futex)
{
    const WlSteps *states = &task->states;
    if (wl_span_events(trace, WL_SPANS_SYSCALL) == 0 || step >= states->length)
        return WL_NO_NAME;
    int effort = MOST_EVENTS_BACK;
    for (guint32 at = step + 1; at-- > step - MIN(step, MOST_STATES_BACK) && effort > 0;) {
        WlRange run = {states->times[at], MIN(wl_steps_end(states, at), time)};
        WlEventRef ref;
        if (wl_span_class(states->values[at]) == WL_STATE_UNKNOWN)
            break;
        if (wl_span_class(states->values[at]) != WL_STATE_RUNNING ||
            !search_run(trace, task, wl_span_payload(states->values[at]), run, &effort, &ref))
            continue;
        if (wl_trace_is_blind(trace, wl_stream_time(ref.stream, ref.index), time))
            break;
        g_autoptr(WlPass) pass =
            wl_pass_new(trace, wl_span_roles(trace, WL_SPANS_SYSCALL), task, (WlRange){time, time});
        WlSpanEdge edge = wl_read_span_edge(wl_span_plan(trace, WL_SPANS_SYSCALL), pass, ref, NULL);
        if (edge.kind != WL_SPAN_EDGE_ENTER || !edge.name)
            break;
        if (g_strv_contains(futex_calls, wl_names_get(trace->names, edge.name)) &&
            !wl_pass_number(pass, "uaddr", (gint64 *)futex))
            *futex = wl_syscall_read_arguments(pass).values[0];
        return edge.name;
    }
    return WL_NO_NAME;
}

char *wl_sleep_place(const WlTrace *trace, const WlTask *task, guint32 step)
{
    if (step >= task->states.length)
        return NULL;
    guint64 futex = 0;
    WlName call = syscall_at(trace, task, step, task->states.times[step], &futex);
    g_autofree char *name = futex ? g_strdup_printf("%s 0x%" G_GINT64_MODIFIER "x",
                                                    wl_names_get(trace->names, call), futex)
                                  : g_strdup(call ? wl_names_get(trace->names, call) : NULL);
    WlEventRef ref;
    if (!wl_trace_has_stacks(trace) || !wl_find_switch_out(trace, task, step, &ref))
        return g_strdup(name);

    g_autoptr(WlPass) pass =
        wl_pass_new(trace, wl_span_roles(trace, WL_SPANS_OFF_CPU), task, (WlRange){0, 0});
    g_autoptr(GPtrArray) frames =
        wl_event_stack(trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass), ref);
    const char *function = wl_blocking_function(frames);
    /* A bare address would pass for one of the call's arguments. */
    if (function && g_str_has_prefix(function, "0x"))
        function = NULL;
    return name && function ? g_strdup_printf("%s (%s)", name, function)
                            : g_strdup(name ? name : function);
}

typedef struct {
    const WlTrace *trace;
    const WlTask *task;
    WlRange range;
    GHashTable *amounts; /* By name. */
    gint64 n_samples;
} Search;

typedef struct {
    gint64 amount;
    guint level;
} Amount;

static WlTime time_in(const Search *search, WlTime from, WlTime to)
{
    from = MAX(from, search->range.from);
    to = MIN(to, search->range.to);
    if (from >= to)
        return 0;
    return to - from - wl_time_off_cpu(search->trace, search->task, from, to);
}

static void add_span(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data)
{
    Search *search = data;
    for (guint level = 0; level < span->level; level++)
        if (outer[level].name == span->name)
            return;
    Amount *sum = g_hash_table_lookup(search->amounts, GUINT_TO_POINTER(span->name));
    if (!sum)
        g_hash_table_insert(search->amounts, GUINT_TO_POINTER(span->name), sum = g_new0(Amount, 1));
    gboolean is_sample = span->seen == WL_SEEN_INSTANT && span->value > 0;
    search->n_samples += is_sample;
    sum->amount += is_sample ? 1 : time_in(search, span->start, span->end);
    sum->level = MAX(sum->level, span->level);
}

/* Of the spans that fill over half, the innermost says the most. */
static gboolean try_source(Search *search, WlSpanSource source, WlOccupation *found)
{
    g_autoptr(GHashTable) amounts = search->amounts =
        g_hash_table_new_full(NULL, NULL, NULL, g_free);
    WlSpanQuery query = {
        .source = source, .task = search->task, .range = search->range, .local = TRUE};
    wl_each_span(search->trace, &query, add_span, search);
    gint64 whole = source == WL_SPANS_SAMPLE
                       ? search->n_samples
                       : time_in(search, search->range.from, search->range.to);
    if (source == WL_SPANS_SAMPLE && whole < LEAST_SAMPLES)
        return FALSE;

    const Amount *best = NULL;
    GHashTableIter iter;
    gpointer name, value;
    for (g_hash_table_iter_init(&iter, amounts); g_hash_table_iter_next(&iter, &name, &value);) {
        const Amount *sum = value;
        if (sum->amount > whole / 2 && (!best || sum->level > best->level)) {
            best = sum;
            *found = (WlOccupation){GPOINTER_TO_UINT(name), source, sum->amount, whole};
        }
    }
    return best != NULL;
}

gboolean wl_main_occupation(const WlTrace *trace, const WlTask *task, WlRange range,
                            WlOccupation *found)
{
    static const WlSpanSource sources[] = {WL_SPANS_SAMPLE, WL_SPANS_SYSCALL, WL_SPANS_CALL,
                                           WL_SPANS_WORK, WL_SPANS_PROBE};
    Search search = {trace, task, range, NULL, 0};
    if (wl_trace_is_blind(trace, range.from, range.to) ||
        wl_order_count_before(trace, range.to) - wl_order_count_before(trace, range.from) >
            MOST_EVENTS)
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        if (wl_span_events(trace, sources[i]) > 0 && try_source(&search, sources[i], found))
            return TRUE;

    /* One call may fill the range and leave no event in it. */
    const WlSteps *states = &task->states;
    WlName call =
        syscall_at(trace, task, wl_steps_find(states, range.from), range.from, &(guint64){0});
    WlTime whole = time_in(&search, range.from, range.to);
    if (!call || whole == 0)
        return FALSE;
    g_autoptr(WlPass) pass =
        wl_pass_new(trace, wl_span_roles(trace, WL_SPANS_SYSCALL), task, range);
    *found = (WlOccupation){call, WL_SPANS_SYSCALL, whole, whole};
    return !wl_pass_next(pass, &(WlSighting){0});
}
