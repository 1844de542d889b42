/* Lays out the record of one of babeltrace's events. */
#include <linux/perf_event.h>

#include "readers/ctf/decoder/translate.h"

/* A dynamic field cannot reach further. */
#define MAX_RECORD_SIZE G_MAXUINT16
#define MAX_FRAMES 1024

static gboolean is_a(const bt_field *field, bt_field_class_type type)
{
    return bt_field_class_type_is(bt_field_get_class_type(field), type);
}

gboolean wl_ctf_field_number(const bt_field *field, guint64 *value)
{
    bt_field_class_type type = bt_field_get_class_type(field);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        *value = bt_field_integer_signed_get_value(field);
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        *value = bt_field_integer_unsigned_get_value(field);
    else
        return FALSE;
    return TRUE;
}

static void append_text(GString *out, const bt_field *field);

static void append_structure(GString *out, const bt_field *field)
{
    const bt_field_class *class = bt_field_borrow_class_const(field);
    g_string_append_c(out, '{');
    for (guint64 i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
        g_string_append_printf(
            out, "%s%s=", i ? ", " : "",
            bt_field_class_structure_member_get_name(
                bt_field_class_structure_borrow_member_by_index_const(class, i)));
        append_text(out, bt_field_structure_borrow_member_field_by_index_const(field, i));
    }
    g_string_append_c(out, '}');
}

static void append_text(GString *out, const bt_field *field)
{
    guint64 value;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (!field || out->len > MAX_RECORD_SIZE)
        return;
    if (is_a(field, BT_FIELD_CLASS_TYPE_STRING)) {
        g_string_append(out, bt_field_string_get_value(field));
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)) {
        g_string_append_printf(out, "%" G_GINT64_FORMAT, bt_field_integer_signed_get_value(field));
    } else if (wl_ctf_field_number(field, &value)) {
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, value);
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)) {
        g_string_append(out, g_ascii_formatd(number, sizeof number, "%.7g",
                                             bt_field_real_single_precision_get_value(field)));
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)) {
        g_string_append(out, g_ascii_formatd(number, sizeof number, "%.15g",
                                             bt_field_real_double_precision_get_value(field)));
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_BOOL)) {
        g_string_append_c(out, bt_field_bool_get_value(field) ? '1' : '0');
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_STRUCTURE)) {
        append_structure(out, field);
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_ARRAY)) {
        g_string_append_c(out, '[');
        for (guint64 i = 0; i < bt_field_array_get_length(field); i++)
            append_text(g_string_append(out, i ? ", " : ""),
                        bt_field_array_borrow_element_field_by_index_const(field, i));
        g_string_append_c(out, ']');
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_VARIANT)) {
        append_text(out, bt_field_variant_borrow_selected_option_field_const(field));
    } else if (is_a(field, BT_FIELD_CLASS_TYPE_OPTION)) {
        append_text(out, bt_field_option_borrow_field_const(field));
    } else {
        g_string_append_c(out, '?');
    }
}

/* Appends those of the first `limit` elements that are not above `highest`. */
static void append_numbers(GString *out, const bt_field *array, guint64 limit, guint64 highest)
{
    guint64 value;
    for (guint64 i = 0; i < MIN(bt_field_array_get_length(array), limit); i++)
        if (wl_ctf_field_number(bt_field_array_borrow_element_field_by_index_const(array, i),
                                &value) &&
            value <= highest)
            g_string_append_len(out, (const char *)&value, sizeof value);
}

/* The bits are those of lttng-modules' block.h, and the letters those of blk_fill_rwbs(). */
static void append_request_letters(GString *out, guint64 mask)
{
    enum {
        WRITE = 1 << 0,
        DISCARD = 1 << 1,
        READ = 1 << 2,
        AHEAD = 1 << 3,
        SYNC = 1 << 5,
        META = 1 << 6,
        SECURE = 1 << 7,
        FLUSH = 1 << 8,
        FUA = 1 << 9,
        PREFLUSH = 1 << 10,
    };
    static const struct {
        guint bits;
        char letter;
    } letters[] = {{PREFLUSH, 'F'}, {FLUSH, 'F'}, {WRITE, 'W'},  {DISCARD, 'D'},
                   {READ, 'R'},     {0, 'N'},     {SECURE, 'E'}, {FUA, 'F'},
                   {AHEAD, 'A'},    {SYNC, 'S'},  {META, 'M'}};
    for (gsize i = 0; i < G_N_ELEMENTS(letters); i++)
        if (letters[i].bits ? mask & letters[i].bits : !(mask & (WRITE | DISCARD | READ | FLUSH)))
            g_string_append_c(out, letters[i].letter);
}

