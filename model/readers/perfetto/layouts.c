#include "readers/perfetto/layouts.h"

#include <sys/sysmacros.h>

#include "base/text.h"
#include "readers/common/state-guess.h"
#include "readers/common/systems.h"
#include "readers/perfetto/known-events.h"

#define GENERIC_EVENT 327
#define MAX_FIELDS 63
#define MAX_NAME 128
#define MAX_ELEMENTS 64
/* What a dynamic field can point into. */
#define MAX_RECORD_SIZE G_MAXUINT16
/* Trackers take a task's name quickest if it does not begin the record. */
#define FIRST_OFFSET 4
/* Perfetto's stand-ins for addresses lie below this. Other writers keep the addresses. */
#define MAX_STAND_IN (1u << 24)
#define CACHED_LAYOUTS 1024
#define CACHED_STATES 8192

typedef struct {
    char *name; /* NULL if there is no field of this number. */
    char kind;
    guint16 offset;
} Slot;

typedef struct {
    char *system, *name;
    Slot slots[MAX_FIELDS + 1];
    guint size;
    guint64 optional;  /* A bit for each such field. */
    GHashTable *types; /* By those of them that are there. */
    guint64 last_present;
    const WlEventType *last_type;
    guint state_field;
} Layout;

struct WlLayouts {
    WlSpool *spool;
    GPtrArray *all;
    Layout *cached[CACHED_LAYOUTS];
    GHashTable *by_number, *by_signature;
    const WlSequence *sequence;
    guint64 n_bundles;

    WlStateGuess guess;
    WlStateBits state_bits;
    GPtrArray *switch_types;
    guint8 seen_states[CACHED_STATES];

    GString *signature;
    GArray *elements;
    gsize size;
    guint8 record[MAX_RECORD_SIZE];
};

static void free_layout(gpointer data)
{
    Layout *layout = data;
    for (guint i = 0; i <= MAX_FIELDS; i++)
        g_free(layout->slots[i].name);
    g_hash_table_unref(layout->types);
    g_free(layout->system);
    g_free(layout->name);
    g_free(layout);
}

WlLayouts *wl_layouts_new(WlSpool *spool)
{
    WlLayouts *self = g_new0(WlLayouts, 1);
    self->spool = spool;
    self->all = g_ptr_array_new_with_free_func(free_layout);
    self->by_number = g_hash_table_new(NULL, NULL);
    self->by_signature = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->switch_types = g_ptr_array_new();
    self->signature = g_string_new(NULL);
    self->elements = g_array_new(FALSE, FALSE, sizeof(guint64));
    return self;
}

void wl_layouts_free(WlLayouts *self)
{
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->by_number);
    g_hash_table_unref(self->by_signature);
    g_ptr_array_unref(self->switch_types);
    g_string_free(self->signature, TRUE);
    g_array_unref(self->elements);
    g_free(self);
}

static void guess_states(WlLayouts *self, guint64 state)
{
    wl_state_guess_add(&self->guess, state, &self->state_bits);
    if (self->guess.kernel >= 4002 && self->guess.kernel < 4014)
        self->state_bits.preempted = self->guess.kernel >= 4008 ? 4096 : 2048;
    for (guint i = 0; i < self->switch_types->len; i++)
        *((WlEventType *)self->switch_types->pdata[i])->state_bits = self->state_bits;
}

void wl_layouts_note_state(WlLayouts *self, guint64 state)
{
    if (state < CACHED_STATES && !self->seen_states[state]) {
        self->seen_states[state] = TRUE;
        guess_states(self, state);
    }
}

void wl_layouts_set_release(WlLayouts *self, const char *release)
{
    char *rest;
    guint major = g_ascii_strtoull(release, &rest, 10);
    self->guess.kernel = *rest == '.' ? 1000 * major + g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    guess_states(self, 0);
}

WlEventType *wl_layouts_add_switch_type(WlLayouts *self, WlEventType *type)
{
    type->state_bits = g_memdup2(&self->state_bits, sizeof self->state_bits);
    type = wl_spool_add_type(self->spool, type);
    if (type)
        g_ptr_array_add(self->switch_types, type);
    return type;
}

