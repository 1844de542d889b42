#include "readers/ctf/decoder/translate.h"

#include "readers/common/systems.h"
#include "readers/perf/names.h"

#define MAX_FIELDS 1024
#define MAX_RT_PRIO 100

typedef struct {
    const char *from, *to;
} Renaming;

/* Prefixes of LTTng's names for the kernel's events. */
static const Renaming lttng_events[] = {
    {"irq_softirq_", "softirq_"},
    {"timer_hrtimer_", "hrtimer_"},
    {"timer_itimer_", "itimer_"},
    {"x86_irq_vectors_", ""},
    {"power_cpu_", "cpu_"},
    {"syscall_entry_", "sys_enter_"},
    {"syscall_exit_", "sys_exit_"},
    {"compat_syscall_entry_", "sys_enter_"},
    {"compat_syscall_exit_", "sys_exit_"},
    {"lttng_logger", "print"},
};

/* In its scheduler events. What it calls a pid is a whole process. */
static const Renaming lttng_fields[] = {
    {"tid", "pid"},
    {"prev_tid", "prev_pid"},
    {"next_tid", "next_pid"},
    {"old_tid", "old_pid"},
    {"parent_tid", "parent_pid"},
    {"child_tid", "child_pid"},
    {"parent_pid", "parent_tgid"},
    {"child_pid", "child_tgid"},
};

/* Of two that give the thread, the later in the event counts. */
static const struct {
    const char *name;
    WlCtfRole role;
} perf_roles[] = {
    {"perf_tid", WL_ROLE_PID},       {"common_pid", WL_ROLE_PID},
    {"perf_cpu", WL_ROLE_CPU},       {"perf_callchain", WL_ROLE_CHAIN},
    {"common_flags", WL_ROLE_FLAGS}, {"common_preempt_count", WL_ROLE_PREEMPT_COUNT},
};

typedef struct {
    WlCtfTracer tracer;
    gboolean offsets_wake_priority;
    GString *system, *name;
} Naming;

const char *wl_ctf_environment(const bt_trace *trace, const char *name)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
    return value && bt_value_is_string(value) ? bt_value_string_get(value) : "";
}

static gint64 environment_number(const bt_trace *trace, const char *name)
{
    const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
    return value && bt_value_is_signed_integer(value) ? bt_value_integer_signed_get(value) : 0;
}

WlCtfTracer wl_ctf_tracer_of(const bt_trace *trace)
{
    const char *name = wl_ctf_environment(trace, "tracer_name");
    return g_str_equal(name, "lttng-modules") ? WL_TRACER_LTTNG_KERNEL
           : g_str_equal(name, "lttng-ust")   ? WL_TRACER_LTTNG_USER
           : g_str_equal(name, "perf")        ? WL_TRACER_PERF
                                              : WL_TRACER_OTHER;
}

/* LTTng subtracts 100 from priorities; in wake-ups, only since 2.7.1. */
static gboolean offsets_wake_priority(const bt_trace *trace)
{
    gint64 minor = environment_number(trace, "tracer_minor");
    gint64 patch = environment_number(trace, "tracer_patchlevel");
    return environment_number(trace, "tracer_major") != 2 || minor > 7 ||
           (minor == 7 && patch >= 1);
}

static void name_event(Naming *naming)
{
    GString *name = naming->name;
    for (gsize i = 0; naming->tracer == WL_TRACER_LTTNG_KERNEL && i < G_N_ELEMENTS(lttng_events);
         i++)
        if (g_str_has_prefix(name->str, lttng_events[i].from))
            g_string_prepend(g_string_erase(name, 0, (gssize)strlen(lttng_events[i].from)),
                             lttng_events[i].to);
    if (g_str_equal(name->str, "lttng_ust_tracef:event"))
        g_string_assign(name, "lttng_ust_tracef:print");

    const char *colon = strchr(name->str, ':');
    if (naming->tracer == WL_TRACER_PERF && !wl_perf_names_tracepoint(name->str) &&
        !g_str_has_prefix(name->str, "perf_")) {
        g_string_assign(naming->system, "perf");
        wl_perf_shorten_name(name);
    } else if (colon) {
        g_string_append_len(naming->system, name->str, colon - name->str);
        g_string_erase(name, 0, colon + 1 - name->str);
    } else {
        g_string_assign(naming->system, wl_system_of(name->str));
    }
}

static const char *name_perf_member(const Naming *naming, const char *name, WlCtfMember *member)
{
    for (gsize i = 0; i < G_N_ELEMENTS(perf_roles); i++)
        if (g_str_equal(name, perf_roles[i].name))
            member->role = perf_roles[i].role;
    if (g_str_equal(naming->system->str, "perf") &&
        (g_str_equal(name, "perf_ip") || g_str_equal(name, "perf_period")))
        return name + strlen("perf_");
    member->is_kept = !g_str_has_prefix(name, "perf_") && !g_str_has_prefix(name, "common_");
    return name;
}

