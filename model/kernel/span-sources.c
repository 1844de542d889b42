#include "kernel/span-sources.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"
#include "events/stack.h"
#include "kernel/raw-syscalls.h"
#include "kernel/stacks.h"
#include "kernel/syscall-fields.h"

struct WlSpanPlan {
    const WlTrace *trace;
    WlSpanSource source;
    guint8 *kinds;            /* WlSpanEdgeKind, by type id. */
    WlName *names;            /* Likewise. */
    const WlRawSyscalls *raw; /* NULL unless the events give only numbers. */
};

static guint8 by_names(const WlEventType *type, const char *enter, const char *leave)
{
    return g_str_equal(type->name, enter)   ? WL_SPAN_EDGE_ENTER
           : g_str_equal(type->name, leave) ? WL_SPAN_EDGE_LEAVE
                                            : WL_SPAN_EDGE_IGNORED;
}

static guint8 call_role(const WlEventType *type)
{
    return g_str_equal(type->name, "function") ? WL_SPAN_EDGE_INSTANT
           : g_str_equal(type->name, "fgraph_retaddr_entry")
               ? WL_SPAN_EDGE_ENTER
               : by_names(type, "funcgraph_entry", "funcgraph_exit");
}

static guint8 raw_syscall_role(const WlEventType *type)
{
    return by_names(type, "sys_enter", "sys_exit");
}

static guint8 named_syscall_role(const WlEventType *type)
{
    return g_str_has_prefix(type->name, "sys_enter_")  ? WL_SPAN_EDGE_ENTER
           : g_str_has_prefix(type->name, "sys_exit_") ? WL_SPAN_EDGE_LEAVE
                                                       : WL_SPAN_EDGE_IGNORED;
}

static guint8 probe_role(const WlEventType *type)
{
    return wl_event_type_find_field(type, "__probe_ip")     ? WL_SPAN_EDGE_ENTER
           : wl_event_type_find_field(type, "__probe_func") ? WL_SPAN_EDGE_LEAVE
                                                            : WL_SPAN_EDGE_IGNORED;
}

static guint8 work_role(const WlEventType *type)
{
    return by_names(type, "workqueue_execute_start", "workqueue_execute_end");
}

static guint8 timer_role(const WlEventType *type)
{
    return by_names(type, "hrtimer_expire_entry", "hrtimer_expire_exit") |
           by_names(type, "timer_expire_entry", "timer_expire_exit");
}

static guint8 switch_role(const WlEventType *type)
{
    return g_str_equal(type->name, "sched_switch");
}

static guint8 off_cpu_sample_role(const WlEventType *type)
{
    return g_str_equal(type->name, WL_PERF_OFF_CPU_EVENT) ? WL_SPAN_EDGE_INSTANT
                                                          : WL_SPAN_EDGE_IGNORED;
}

static guint8 sample_role(const WlEventType *type)
{
    return g_str_equal(type->system, "perf") && wl_event_type_has_stack(type) &&
                   !off_cpu_sample_role(type)
               ? WL_SPAN_EDGE_INSTANT
               : WL_SPAN_EDGE_IGNORED;
}

gboolean wl_has_off_cpu_samples(const WlTrace *trace)
{
    return wl_count_events(trace, off_cpu_sample_role) > 0;
}

WlRoleFunc wl_span_roles(const WlTrace *trace, WlSpanSource source)
{
    static const WlRoleFunc roles[WL_N_SPAN_SOURCES] = {
        call_role, raw_syscall_role, probe_role, work_role, timer_role, switch_role, sample_role,
    };
    /* With both kinds recorded, each call would count twice. */
    if (source == WL_SPANS_SYSCALL &&
        wl_count_events(trace, named_syscall_role) >= wl_count_events(trace, raw_syscall_role))
        return named_syscall_role;
    return source == WL_SPANS_OFF_CPU && wl_has_off_cpu_samples(trace) ? off_cpu_sample_role
                                                                       : roles[source];
}

static gpointer count_events(const WlTrace *trace, guint source)
{
    guint64 count = wl_count_events(trace, wl_span_roles(trace, source));
    return g_memdup2(&count, sizeof count);
}

guint64 wl_span_events(const WlTrace *trace, WlSpanSource source)
{
    static const WlDerived derived = {count_events, g_free};
    return *(const guint64 *)wl_trace_derive(trace, &derived, source);
}

gboolean wl_trace_has_spans(const WlTrace *trace, WlSpanSource source)
{
    return wl_span_events(trace, source) > 0 &&
           (source != WL_SPANS_OFF_CPU || wl_trace_has_stacks(trace));
}

static WlName add_name(const WlTrace *trace, const char *text)
{
    return wl_names_add(trace->names, text, strlen(text));
}

