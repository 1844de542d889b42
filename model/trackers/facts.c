#include "trackers/facts.h"

#include "base/limits.h"
#include "trackers/marker-text.h"
#include "trackers/pair-events.h"
#include "trackers/state-letters.h"

/* Fields that start with '?' are optional. Mentions of a task are pid, name, priority. */
static const struct {
    const char *event;
    WlFactKind kind;
    const char *fields[7];
} known_events[] = {
    {"sched_switch",
     WL_FACT_SWITCH,
     {"prev_pid", "?prev_comm", "?prev_prio", "next_pid", "?next_comm", "?next_prio",
      "prev_state"}},
    {"sched_waking", WL_FACT_WAKING, {"pid", "?comm", "?prio", "?target_cpu"}},
    {"sched_wakeup", WL_FACT_WAKEUP, {"pid", "?comm", "?prio", "?target_cpu", "?success"}},
    {"sched_wakeup_new", WL_FACT_WAKEUP_NEW, {"pid", "?comm", "?prio", "?target_cpu"}},
    {"sched_migrate_task", WL_FACT_MIGRATE, {"pid", "?comm", "?prio", "dest_cpu", "?orig_cpu"}},
    {"sched_process_fork", WL_FACT_FORK, {"child_pid", "?child_comm"}},
    {"task_newtask", WL_FACT_FORK, {"pid", "?comm"}},
    {"sched_process_exec", WL_FACT_EXEC, {"pid", NULL, NULL, "old_pid"}},
    {"task_rename", WL_FACT_RENAME, {"?pid", "newcomm"}},
    {"sched_pi_setprio", WL_FACT_BOOST, {"pid", "?comm", "newprio", "pid", NULL, "oldprio"}},
    {"irq_handler_entry", WL_FACT_HARD_ENTRY, {"irq", "?name"}},
    {"irq_handler_exit", WL_FACT_HARD_EXIT, {"irq"}},
    {"ipi_entry", WL_FACT_HARD_ENTRY, {NULL, "?reason"}},
    {"ipi_exit", WL_FACT_HARD_EXIT, {NULL, "?reason"}},
    {"softirq_entry", WL_FACT_SOFT_ENTRY, {"vec"}},
    {"softirq_exit", WL_FACT_SOFT_EXIT, {"vec"}},
    {"hrtimer_start", WL_FACT_TIMER_START, {"hrtimer", "softexpires", "?function"}},
    {"hrtimer_expire_entry", WL_FACT_TIMER_ENTRY, {"hrtimer", "now", "?function"}},
    {"hrtimer_expire_exit", WL_FACT_TIMER_EXIT, {NULL}},
    {"print", WL_FACT_MARKER, {"buf"}},
    {"tracing_mark_write", WL_FACT_MARKER, {"buf"}},
};

/* x86 has a pair of events for each vector, such as local_timer_entry and local_timer_exit. */
static gboolean is_vector_event(const WlEventType *type)
{
    /* In LTTng, contexts may follow. */
    return type->fields->len > 0 &&
           g_str_equal(g_array_index(type->fields, WlField, 0).name, "vector") &&
           (g_str_has_suffix(type->name, "_entry") || g_str_has_suffix(type->name, "_exit"));
}

static WlName name_before_suffix(const WlEventType *type, WlNames *names)
{
    return wl_names_add(names, type->name, strrchr(type->name, '_') - type->name);
}

typedef struct {
    char name[WL_COMM_SIZE];
    gint32 pid, priority;
} PackedMention;

static gboolean is_number_at(const WlField *field, gsize offset)
{
    return field && wl_field_is_number(field) && field->size == 4 && field->offset == offset;
}

static guint16 find_packed_mention(const WlEventType *type, const WlField *const *fields)
{
    const WlField *name = fields[1];
    if (type->swap || !name || name->kind != WL_FIELD_TEXT || name->size != WL_COMM_SIZE ||
        name->offset > G_MAXUINT16 ||
        !is_number_at(fields[0], name->offset + offsetof(PackedMention, pid)) ||
        !is_number_at(fields[2], name->offset + offsetof(PackedMention, priority)))
        return 0;
    return name->offset;
}

