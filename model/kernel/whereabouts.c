#include "kernel/whereabouts.h"

#include "kernel/scan.h"
#include "kernel/span-sources.h"
#include "kernel/stacks.h"
#include "kernel/syscall-fields.h"

/* How far back to look for the system call that a task is in. */
#define MOST_STATES_BACK 1024
/* A range with more is not examined. */
#define MOST_EVENTS 50000
#define LEAST_SAMPLES 3
#define SHOWN_FRAMES 4
#define MOST_STACKS 32

static const char *const futex_calls[] = {"futex", "futex_time64", "futex_wait", NULL};

static gpointer make_syscall_roles(const WlTrace *trace, guint key)
{
    return wl_roles_by_function(trace, wl_span_roles(trace, WL_SPANS_SYSCALL));
}

WlSyscall wl_syscall_at(const WlTrace *trace, WlPass *pass, const WlTask *task, WlTime time,
                        guint reach)
{
    static const WlDerived roles = {make_syscall_roles, g_free};
    WlSighting last;
    if (!wl_scan_back(trace, wl_trace_derive(trace, &roles, 0), task, time, reach, &last))
        return (WlSyscall){0};
    WlSpanEdge edge =
        wl_read_span_edge(wl_span_plan(trace, WL_SPANS_SYSCALL), pass, last.ref, NULL);
    if (edge.kind != WL_SPAN_EDGE_ENTER)
        return (WlSyscall){0};
    if (!g_strv_contains(futex_calls, wl_names_get(trace->names, edge.name)))
        return (WlSyscall){.name = edge.name};
    static const char *const fields[] = {"uaddr", "op", "val"};
    WlSyscallArguments arguments = wl_syscall_read_arguments(pass);
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        wl_pass_number(pass, fields[i], (gint64 *)&arguments.values[i]);
    return (WlSyscall){edge.name, arguments.values[0], arguments.values[1], arguments.values[2]};
}

/* "fsync" of "__x64_sys_fsync" and of "ksys_fsync"; else NULL. */
static const char *call_of_frame(const char *frame)
{
    const char *mark = strstr(frame, "_sys_");
    if (g_str_has_prefix(frame, "ksys_"))
        return frame + strlen("ksys_");
    return mark && g_str_has_prefix(frame, "__") ? mark + strlen("_sys_") : NULL;
}

WlName wl_syscall_of_stack(const WlTrace *trace, const GPtrArray *frames)
{
    for (guint i = frames->len; i-- > 0;) {
        const char *call = call_of_frame(frames->pdata[i]);
        if (call)
            return wl_names_add(trace->names, call, wl_function_stem(call));
    }
    return WL_NO_NAME;
}

static gboolean has_any(const char *name, const char *const *fragments)
{
    for (; *fragments; fragments++)
        if (strstr(name, *fragments))
            return TRUE;
    return FALSE;
}

/* Leaves out the interrupt that took the stack, and the way into the kernel. */
static char *describe_frames(const GPtrArray *frames)
{
    static const char *const interrupt[] = {"sysvec_",   "_interrupt",     "_64_irq", "el1_irq",
                                            "__irq_svc", "try_to_wake_up", NULL};
    static const char *const entry[] = {"do_syscall",     "entry_SYS",     "x64_sys_call", "el0",
                                        "invoke_syscall", "ret_from_fork", "0x",           NULL};
    guint first = 0, shown = 0;
    for (guint i = 0; i < frames->len; i++)
        first = has_any(frames->pdata[i], interrupt) ? i + 1 : first;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = first; i < frames->len && !has_any(frames->pdata[i], entry); i++) {
        const char *call = call_of_frame(frames->pdata[i]), *name = call ? call : frames->pdata[i];
        if (shown++ < SHOWN_FRAMES || call)
            g_string_append_printf(text, "%s%.*s", shown > 1 ? " ← " : "",
                                   (int)wl_function_stem(name), name);
        if (call)
            break;
    }
    return text->len ? g_strdup(text->str) : NULL;
}

WL_DEFINE_ROLES(stack_roles, "kernel_stack")

