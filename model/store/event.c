#include "store/event.h"

#include "base/text.h"

static void clear_field(gpointer field)
{
    g_free(((WlField *)field)->name);
}

WlEventType *wl_event_type_new(const char *system, const char *name)
{
    WlEventType *type = g_new0(WlEventType, 1);
    type->system = wl_printable(system);
    type->name = wl_printable(name);
    type->fields = g_array_new(FALSE, FALSE, sizeof(WlField));
    g_array_set_clear_func(type->fields, clear_field);
    return type;
}

void wl_event_type_free(WlEventType *type)
{
    g_array_unref(type->fields);
    g_free(type->state_bits);
    g_free(type->system);
    g_free(type->name);
    g_free(type);
}

const WlField *wl_event_type_find_field(const WlEventType *type, const char *name)
{
    for (guint i = 0; i < type->fields->len; i++) {
        const WlField *field = &g_array_index(type->fields, WlField, i);
        if (g_str_equal(field->name, name))
            return field;
    }
    return NULL;
}

const guint8 *wl_event_bytes(const WlEvent *event, const WlField *field, gsize *size)
{
    if (!field || field->offset + field->size > event->size)
        return NULL;
    guint32 offset = field->offset;
    *size = field->size ? field->size : event->size - offset;
    if (field->kind >= WL_FIELD_DYNAMIC_TEXT) {
        guint32 place = wl_load32(event->record + offset, event->type->swap);
        offset = (place & 0xffff) + (field->relative ? offset + field->size : 0);
        *size = place >> 16;
        if (offset + *size > event->size)
            return NULL;
    }
    if (wl_field_is_text(field))
        *size = strnlen((const char *)event->record + offset, *size);
    return event->record + offset;
}

gboolean wl_event_parse_number(const WlEvent *event, const WlField *field, gint64 *value)
{
    gsize size;
    const guint8 *at = wl_event_bytes(event, field, &size);
    if (!at || size == 0 || !wl_field_is_text(field))
        return FALSE;
    const guint8 *end = at + size;
    gboolean negative = *at == '-';
    at += negative;
    guint base = end - at > 2 && at[0] == '0' && at[1] == 'x' ? 16 : 10;
    at += base == 16 ? 2 : 0;
    if (at == end)
        return FALSE;
    guint64 number = 0;
    for (; at < end; at++) {
        int digit = g_ascii_xdigit_value((char)*at);
        if (digit < 0 || (guint)digit >= base || !g_uint64_checked_mul(&number, number, base) ||
            !g_uint64_checked_add(&number, number, digit))
            return FALSE;
    }
    *value = (gint64)(negative ? -number : number);
    return TRUE;
}

static void append_array(const guint8 *bytes, gsize size, gsize step, gboolean swap, GString *out)
{
    g_string_append_c(out, '[');
    for (gsize at = 0; at + step <= size; at += step) {
        wl_append_bytes(out, ", ", at ? 2 : 0);
        wl_append_padded(out, wl_load(bytes + at, step, swap), 0, 0);
    }
    g_string_append_c(out, ']');
}

void wl_event_append_field(const WlEvent *event, const WlField *field, GString *out)
{
    gsize size;
    gint64 number;
    const guint8 *bytes = wl_event_bytes(event, field, &size);
    if (!bytes)
        g_string_append_c(out, '?');
    else if (wl_field_is_text(field))
        wl_append_printable(out, (const char *)bytes, size, WL_TEXT_ONE_LINE);
    else if (!wl_event_number(event, field, &number))
        append_array(bytes, size, MAX(field->element_size, 1), event->type->swap, out);
    else if (field->kind == WL_FIELD_POINTER)
        wl_append_hexadecimal(g_string_append(out, "0x"), number, 0);
    else if (field->kind == WL_FIELD_SIGNED)
        wl_append_number(out, number);
    else
        wl_append_padded(out, number, 0, 0);
}

void wl_event_append_fields(const WlEvent *event, GString *out)
{
    for (guint i = 0; i < event->type->fields->len; i++) {
        const WlField *field = &g_array_index(event->type->fields, WlField, i);
        g_string_append_printf(out, "%s%s=", i ? " " : "", field->name);
        wl_event_append_field(event, field, out);
    }
}

WlLabel wl_event_flags_text(const WlEvent *event)
{
    WlLabel label = {""};
    if (event->flags & WL_FLAG_ABSENT)
        return label;
#define BIT(flag) ((event->flags & WL_FLAG_##flag) != 0)
    label.text[0] = ".dbD"[BIT(IRQS_OFF) + 2 * BIT(BH_OFF)];
    label.text[1] =
        ".npNlbLB"[BIT(NEED_RESCHED) + 2 * BIT(PREEMPT_RESCHED) + 4 * BIT(LAZY_RESCHED)];
    label.text[2] = ".shHzzZZ"[BIT(SOFTIRQ) + 2 * BIT(HARDIRQ) + 4 * BIT(NMI)];
#undef BIT
    label.text[3] = ".123456789abcdef"[event->preempt_count & 15];
    label.text[4] = ".123456789abcdef"[event->preempt_count >> 4];
    return label;
}