static guint64 number_of(const WlCtfMember *member, const bt_field *field)
{
    return member->addend + (member->kind == WL_FIELD_SIGNED
                                 ? (guint64)bt_field_integer_signed_get_value(field)
                                 : bt_field_integer_unsigned_get_value(field));
}

static void fill_dynamic_slot(GString *record, gsize slot, const WlCtfMember *member,
                              const bt_field *field)
{
    gsize start = record->len;
    guint64 mask;
    if (member->is_request_mask && wl_ctf_field_number(field, &mask))
        append_request_letters(record, mask);
    else if (member->is_string)
        g_string_append_len(record, bt_field_string_get_value(field),
                            (gssize)bt_field_string_get_length(field));
    else if (member->kind == WL_FIELD_DYNAMIC_ARRAY)
        append_numbers(record, field, MAX_RECORD_SIZE / 8, G_MAXUINT64);
    else
        append_text(record, field);
    if (record->len > MAX_RECORD_SIZE)
        g_string_truncate(record, MAX_RECORD_SIZE);
    guint32 place[2] = {(record->len - start) << 16 | start, 0};
    memcpy(record->str + slot, place, sizeof place);
}

static void take_role(WlCtfRole role, guint64 value, WlCtfMessage *message, int *next_pid)
{
    if (role == WL_ROLE_PID)
        message->pid = (gint32)value;
    else if (role == WL_ROLE_NEXT_PID)
        *next_pid = (gint32)value;
    else if (role == WL_ROLE_CPU)
        message->cpu = value;
    else if (role == WL_ROLE_FLAGS)
        message->flags = value & 0xff;
    else if (role == WL_ROLE_PREEMPT_COUNT)
        message->preempt_count = value;
}

void wl_ctf_make_record(const WlCtfType *type, const bt_event *event, WlCtfMessage *message,
                        int *next_pid, GString *record)
{
    static const bt_field *(*const borrow_scope[WL_N_SCOPES])(const bt_event *) = {
        bt_event_borrow_payload_field_const, bt_event_borrow_specific_context_field_const,
        bt_event_borrow_common_context_field_const};
    const bt_field *scope = NULL;
    const bt_field *chains[2];
    guint n_chains = 0;
    gsize slot = 0;
    g_string_set_size(record, type->n_fields * WL_CTF_SLOT_SIZE);
    for (guint i = 0; i < type->members->len; i++) {
        const WlCtfMember *member = &g_array_index(type->members, WlCtfMember, i);
        if (member->index == 0)
            scope = borrow_scope[member->scope](event);
        /* The const variant only calls this one. */
        const bt_field *field =
            bt_field_structure_borrow_member_field_by_index((bt_field *)scope, member->index);
        if (member->kind <= WL_FIELD_POINTER) {
            guint64 value = number_of(member, field);
            if (member->is_kept)
                memcpy(record->str + slot, &value, sizeof value);
            take_role(member->role, value, message, next_pid);
        } else if (member->is_kept) {
            fill_dynamic_slot(record, slot, member, field);
        } else if (member->role == WL_ROLE_CHAIN && member->kind == WL_FIELD_DYNAMIC_ARRAY &&
                   n_chains < G_N_ELEMENTS(chains)) {
            chains[n_chains++] = field;
        }
        slot += member->is_kept ? WL_CTF_SLOT_SIZE : 0;
    }

    gsize size = record->len;
    for (guint i = 0; i < n_chains; i++)
        append_numbers(record, chains[i], MAX_FRAMES, (guint64)PERF_CONTEXT_MAX - 1);
    /* A sample's first field is its ip. */
    if (type->is_sample && record->len == size && size >= WL_CTF_SLOT_SIZE)
        g_string_append_len(record, record->str, WL_CTF_SLOT_SIZE);
    message->count = record->len - size;
}