char *wl_interrupted_code(const WlTrace *trace, const WlTask *task, int cpu, WlRange range)
{
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WlScan scan = wl_scan(trace, stack_roles(trace), cpu, task, range);
    char *commonest = NULL;
    int most = 0;
    WlSighting at;
    for (guint i = 0; i < MOST_STACKS && wl_scan_next(&scan, &at); i++) {
        g_autoptr(GPtrArray) frames =
            wl_event_stack(trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass), at.ref);
        char *code = describe_frames(frames);
        int count = code ? GPOINTER_TO_INT(g_hash_table_lookup(counts, code)) + 1 : 0;
        if (count > most) {
            g_free(commonest);
            commonest = g_strdup(code);
            most = count;
        }
        if (code)
            g_hash_table_insert(counts, code, GINT_TO_POINTER(count));
    }
    return commonest;
}

typedef struct {
    gint64 amount;
    guint level;
} Amount;

typedef struct {
    const WlTrace *trace;
    const WlTask *task;
    WlRange range;
    GHashTable *amounts; /* By name. */
    gint64 n_samples;
    Amount *last_entered;
    WlTime last_entry;
} Search;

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
    /* The function tracer gives only entries, so each lasts until the next. */
    if (span->seen == WL_SEEN_INSTANT && !is_sample) {
        if (search->last_entered)
            search->last_entered->amount += time_in(search, search->last_entry, span->start);
        search->last_entered = sum;
        search->last_entry = span->start;
    }
    sum->level = MAX(sum->level, span->level);
}

/* Of the spans that fill over half, the innermost says the most. */
static gboolean try_source(Search *search, WlSpanSource source, WlOccupation *found)
{
    g_autoptr(GHashTable) amounts = search->amounts =
        g_hash_table_new_full(NULL, NULL, NULL, g_free);
    search->last_entered = NULL;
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

WL_DEFINE_ROLES(work_roles, "workqueue_execute_start", "workqueue_execute_end")

/* One that began early in the range or before it, and whose end is not in it. */
static WlName open_work_item(const WlTrace *trace, WlPass *pass, const WlTask *task, int cpu,
                             WlRange range)
{
    WlSighting last;
    if (!wl_scan_last(wl_scan(trace, work_roles(trace), cpu, task,
                              (WlRange){range.from - WL_SECOND, range.to}),
                      &last) ||
        last.role != 1 || last.time > range.from + wl_range_length(range) / 4)
        return WL_NO_NAME;
    wl_pass_read(pass, last.ref);
    return wl_pass_function(pass, "function");
}

gboolean wl_main_occupation(const WlTrace *trace, const WlTask *task, int cpu, WlRange range,
                            WlOccupation *found)
{
    static const WlSpanSource sources[] = {WL_SPANS_SAMPLE, WL_SPANS_SYSCALL, WL_SPANS_CALL,
                                           WL_SPANS_WORK, WL_SPANS_PROBE};
    Search search = {.trace = trace, .task = task, .range = range};
    if (wl_trace_is_blind(trace, range.from, range.to) ||
        wl_order_count_before(trace, range.to) - wl_order_count_before(trace, range.from) >
            MOST_EVENTS)
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        if (wl_span_events(trace, sources[i]) > 0 && try_source(&search, sources[i], found))
            return TRUE;

    /* One call may fill the range and leave no event in it. */
    g_autoptr(WlPass) pass =
        wl_pass_new(trace, wl_span_roles(trace, WL_SPANS_SYSCALL), task, range);
    WlName call = wl_syscall_at(trace, pass, task, range.from, MOST_STATES_BACK).name;
    WlTime whole = time_in(&search, range.from, range.to);
    WlName work = call ? WL_NO_NAME : open_work_item(trace, pass, task, cpu, range);
    if (work) {
        *found = (WlOccupation){work, WL_SPANS_WORK, whole, whole};
        return whole > 0;
    }
    if (!call || whole == 0)
        return FALSE;
    *found = (WlOccupation){call, WL_SPANS_SYSCALL, whole, whole};
    return !wl_pass_next(pass, &(WlSighting){0});
}