WlFactPlan wl_fact_plan(const WlEventType *type, WlNames *names)
{
    WlFactPlan plan = {.kind = WL_FACT_NONE};
    if (is_vector_event(type)) {
        plan.kind = g_str_has_suffix(type->name, "_entry") ? WL_FACT_HARD_ENTRY : WL_FACT_HARD_EXIT;
        plan.name = name_before_suffix(type, names);
        return plan;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(known_events); i++) {
        if (!g_str_equal(type->name, known_events[i].event))
            continue;
        for (gsize f = 0; f < G_N_ELEMENTS(plan.fields); f++) {
            const char *name = known_events[i].fields[f];
            if (name)
                plan.fields[f] = wl_event_type_find_field(type, name + (*name == '?'));
            if (name && *name != '?' && !plan.fields[f])
                return (WlFactPlan){.kind = WL_FACT_NONE};
        }
        plan.kind = known_events[i].kind;
        plan.packed[0] = find_packed_mention(type, plan.fields);
        plan.packed[1] = find_packed_mention(type, plan.fields + 3);
        if (g_str_has_prefix(type->name, "ipi_"))
            plan.name = name_before_suffix(type, names);
    }
    return plan.kind == WL_FACT_NONE ? wl_pair_plan(type) : plan;
}

typedef struct {
    const WlEvent *event;
    const WlField *const *fields;
    const guint16 *packed;
    WlNames *names;
    WlNameCache *cache;
} Source;

static inline gboolean take_number(const Source *source, int field, gint64 *value)
{
    return source->fields[field] && wl_event_number(source->event, source->fields[field], value);
}

static inline WlName take_name(const Source *source, int field)
{
    const WlField *place = source->fields[field];
    if (!place || !wl_field_is_text(place))
        return WL_NO_NAME;
    if (place->kind == WL_FIELD_TEXT && place->size == WL_COMM_SIZE &&
        place->offset + place->size <= source->event->size)
        return wl_names_add_comm(source->names, source->cache,
                                 (const char *)source->event->record + place->offset);
    gsize size;
    const guint8 *text = wl_event_bytes(source->event, place, &size);
    if (!text)
        return WL_NO_NAME;
    return wl_names_add_cached(source->names, source->cache, (const char *)text, size);
}

static inline gint16 checked_priority(gint32 priority)
{
    return (gint16)(priority < 140 ? MAX(priority, -1) : WL_NO_PRIORITY);
}

static gboolean take_scattered_mention(const Source *source, int field, WlMention *mention)
{
    /* In Linux 6.14 and some later ones, task_rename has no pid. */
    gint64 pid = source->event->pid, priority;
    if (source->fields[field] && !take_number(source, field, &pid))
        return FALSE;
    mention->pid = pid;
    mention->name = take_name(source, field + 1);
    mention->priority = WL_NO_PRIORITY;
    if (take_number(source, field + 2, &priority))
        mention->priority = checked_priority((gint32)priority);
    return pid >= 0 && pid <= WL_MAX_PID;
}

G_ALWAYS_INLINE static inline gboolean take_mention(const Source *source, int field,
                                                    WlMention *mention)
{
    gsize offset = source->packed[field / 3];
    if (offset == 0 || offset + sizeof(PackedMention) > source->event->size)
        return take_scattered_mention(source, field, mention);
    const guint8 *packed = source->event->record + offset;
    guint32 pid = wl_load32(packed + offsetof(PackedMention, pid), FALSE);
    guint32 priority = wl_load32(packed + offsetof(PackedMention, priority), FALSE);
    *mention = (WlMention){pid, checked_priority((gint32)priority),
                           wl_names_add_comm(source->names, source->cache, (const char *)packed)};
    return pid <= WL_MAX_PID;
}

static gboolean take_state(const Source *source, int field, guint16 *state)
{
    gint64 bits;
    if (take_number(source, field, &bits)) {
        *state = wl_state_from_bits(source->event->type->state_bits, bits);
        return TRUE;
    }
    gsize size;
    const guint8 *letters = wl_event_bytes(source->event, source->fields[field], &size);
    if (letters)
        *state = wl_state_from_letters((const char *)letters, size);
    return letters != NULL;
}

static inline guint16 take_cpu(const Source *source, int field)
{
    gint64 cpu;
    return take_number(source, field, &cpu) && (guint64)cpu < WL_MAX_CPUS ? cpu : WL_NO_CPU;
}

G_ALWAYS_INLINE static inline gboolean take_wake(const Source *source, WlFact *fact)
{
    fact->detail = take_cpu(source, 3);
    return take_mention(source, 0, &fact->task);
}

static gboolean take_interrupt(const Source *source, const WlFactPlan *plan, WlFact *fact)
{
    gint64 number = -1;
    if (source->fields[0] && !take_number(source, 0, &number))
        return FALSE;
    fact->interrupt.number = (gint32)number;
    WlName name = take_name(source, 1);
    fact->interrupt.name = name ? name : plan->name;
    fact->interrupt.reason = 0;
    if (plan->name && !name)
        take_number(source, 1, (gint64 *)&fact->interrupt.reason);
    return TRUE;
}