/* The function of each type's first event. */
static WlName *find_probed_functions(const WlTrace *trace, const WlSpanPlan *plan)
{
    WlName *functions = g_new0(WlName, trace->types->len + 1);
    g_autofree guint8 *met = g_new0(guint8, trace->types->len + 1);
    guint left = 0;
    for (guint id = 0; id < trace->types->len; id++)
        left += plan->kinds[id] != WL_SPAN_EDGE_IGNORED;
    g_autoptr(WlPass) pass = wl_pass_new(trace, probe_role, NULL, WL_ALL_TIME);
    for (WlSighting at; left > 0 && wl_pass_next(pass, &at);) {
        guint id = wl_type_of_event(trace, at.ref)->id;
        if (met[id])
            continue;
        met[id] = TRUE;
        left--;
        wl_pass_read(pass, at.ref);
        functions[id] =
            wl_pass_function(pass, at.role == WL_SPAN_EDGE_ENTER ? "__probe_ip" : "__probe_func");
    }
    return functions;
}

static gboolean names_return_of(const char *leave, const char *enter)
{
    static const char *const suffixes[] = {"_ret", "_return", "__return", NULL};
    return g_str_has_prefix(leave, enter) && g_strv_contains(suffixes, leave + strlen(enter));
}

/* A return probe goes by the name of its entry probe. One without the other gives instants. */
static void pair_probes(const WlTrace *trace, WlSpanPlan *plan)
{
    g_autofree WlName *functions = find_probed_functions(trace, plan);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint id = 0; id < trace->types->len; id++)
        if (plan->kinds[id] == WL_SPAN_EDGE_ENTER)
            g_array_append_val(entries, id);
    for (guint id = 0; id < trace->types->len; id++) {
        guint best = 0;
        for (guint i = 0; plan->kinds[id] == WL_SPAN_EDGE_LEAVE && i < entries->len; i++) {
            guint entry = g_array_index(entries, guint, i);
            guint likeness =
                2 * (functions[id] && functions[id] == functions[entry]) +
                names_return_of(wl_trace_type(trace, id)->name, wl_trace_type(trace, entry)->name);
            if (likeness > best)
                plan->names[id] = plan->names[entry];
            best = MAX(best, likeness);
        }
        if (best > 0)
            g_hash_table_add(paired, GUINT_TO_POINTER(plan->names[id]));
    }
    for (guint id = 0; id < trace->types->len; id++)
        if (plan->kinds[id] && !g_hash_table_contains(paired, GUINT_TO_POINTER(plan->names[id])))
            plan->kinds[id] = WL_SPAN_EDGE_INSTANT;
}

/* Entries whose exits were not recorded have no length. */
static void demote_unpaired(const WlTrace *trace, WlSpanSource source, WlSpanPlan *plan)
{
    gboolean leaves[2] = {FALSE, FALSE};
    for (guint pass = 0; pass < 2; pass++) {
        for (guint id = 0; id < trace->types->len; id++) {
            /* The two kinds of timer are turned on separately. */
            guint family = source == WL_SPANS_TIMER && *wl_trace_type(trace, id)->name == 'h';
            leaves[family] |= plan->kinds[id] == WL_SPAN_EDGE_LEAVE;
            if (pass == 1 && plan->kinds[id] == WL_SPAN_EDGE_ENTER && !leaves[family])
                plan->kinds[id] = WL_SPAN_EDGE_INSTANT;
        }
    }
}

/* Each kind of core has a PMU of its own: cpu_core/cycles/ and cpu_atom/cycles/ are one counter. */
static const char *counter_of(const WlEventType *type)
{
    const char *slash = strchr(type->name, '/');
    return slash ? slash : type->name;
}

/* Periods of different counters cannot be added, so only the commonest counter is used. */
static void choose_counter(const WlTrace *trace, WlSpanPlan *plan)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *chosen = NULL;
    gsize most = 0;
    for (guint id = 0; id < trace->types->len; id++) {
        if (!plan->kinds[id])
            continue;
        const char *counter = counter_of(wl_trace_type(trace, id));
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, counter)) +
                      wl_trace_type(trace, id)->count;
        g_hash_table_insert(counts, (char *)counter, GSIZE_TO_POINTER(count));
        chosen = count > most ? counter : chosen;
        most = MAX(most, count);
    }
    for (guint id = 0; chosen && id < trace->types->len; id++)
        if (!g_str_equal(counter_of(wl_trace_type(trace, id)), chosen))
            plan->kinds[id] = WL_SPAN_EDGE_IGNORED;
}

static gpointer make_plan(const WlTrace *trace, guint source)
{
    WlSpanPlan *plan = g_new0(WlSpanPlan, 1);
    WlRoleFunc roles = wl_span_roles(trace, source);
    plan->trace = trace;
    plan->source = source;
    plan->kinds = wl_roles_new(trace, roles);
    plan->names = g_new0(WlName, trace->types->len + 1);
    for (guint id = 0; id < trace->types->len; id++) {
        const char *name = wl_trace_type(trace, id)->name;
        if (plan->kinds[id] && roles == named_syscall_role)
            plan->names[id] = add_name(trace, strchr(name + strlen("sys_"), '_') + 1);
        else if (plan->kinds[id] && source == WL_SPANS_PROBE)
            plan->names[id] = add_name(trace, name);
    }
    if (roles == raw_syscall_role)
        plan->raw = wl_raw_syscalls(trace);
    if (source == WL_SPANS_PROBE)
        pair_probes(trace, plan);
    else if (source == WL_SPANS_SAMPLE)
        choose_counter(trace, plan);
    else
        demote_unpaired(trace, source, plan);
    return plan;
}

