#include "readers/perfetto/compact.h"

enum {
    SWITCH_TIME = 1,
    SWITCH_STATE,
    SWITCH_PID,
    SWITCH_PRIORITY,
    NAME,
    SWITCH_NAME,
    WAKING_TIME,
    WAKING_PID,
    WAKING_CPU,
    WAKING_PRIORITY,
    WAKING_NAME,
    WAKING_FLAGS,
    N_ARRAYS
};

typedef struct {
    char text[WL_COMM_SIZE];
} Name;

/* A task's name, pid and priority lie as the kernel packs them. */
typedef struct {
    gint32 prev_pid, prev_state;
    Name next_comm;
    gint32 next_pid, next_prio;
    Name prev_comm;
    gint32 prev_prio;
} Switch;

typedef struct {
    gint32 target_cpu;
    Name comm;
    gint32 pid, prio;
} Waking;

/* How much is known of the task that a switch takes off. */
typedef enum {
    KNOWN_NAME,
    KNOWN_PID,
    KNOWN_NOTHING,
    N_KNOWNS
} Known;

#define FIELD(Record, member, field_kind)                                                         \
    {                                                                                             \
#member, field_kind, offsetof(Record, member), sizeof(((Record *)NULL)->member), 0, FALSE \
    }

/* A type leaves out as many as its Known counts. */
static const WlField switch_fields[] = {
    FIELD(Switch, prev_comm, WL_FIELD_TEXT),    FIELD(Switch, prev_pid, WL_FIELD_SIGNED),
    FIELD(Switch, prev_state, WL_FIELD_SIGNED), FIELD(Switch, next_comm, WL_FIELD_TEXT),
    FIELD(Switch, next_pid, WL_FIELD_SIGNED),   FIELD(Switch, next_prio, WL_FIELD_SIGNED)};
static const WlField closing_priority = FIELD(Switch, prev_prio, WL_FIELD_SIGNED);
static const WlField waking_fields[] = {
    FIELD(Waking, comm, WL_FIELD_TEXT), FIELD(Waking, pid, WL_FIELD_SIGNED),
    FIELD(Waking, prio, WL_FIELD_SIGNED), FIELD(Waking, target_cpu, WL_FIELD_SIGNED)};

struct WlCompact {
    WlBuilder *builder;
    WlSpool *spool;
    WlLayouts *layouts;
    const WlEventType *switch_types[N_KNOWNS], *waking_type;
    GArray *names;
    WlProto arrays[N_ARRAYS];
    WlTime switch_time, waking_time;
};

WlCompact *wl_compact_new(WlBuilder *builder, WlSpool *spool, WlLayouts *layouts)
{
    WlCompact *self = g_new(WlCompact, 1);
    *self = (WlCompact){builder, spool, layouts, .names = g_array_new(FALSE, FALSE, sizeof(Name))};
    return self;
}

void wl_compact_free(WlCompact *self)
{
    g_array_unref(self->names);
    g_free(self);
}

static WlEventType *new_type(const char *name, const WlField *fields, gsize count)
{
    WlEventType *type = wl_event_type_new("sched", name);
    for (gsize i = 0; i < count; i++) {
        WlField field = fields[i];
        field.name = g_strdup(field.name);
        g_array_append_val(type->fields, field);
    }
    return type;
}

/*
 * The name of the task that leaves is only that of its switch-in, so the trackers do not get it.
 * Where even the pid is unknown, they get the idle task's, which holds the CPU for no time.
 */
static const WlEventType *add_switch_type(WlCompact *self, Known known)
{
    const WlEventType *type =
        wl_layouts_add_switch_type(self->layouts, new_type("sched_switch", switch_fields + known,
                                                           G_N_ELEMENTS(switch_fields) - known));
    if (type)
        self->builder->plans[type->id] =
            (WlFactPlan){.kind = WL_FACT_SWITCH,
                         .fields = {&switch_fields[1], NULL, &closing_priority, &switch_fields[4],
                                    &switch_fields[3], &switch_fields[5], &switch_fields[2]},
                         .packed = {0, offsetof(Switch, next_comm)}};
    return type;
}

/* G_MAXSIZE if the last is cut off. */
static gsize count_numbers(WlProto array)
{
    gsize count = 0;
    for (const guint8 *at = array.at; at != array.end; at++)
        count += *at < 128;
    return array.at == array.end || array.end[-1] < 128 ? count : G_MAXSIZE;
}

/* Whether all of the array's numbers, or else their sum, lie below `limit`. */
static gboolean stays_below(WlProto array, guint64 limit, gboolean adds_up)
{
    while (array.at != array.end) {
        guint64 value = wl_proto_varint(&array);
        if (value >= limit)
            return FALSE;
        limit -= adds_up ? value : 0;
    }
    return !array.is_damaged;
}