/* Text may give an address as bare or hashed hexadecimal; it only has to be equal to itself. */
static gboolean take_address(const Source *source, int field, guint64 *address)
{
    if (wl_field_is_number(source->fields[field]))
        return take_number(source, field, (gint64 *)address);
    gsize size;
    const guint8 *text = wl_event_bytes(source->event, source->fields[field], &size);
    *address = 0;
    for (gsize i = 0; text && i < size; i++)
        *address = (*address ^ text[i]) * 0x100000001b3u;
    /* "(____ptrval____)" stands for any address. */
    if (text && size && *text == '(')
        *address = 0;
    return text != NULL;
}

static gboolean take_timer(const Source *source, WlFact *fact)
{
    fact->timer.function = 0;
    if (!take_number(source, 2, (gint64 *)&fact->timer.function)) {
        fact->timer.function = take_name(source, 2);
        fact->detail = TRUE;
    }
    return take_address(source, 0, &fact->timer.address) &&
           take_number(source, 1, &fact->timer.time);
}

static gboolean take_marker(const Source *source, WlFact *fact)
{
    gsize size;
    const guint8 *text = wl_event_bytes(source->event, source->fields[0], &size);
    WlMarkerText marker;
    if (!text || !wl_marker_parse((const char *)text, size, &marker))
        return FALSE;
    fact->marker.phase = marker.phase;
    fact->marker.pid = marker.pid;
    fact->marker.value = marker.value;
    fact->marker.decimals = marker.decimals;
    fact->marker.name =
        wl_names_add_cached(source->names, source->cache, marker.name, marker.name_length);
    return TRUE;
}

static gboolean take_details(const Source *source, const WlFactPlan *plan, WlFact *fact)
{
    switch (plan->kind) {
    case WL_FACT_SWITCH:
        return take_mention(source, 0, &fact->task) && take_mention(source, 3, &fact->other) &&
               take_state(source, 6, &fact->detail);
    case WL_FACT_WAKING:
    case WL_FACT_WAKEUP:
    case WL_FACT_WAKEUP_NEW:
        return take_wake(source, fact);
    case WL_FACT_MIGRATE:
        fact->old_cpu = take_cpu(source, 4);
        return take_wake(source, fact);
    case WL_FACT_FORK:
    case WL_FACT_RENAME:
        fact->detail = !source->fields[0];
        return take_mention(source, 0, &fact->task);
    case WL_FACT_EXEC:
    case WL_FACT_BOOST:
        return take_mention(source, 0, &fact->task) && take_mention(source, 3, &fact->other);
    case WL_FACT_HARD_ENTRY:
    case WL_FACT_HARD_EXIT:
    case WL_FACT_SOFT_ENTRY:
    case WL_FACT_SOFT_EXIT:
        return take_interrupt(source, plan, fact);
    case WL_FACT_TIMER_START:
    case WL_FACT_TIMER_ENTRY:
        return take_timer(source, fact);
    default:
        return TRUE;
    }
}

static WlContext context_of(guint flags)
{
    if (flags & WL_FLAG_ABSENT)
        return WL_CONTEXT_UNKNOWN;
    if (flags & (WL_FLAG_HARDIRQ | WL_FLAG_NMI))
        return WL_CONTEXT_HARD;
    return flags & WL_FLAG_SOFTIRQ ? WL_CONTEXT_SOFT : WL_CONTEXT_TASK;
}

WlFactResult wl_fact_take(const WlFactPlan *plan, const WlEvent *event, WlNames *names,
                          WlNameCache *cache, WlFact *fact)
{
    const Source source = {event, plan->fields, plan->packed, names, cache};
    fact->kind = plan->kind;
    fact->context = context_of(event->flags);
    fact->detail = 0;

    gint64 success;
    if (plan->kind == WL_FACT_WAKEUP && take_number(&source, 4, &success) && !success)
        return WL_FACT_IRRELEVANT;
    if (plan->kind == WL_FACT_MARKER)
        return take_marker(&source, fact) ? WL_FACT_TAKEN : WL_FACT_IRRELEVANT;
    if (plan->kind == WL_FACT_PAIR)
        return wl_pair_take(plan, event, names, cache, fact) ? WL_FACT_TAKEN : WL_FACT_IRRELEVANT;
    return take_details(&source, plan, fact) ? WL_FACT_TAKEN : WL_FACT_UNREADABLE;
}