static WlField field_of_kind(char kind)
{
    switch (kind) {
    case 'c':
        return (WlField){.kind = WL_FIELD_TEXT, .size = WL_COMM_SIZE};
    case 'i':
    case 'l':
        return (WlField){.kind = WL_FIELD_SIGNED, .size = kind == 'i' ? 4 : 8};
    case 'u':
    case 'd':
    case 'L':
        return (WlField){.kind = WL_FIELD_UNSIGNED, .size = kind == 'L' ? 8 : 4};
    case 'p':
    case 'h':
        return (WlField){.kind = WL_FIELD_POINTER, .size = 8};
    case 'a':
        return (WlField){.kind = WL_FIELD_DYNAMIC_ARRAY, .size = 4, .element_size = 8};
    default:
        return (WlField){.kind = WL_FIELD_DYNAMIC_TEXT, .size = 4};
    }
}

/* Takes `name`. */
static Layout *add_layout(WlLayouts *self, const char *system, char *name)
{
    Layout *layout = g_new0(Layout, 1);
    layout->system = g_strdup(*system ? system : wl_system_of(name));
    layout->name = name;
    layout->size = FIRST_OFFSET;
    layout->types = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_ptr_array_add(self->all, layout);
    return layout;
}

static void add_slot(Layout *layout, guint64 number, const char *name, gsize length, char kind)
{
    if (number > MAX_FIELDS || layout->slots[number].name)
        return;
    g_autofree char *raw = g_strndup(name, MIN(length, MAX_NAME));
    layout->slots[number] = (Slot){wl_printable(raw), kind, layout->size};
    layout->size += field_of_kind(kind).size;
    if (g_str_equal(layout->name, "sched_switch") && g_str_equal(raw, "prev_state"))
        layout->state_field = number;
}

static Layout *add_known_layout(WlLayouts *self, const WlKnownEvent *known)
{
    Layout *layout = add_layout(self, known->system, g_strdup(known->name));
    g_auto(GStrv) fields = g_strsplit(known->fields, " ", -1);
    for (guint i = 0; fields[i]; i++) {
        const char *name = fields[i] + (*fields[i] == '?'), *colon = strchr(name, ':');
        if (colon)
            add_slot(layout, i + 1, name, colon - name, colon[1]);
        layout->optional |= (guint64)(*fields[i] == '?') << (i + 1);
    }
    return layout;
}

/* The file does not say which unsigned fields stand for addresses, so their names must. */
static char kind_of_unsigned(const WlProtoField *name)
{
    static const char *const functions[] = {"function", "func", "caller", "callsite", NULL};
    static const char *const objects[] = {"hrtimer", "timer", "work", "lock_addr", NULL};
    char text[16] = "";
    memcpy(text, wl_proto_text(name), name->size < sizeof text ? name->size : 0);
    return g_strv_contains(functions, text) ? 'f' : g_strv_contains(objects, text) ? 'h' : 'L';
}

static char *copy_name(const WlProtoField *field)
{
    return g_strndup(wl_proto_text(field), MIN(field->size, MAX_NAME));
}

void wl_layouts_describe(WlLayouts *self, const WlProtoField *descriptor)
{
    enum {
        TYPE_INT64 = 3,
        TYPE_INT32 = 5,
        TYPE_STRING = 9,
        TYPE_BYTES = 12
    };
    enum {
        NUMBER = 1,
        MESSAGE,
        GROUP,
        N_FIELDS
    };
    WlProtoField fields[N_FIELDS];
    WL_PROTO_GATHER(descriptor, fields);
    gpointer key = GUINT_TO_POINTER((guint32)fields[NUMBER].value);
    if (GPOINTER_TO_UINT(key) < WL_FIRST_DESCRIBED_EVENT || self->all->len > WL_MAX_EVENT_TYPES ||
        g_hash_table_contains(self->by_number, key))
        return;
    WlProtoField name = wl_proto_find(fields[MESSAGE], 1);
    g_autofree char *system = copy_name(&fields[GROUP]);
    Layout *layout = add_layout(self, system, copy_name(&name));
    g_hash_table_insert(self->by_number, key, layout);
    WlProto rest = wl_proto_open(&fields[MESSAGE]);
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (field.number != 2)
            continue;
        WlProtoField own_name = wl_proto_find(field, 1);
        guint64 type = wl_proto_find(field, 5).value;
        add_slot(layout, wl_proto_find(field, 3).value, wl_proto_text(&own_name), own_name.size,
                 type == TYPE_STRING || type == TYPE_BYTES  ? 's'
                 : type == TYPE_INT64 || type == TYPE_INT32 ? 'l'
                                                            : kind_of_unsigned(&own_name));
    }
}

void wl_layouts_begin_bundle(WlLayouts *self, const WlSequence *sequence)
{
    self->sequence = sequence;
    self->n_bundles++;
}