static gboolean arrays_agree(const WlCompact *self)
{
    const WlProto *arrays = self->arrays;
    gsize switches = count_numbers(arrays[SWITCH_TIME]),
          wakings = count_numbers(arrays[WAKING_TIME]);
    for (guint i = SWITCH_STATE; i < N_ARRAYS; i++) {
        /* Older versions have no flags. */
        gboolean is_unused = i == NAME || (i == WAKING_FLAGS && !arrays[i].at);
        if (!is_unused && count_numbers(arrays[i]) != (i < WAKING_TIME ? switches : wakings))
            return FALSE;
    }
    return stays_below(arrays[SWITCH_NAME], self->names->len, FALSE) &&
           stays_below(arrays[WAKING_NAME], self->names->len, FALSE) &&
           stays_below(arrays[SWITCH_TIME], WL_TIME_MAX, TRUE) &&
           stays_below(arrays[WAKING_TIME], WL_TIME_MAX, TRUE);
}

static inline guint64 take(WlCompact *self, guint array)
{
    return wl_proto_varint(&self->arrays[array]);
}

static WlTime take_time(WlCompact *self, guint array, WlTime last)
{
    return self->arrays[array].at == self->arrays[array].end ? WL_TIME_MAX
                                                             : last + (WlTime)take(self, array);
}

gboolean wl_compact_open(WlCompact *self, const WlProtoField *message)
{
    memset(self->arrays, 0, sizeof self->arrays);
    g_array_set_size(self->names, 0);
    WlProto rest = wl_proto_open(message);
    gboolean is_packed = TRUE;
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (field.number == NAME) {
            Name name = {""};
            memcpy(name.text, wl_proto_text(&field), MIN(field.size, sizeof name));
            g_array_append_val(self->names, name);
        } else if (field.number < N_ARRAYS) {
            is_packed &= field.bytes && !self->arrays[field.number].at;
            self->arrays[field.number] = wl_proto_open(&field);
        }
    }
    gboolean is_sound = is_packed && !rest.is_damaged && arrays_agree(self);
    self->switch_time = is_sound ? take_time(self, SWITCH_TIME, 0) : WL_TIME_MAX;
    self->waking_time = is_sound ? take_time(self, WAKING_TIME, 0) : WL_TIME_MAX;
    return is_sound;
}

void wl_compact_peek(const WlCompact *self, WlTime *waking, WlTime *switching)
{
    *waking = self->waking_time;
    *switching = self->switch_time;
}

int wl_compact_next_pid(const WlCompact *self)
{
    WlProto pids = self->arrays[SWITCH_PID];
    return (int)wl_proto_varint(&pids);
}

void wl_compact_add_waking(WlCompact *self, WlQueue *queue, const WlRunning *running)
{
    if (!self->waking_type)
        self->waking_type = wl_spool_add_type(
            self->spool, new_type("sched_waking", waking_fields, G_N_ELEMENTS(waking_fields)));
    Waking record = {(gint32)take(self, WAKING_CPU),
                     g_array_index(self->names, Name, take(self, WAKING_NAME)),
                     (gint32)take(self, WAKING_PID), (gint32)take(self, WAKING_PRIORITY)};
    WlEvent event = {.time = self->waking_time,
                     .type = self->waking_type,
                     .pid = running->pid,
                     .flags = self->arrays[WAKING_FLAGS].at ? (guint8)take(self, WAKING_FLAGS)
                                                            : WL_FLAG_ABSENT,
                     .record = (const guint8 *)&record,
                     .size = sizeof record};
    /* Else the trackers would name the last task that they saw switched in. */
    if (running->pid == WL_NO_PID && !(event.flags & (WL_FLAG_HARDIRQ | WL_FLAG_SOFTIRQ)) &&
        self->builder->trace->hides_other_tasks)
        event.flags = WL_FLAG_ABSENT;
    if (event.type)
        wl_spool_add(self->spool, queue, &event, NULL, 0);
    self->waking_time = take_time(self, WAKING_TIME, self->waking_time);
}

void wl_compact_add_switch(WlCompact *self, WlQueue *queue, const WlRunning *running,
                           WlRunning *next)
{
    Switch record = {MAX(running->pid, 0),
                     (gint32)take(self, SWITCH_STATE),
                     g_array_index(self->names, Name, take(self, SWITCH_NAME)),
                     (gint32)take(self, SWITCH_PID),
                     (gint32)take(self, SWITCH_PRIORITY),
                     {""},
                     running->has_priority ? running->priority : G_MAXINT32};
    memcpy(&record.prev_comm, running->name, sizeof record.prev_comm);
    wl_layouts_note_state(self->layouts, (guint32)record.prev_state);
    Known known = running->has_name           ? KNOWN_NAME
                  : running->pid != WL_NO_PID ? KNOWN_PID
                                              : KNOWN_NOTHING;
    if (!self->switch_types[known])
        self->switch_types[known] = add_switch_type(self, known);
    WlEvent event = {.time = self->switch_time,
                     .type = self->switch_types[known],
                     .pid = running->pid,
                     .flags = WL_FLAG_ABSENT,
                     .record = (const guint8 *)&record,
                     .size = sizeof record};
    if (event.type)
        wl_spool_add(self->spool, queue, &event, NULL, 0);
    self->switch_time = take_time(self, SWITCH_TIME, self->switch_time);
    *next = (WlRunning){.pid = record.next_pid, .has_name = TRUE};
    memcpy(next->name, &record.next_comm, sizeof next->name);
}