static const char *name_scheduler_member(const Naming *naming, const char *name,
                                         WlCtfMember *member)
{
    if (g_str_has_suffix(name, "prio") &&
        (naming->offsets_wake_priority || !g_str_has_prefix(naming->name->str, "sched_wak")))
        member->addend = MAX_RT_PRIO;
    if (g_str_equal(naming->name->str, "sched_switch"))
        member->role = g_str_equal(name, "prev_tid")   ? WL_ROLE_PID
                       : g_str_equal(name, "next_tid") ? WL_ROLE_NEXT_PID
                                                       : WL_ROLE_NONE;
    for (gsize i = 0; i < G_N_ELEMENTS(lttng_fields); i++)
        if (g_str_equal(name, lttng_fields[i].from))
            return lttng_fields[i].to;
    return name;
}

static const char *name_member(const Naming *naming, const char *name, WlCtfMember *member)
{
    if (naming->tracer == WL_TRACER_PERF)
        return name_perf_member(naming, name, member);
    if (member->scope != WL_SCOPE_PAYLOAD) {
        if (g_str_equal(name, naming->tracer == WL_TRACER_LTTNG_KERNEL ? "tid" : "vtid"))
            member->role = WL_ROLE_PID;
        else if (g_str_equal(name, "callstack_kernel") || g_str_equal(name, "callstack_user"))
            member->role = WL_ROLE_CHAIN;
        member->is_kept = member->role == WL_ROLE_NONE;
        return g_str_equal(name, "pid") ? "tgid" : name;
    }
    if (g_str_equal(naming->name->str, "print") && g_str_equal(name, "msg"))
        return "buf";
    if (naming->tracer == WL_TRACER_LTTNG_KERNEL && g_str_equal(name, "rwbs") &&
        member->kind <= WL_FIELD_POINTER) {
        member->kind = WL_FIELD_DYNAMIC_TEXT;
        member->is_request_mask = TRUE;
    }
    if (naming->tracer == WL_TRACER_LTTNG_KERNEL && g_str_equal(naming->system->str, "sched"))
        return name_scheduler_member(naming, name, member);
    return name;
}

/* Whatever is neither a whole number nor a list of them becomes text. */
static WlFieldKind kind_of(const bt_field_class *class)
{
    bt_field_class_type type = bt_field_class_get_type(class);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        return WL_FIELD_SIGNED;
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        return bt_field_class_integer_get_preferred_display_base(class) ==
                       BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL
                   ? WL_FIELD_POINTER
                   : WL_FIELD_UNSIGNED;
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
        WlFieldKind element = kind_of(bt_field_class_array_borrow_element_field_class_const(class));
        if (element == WL_FIELD_UNSIGNED || element == WL_FIELD_POINTER)
            return WL_FIELD_DYNAMIC_ARRAY;
    }
    return WL_FIELD_DYNAMIC_TEXT;
}

static void add_members(WlCtfType *type, const Naming *naming, WlCtfScope scope,
                        const bt_field_class *structure, GString *description)
{
    guint64 count = structure ? bt_field_class_structure_get_member_count(structure) : 0;
    for (guint64 i = 0; i < count && type->n_fields < MAX_FIELDS; i++) {
        const bt_field_class_structure_member *source =
            bt_field_class_structure_borrow_member_by_index_const(structure, i);
        const bt_field_class *class =
            bt_field_class_structure_member_borrow_field_class_const(source);
        WlCtfMember member = {.scope = scope,
                              .index = i,
                              .is_kept = TRUE,
                              .kind = kind_of(class),
                              .is_string =
                                  bt_field_class_get_type(class) == BT_FIELD_CLASS_TYPE_STRING};
        const char *name =
            name_member(naming, bt_field_class_structure_member_get_name(source), &member);
        g_array_append_val(type->members, member);
        if (member.is_kept) {
            g_string_append_printf(description, "%d%s%c", member.kind, name, '\0');
            type->n_fields++;
        }
    }
}

WlCtfType *wl_ctf_type_new(const bt_event_class *class, const bt_trace *trace, guint32 id,
                           FILE *out)
{
    g_autoptr(GString) system = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(bt_event_class_get_name(class));
    Naming naming = {wl_ctf_tracer_of(trace), offsets_wake_priority(trace), system, name};
    name_event(&naming);

    WlCtfType *type = g_new0(WlCtfType, 1);
    type->id = id;
    type->members = g_array_new(FALSE, FALSE, sizeof(WlCtfMember));
    type->is_sample = g_str_equal(system->str, "perf");
    g_autoptr(GString) description = g_string_new(NULL);
    g_string_printf(description, "%s%c%s%c", system->str, '\0', name->str, '\0');
    add_members(type, &naming, WL_SCOPE_PAYLOAD,
                bt_event_class_borrow_payload_field_class_const(class), description);
    add_members(type, &naming, WL_SCOPE_SPECIFIC_CONTEXT,
                bt_event_class_borrow_specific_context_field_class_const(class), description);
    add_members(type, &naming, WL_SCOPE_COMMON_CONTEXT,
                bt_stream_class_borrow_event_common_context_field_class_const(
                    bt_event_class_borrow_stream_class_const(class)),
                description);
    wl_ctf_send(out, (WlCtfMessage){.kind = WL_CTF_TYPE}, description->str, description->len);
    return type;
}

void wl_ctf_type_free(WlCtfType *type)
{
    g_array_unref(type->members);
    g_free(type);
}