static const WlEventType *find_type(WlLayouts *self, Layout *layout, guint64 present)
{
    present &= layout->optional;
    if (G_LIKELY(layout->last_type && present == layout->last_present))
        return layout->last_type;
    WlEventType *type = g_hash_table_lookup(layout->types, &present);
    if (!type) {
        type = wl_event_type_new(layout->system, layout->name);
        for (guint number = 1; number <= MAX_FIELDS; number++) {
            const Slot *slot = &layout->slots[number];
            if (!slot->name || (layout->optional & ~present) >> number & 1)
                continue;
            WlField field = field_of_kind(slot->kind);
            field.name = g_strdup(slot->name);
            field.offset = slot->offset;
            g_array_append_val(type->fields, field);
        }
        type = layout->state_field ? wl_layouts_add_switch_type(self, type)
                                   : wl_spool_add_type(self->spool, type);
        g_hash_table_insert(layout->types, g_memdup2(&present, sizeof present), type);
    }
    layout->last_present = present;
    return layout->last_type = type;
}

static void put_dynamic(WlLayouts *self, const Slot *slot, const void *bytes, gsize size)
{
    size = MIN(size, MAX_RECORD_SIZE - self->size);
    memcpy(self->record + slot->offset, &(guint32){size << 16 | self->size}, 4);
    if (bytes)
        memcpy(self->record + self->size, bytes, size);
    self->size += size;
}

static void put_function(WlLayouts *self, const Slot *slot, guint64 value)
{
    WlProtoField name = wl_sequence_text(self->sequence, WL_INTERNED_KERNEL_SYMBOL, value);
    char address[24];
    if (name.bytes || value < MAX_STAND_IN)
        put_dynamic(self, slot, name.bytes, name.size);
    else
        put_dynamic(self, slot, address,
                    g_snprintf(address, sizeof address, "0x%" G_GINT64_MODIFIER "x", value));
}

static void put_field(WlLayouts *self, const Slot *slot, const WlProtoField *field)
{
    guint8 *at = self->record + slot->offset;
    guint64 value = field->value;
    switch (slot->kind) {
    case 'c':
        memcpy(at, wl_proto_text(field), MIN(field->size, WL_COMM_SIZE));
        break;
    case 'd':
        /* The kernel's own form, as in a trace.dat. */
        memcpy(at, &(guint32){major(value) << 20 | minor(value)}, 4);
        break;
    case 'i':
    case 'u':
        memcpy(at, &(guint32){value}, 4);
        break;
    case 'h':
        /* Perfetto numbers objects afresh each time it reads the kernel's buffers. An odd step
         * keeps the low bits apart too, which are all that GLib hashes. */
        value += value > 0 && value < MAX_STAND_IN ? self->n_bundles * (MAX_STAND_IN + 1) : 0;
        G_GNUC_FALLTHROUGH;
    case 'l':
    case 'L':
    case 'p':
        memcpy(at, &value, 8);
        break;
    case 'f':
        put_function(self, slot, value);
        break;
    case 'a':
        wl_proto_append_numbers(field, self->elements, MAX_ELEMENTS);
        break;
    default:
        put_dynamic(self, slot, field->bytes, field->size);
    }
}

/* The layout with the signature just made; NULL, if there is none yet. */
static Layout *find_by_signature(const WlLayouts *self)
{
    return g_hash_table_lookup(self->by_signature, self->signature->str);
}

static Layout *add_by_signature(WlLayouts *self, const char *system, char *name)
{
    Layout *layout = add_layout(self, system, name);
    g_hash_table_insert(self->by_signature, g_strdup(self->signature->str), layout);
    return layout;
}

static Layout *layout_of_unknown(WlLayouts *self, const WlProtoField *message)
{
    char kinds[MAX_FIELDS + 2] = "";
    memset(kinds, '-', MAX_FIELDS + 1);
    WlProto rest = wl_proto_open(message);
    for (WlProtoField field; wl_proto_next(&rest, &field);)
        if (field.number <= MAX_FIELDS)
            kinds[field.number] = field.bytes ? 's' : 'l';
    wl_append_number(g_string_assign(self->signature, kinds), message->number);
    Layout *layout = find_by_signature(self);
    if (layout)
        return layout;
    layout = add_by_signature(self, "perfetto", g_strdup_printf("event_%u", message->number));
    for (guint number = 1; number <= MAX_FIELDS; number++) {
        char name[16];
        if (kinds[number] != '-')
            add_slot(layout, number, name, g_snprintf(name, sizeof name, "field_%u", number),
                     kinds[number]);
    }
    return layout;
}