static void free_plan(gpointer plan)
{
    g_free(((WlSpanPlan *)plan)->kinds);
    g_free(((WlSpanPlan *)plan)->names);
    g_free(plan);
}

const WlSpanPlan *wl_span_plan(const WlTrace *trace, WlSpanSource source)
{
    static const WlDerived derived = {make_plan, free_plan};
    return wl_trace_derive(trace, &derived, source);
}

int wl_call_depth(const WlEvent *event)
{
    gint64 depth;
    if (!call_role(event->type) ||
        !wl_event_number(event, wl_event_type_find_field(event->type, "depth"), &depth))
        return -1;
    return (int)CLAMP(depth, 0, WL_MAX_NESTING - 1);
}

static void read_call(const WlTrace *trace, WlPass *pass, WlSpanEdge *edge)
{
    if (wl_pass_field(pass, "ip")) {
        edge->name = wl_pass_function(pass, "ip");
        edge->caller = wl_pass_function(pass, "parent_ip");
        /* The latency tracers print 0 for a caller that they cannot find. */
        if (g_str_equal(wl_names_get(trace->names, edge->name), "0"))
            edge->name = WL_NO_NAME;
        return;
    }
    gint64 depth, start, end;
    edge->name = wl_pass_function(pass, "func");
    if (wl_pass_number(pass, "depth", &depth))
        edge->depth = (int)CLAMP(depth, 0, WL_MAX_NESTING - 1);
    if (edge->kind == WL_SPAN_EDGE_LEAVE && wl_pass_number(pass, "calltime", &start) &&
        wl_pass_number(pass, "rettime", &end) && start > WL_NO_TIME / 2 && start <= end &&
        end <= WL_TIME_MAX / 2) {
        edge->start = start;
        edge->end = end;
    }
}

static void read_syscall(const WlSpanPlan *plan, WlPass *pass, const WlSpan *open, WlSpanEdge *edge)
{
    if (edge->kind == WL_SPAN_EDGE_LEAVE)
        wl_syscall_read_result(pass, &edge->value);
    gint64 id;
    if (!plan->raw || !wl_pass_number(pass, "id", &id))
        return;
    if (edge->kind != WL_SPAN_EDGE_LEAVE)
        edge->value = id;
    /* An exit without a name ends the open call. rt_sigreturn leaves as call -1. */
    else if (id < 0 || (open && (id == open->value ||
                                 (edge->value == 0 && wl_syscall_execs(plan->trace, open->name)))))
        return;
    edge->name = wl_raw_syscall_name(plan->raw, pass, id);
}

static void read_sample(WlPass *pass, const WlEvent *event, WlSpanEdge *edge)
{
    const GArray *frames = wl_stack_reader_frames(wl_pass_stack_reader(pass), event);
    edge->name =
        wl_pass_name(pass, frames->len ? g_array_index(frames, WlStackFrame, 0).name : NULL);
    if (frames->len > 1)
        edge->caller = wl_pass_name(pass, g_array_index(frames, WlStackFrame, 1).name);
    if (!wl_pass_number(pass, "period", &edge->value) || edge->value <= 0)
        edge->value = 1;
}

WlSpanEdge wl_read_span_edge(const WlSpanPlan *plan, WlPass *pass, WlEventRef ref,
                             const WlSpan *open)
{
    guint type = ref.stream->types[ref.index];
    WlSpanEdge edge = {.kind = plan->kinds[type],
                       .name = plan->names[type],
                       .depth = -1,
                       .start = WL_NO_TIME,
                       .end = WL_NO_TIME};
    if (edge.kind == WL_SPAN_EDGE_IGNORED || plan->source == WL_SPANS_PROBE)
        return edge;
    const WlEvent *event = wl_pass_read(pass, ref);
    edge.flags = event->flags;
    if (plan->source == WL_SPANS_CALL)
        read_call(plan->trace, pass, &edge);
    else if (plan->source == WL_SPANS_SYSCALL)
        read_syscall(plan, pass, open, &edge);
    else if (plan->source == WL_SPANS_SAMPLE || plan->source == WL_SPANS_OFF_CPU)
        read_sample(pass, event, &edge);
    else if (edge.kind != WL_SPAN_EDGE_LEAVE)
        edge.name = wl_pass_function(pass, "function");
    if (!edge.name && edge.kind != WL_SPAN_EDGE_LEAVE)
        edge.name = wl_pass_name(pass, _("unknown"));
    return edge;
}
