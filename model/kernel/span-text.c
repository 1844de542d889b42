#include "kernel/span-text.h"

#include "kernel/syscall-names.h"

/* Larger numbers are nearly always addresses or flags. */
#define MOST_DECIMAL 0xfffff

static void append_number(GString *text, guint64 number)
{
    if (number <= MOST_DECIMAL)
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, number);
    else
        g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", number);
}

static void append_value(GString *text, const WlEvent *event, const WlField *field)
{
    gsize size = 0, step = field->element_size;
    gint64 number;
    gboolean is_syscall = g_str_has_prefix(event->type->name, "sys_enter");
    const guint8 *bytes = wl_event_bytes(event, field, &size);
    if (is_syscall && field->kind == WL_FIELD_UNSIGNED && wl_event_number(event, field, &number)) {
        append_number(text, number);
    } else if (is_syscall && bytes && field->kind == WL_FIELD_ARRAY && step >= 4) {
        for (gsize at = 0; at + step <= size; at += step)
            append_number(g_string_append(text, at ? ", " : ""),
                          wl_load(bytes + at, step, event->type->swap));
    } else {
        wl_event_append_field(event, field, text);
    }
}

/* Since Linux 6.19, a system call's event may hold what an argument points at. */
static void append_contents(GString *text, const WlEvent *event, const WlField *pointer)
{
    g_autofree char *name = g_strdup_printf("__%s_val", pointer->name);
    const WlField *contents = wl_event_type_find_field(event->type, name);
    if (!contents)
        return;
    wl_event_append_field(event, contents, g_string_append(text, " \""));
    g_string_append_c(text, '"');
}

char *wl_span_fields(WlDecoder *decoder, WlEventRef ref)
{
    /* What only serves to pair the events. */
    static const char *const hidden[] = {"func",    "function", "depth",     "overrun", "calltime",
                                         "rettime", "ip",       "parent_ip", "period",  NULL};
    WlEvent event;
    if (!ref.stream || !wl_decoder_read(decoder, ref, &event))
        return NULL;
    gboolean is_raw = g_str_equal(event.type->name, "sys_enter");
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < event.type->fields->len; i++) {
        const WlField *field = &g_array_index(event.type->fields, WlField, i);
        if (g_str_has_prefix(field->name, "__") || g_strv_contains(hidden, field->name) ||
            (is_raw && g_str_equal(field->name, "id")))
            continue;
        g_string_append(text, text->len ? " " : "");
        if (!is_raw)
            g_string_append_printf(text, "%s=", field->name);
        append_value(text, &event, field);
        append_contents(text, &event, field);
    }
    return g_string_free(text, text->len == 0);
}

char *wl_syscall_result(WlDecoder *decoder, WlEventRef exit)
{
    WlEvent event;
    gint64 result;
    if (!exit.stream || !wl_decoder_read(decoder, exit, &event))
        return NULL;
    const WlField *field = wl_event_type_find_field(event.type, "ret");
    if (!wl_event_number(&event, field, &result))
        return NULL;
    if (result < 0 && result >= -WL_MAX_ERRNO)
        return g_strdup_printf("%d (%s)", (int)result, wl_errno_name((int)-result).text);
    GString *text = g_string_new(NULL);
    append_number(text, result);
    return g_string_free(text, FALSE);
}