static Layout *layout_of_number(WlLayouts *self, const WlProtoField *message)
{
    guint number = message->number;
    Layout *layout = number < CACHED_LAYOUTS
                         ? self->cached[number]
                         : g_hash_table_lookup(self->by_number, GUINT_TO_POINTER(number));
    const WlKnownEvent *known = layout ? NULL : wl_known_event(number);
    if (known)
        layout = self->cached[number] = add_known_layout(self, known);
    return layout ? layout : layout_of_unknown(self, message);
}

static void begin_record(WlLayouts *self, const Layout *layout)
{
    memset(self->record, 0, self->size = layout->size);
}

static gboolean end_record(WlLayouts *self, Layout *layout, guint64 present, WlEvent *event)
{
    event->type = find_type(self, layout, present);
    event->record = self->record;
    event->size = self->size;
    return event->type != NULL;
}

/* Its length comes first, so that no name can pass for several. */
static void sign_name(GString *signature, const WlProtoField *name)
{
    gsize length = strnlen(wl_proto_text(name), MIN(name->size, MAX_NAME));
    g_string_append_c(signature, (char)(length + 1));
    wl_append_bytes(signature, wl_proto_text(name), length);
}

/* Its fields carry their own names. */
static gboolean read_generic(WlLayouts *self, const WlProtoField *message, WlEvent *event)
{
    enum {
        NAME = 1,
        TEXT = 3,
        SIGNED,
        UNSIGNED,
        N_FIELDS
    };
    WlProtoField event_name = wl_proto_find(*message, 1), names[MAX_FIELDS], values[MAX_FIELDS];
    GString *signature = g_string_append_c(g_string_truncate(self->signature, 0), '\t');
    sign_name(signature, &event_name);
    guint count = 0;
    WlProto rest = wl_proto_open(message);
    for (WlProtoField field, parts[N_FIELDS]; count < MAX_FIELDS && wl_proto_next(&rest, &field);) {
        if (field.number != 2)
            continue;
        if (!WL_PROTO_GATHER(&field, parts))
            return FALSE;
        names[count] = parts[NAME];
        values[count] = parts[parts[SIGNED].number     ? SIGNED
                              : parts[UNSIGNED].number ? UNSIGNED
                                                       : TEXT];
        g_string_append_c(signature, (char)values[count++].number + 1);
        sign_name(signature, &parts[NAME]);
    }
    if (rest.is_damaged)
        return FALSE;
    Layout *layout = find_by_signature(self);
    if (!layout) {
        layout = add_by_signature(self, "", copy_name(&event_name));
        for (guint i = 0; i < count; i++)
            add_slot(layout, i + 1, wl_proto_text(&names[i]), names[i].size,
                     values[i].number == SIGNED     ? 'l'
                     : values[i].number == UNSIGNED ? kind_of_unsigned(&names[i])
                                                    : 's');
    }
    begin_record(self, layout);
    for (guint i = 0; i < count; i++)
        put_field(self, &layout->slots[i + 1], &values[i]);
    return end_record(self, layout, 0, event);
}

gboolean wl_layouts_read(WlLayouts *self, const WlProtoField *message, WlEvent *event,
                         WlEventText *text)
{
    *text = (WlEventText){0};
    if (message->number == GENERIC_EVENT)
        return read_generic(self, message, event);
    Layout *layout = layout_of_number(self, message);
    begin_record(self, layout);
    guint64 present = 0;
    const Slot *array = NULL, *whole_text = NULL;
    WlProto rest = wl_proto_open(message);
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        const Slot *slot = &layout->slots[field.number <= MAX_FIELDS ? field.number : 0];
        if (field.number > MAX_FIELDS || !slot->name)
            continue;
        present |= (guint64)1 << field.number;
        if (field.number == layout->state_field)
            wl_layouts_note_state(self, field.value);
        if (slot->kind == 'm') {
            whole_text = slot;
            *text = (WlEventText){wl_proto_text(&field), MIN(field.size, MAX_RECORD_SIZE / 2)};
        } else {
            array = slot->kind == 'a' ? slot : array;
            put_field(self, slot, &field);
        }
    }
    if (array) {
        put_dynamic(self, array, self->elements->data, self->elements->len * sizeof(guint64));
        g_array_set_size(self->elements, 0);
    }
    if (whole_text) {
        text->length -= text->length > 0 && text->text[text->length - 1] == '\n';
        memcpy(self->record + whole_text->offset, &(guint32){text->length << 16 | self->size}, 4);
    }
    return !rest.is_damaged && end_record(self, layout, present, event);
}
