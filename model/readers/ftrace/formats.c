/*
 * Only a format's field lines are parsed here. libtraceevent would take 55 ms over a kernel's
 * formats, cannot be used from several threads and crashes on damaged ones, so it is kept for
 * printing.
 */
#include "readers/ftrace/formats.h"

#include <stdlib.h>

#include "base/text.h"
#include "readers/ftrace/state-bits.h"

#define MAX_RECORD_OFFSET 65535
#define MAX_FIELDS 1024

static void clear_format(gpointer format)
{
    g_free(((WlFtraceFormat *)format)->text);
}

WlFtrace *wl_ftrace_new(gboolean big_endian, guint long_size)
{
    WlFtrace *ftrace = g_new0(WlFtrace, 1);
    ftrace->big_endian = big_endian;
    ftrace->swap = big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    ftrace->long_size = long_size;
    ftrace->types = g_new0(const WlEventType *, WL_FTRACE_N_RECORD_TYPES);
    ftrace->formats = g_array_new(FALSE, TRUE, sizeof(WlFtraceFormat));
    g_array_set_clear_func(ftrace->formats, clear_format);
    return ftrace;
}

void wl_ftrace_free(WlFtrace *ftrace)
{
    g_array_unref(ftrace->formats);
    g_free(ftrace->printk_formats);
    g_free(ftrace->types);
    g_free(ftrace);
}

static gboolean number_after(const char *line, const char *key, guint32 *value)
{
    const char *at = strstr(line, key);
    if (!at)
        return FALSE;
    at += strlen(key);
    at += *at == ' ';
    guint64 number = g_ascii_strtoull(at, NULL, 10);
    *value = number;
    return g_ascii_isdigit(*at) && number <= MAX_RECORD_OFFSET;
}

guint wl_ftrace_field_attribute(const char *text, const char *field, const char *key)
{
    g_autofree char *needle = g_strdup_printf(" %s;", field);
    const char *line = strstr(text, needle);
    guint32 value;
    return line && number_after(line, key, &value) ? value : 0;
}

static guint element_size_of(const char *type, guint long_size)
{
    static const struct {
        const char *part;
        guint size;
    } sizes[] = {{"*", 0},  {"long long", 8}, {"64", 8},    {"long", 0}, {"size_t", 0},
                 {"32", 4}, {"16", 2},        {"short", 2}, {"8", 1},    {"int", 4}};
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (strstr(type, sizes[i].part))
            return sizes[i].size ? sizes[i].size : long_size;
    return 1;
}

static WlFieldKind kind_of(const char *type, gboolean is_array, gboolean is_signed, guint32 size)
{
    gboolean is_pointer = strchr(type, '*') != NULL;
    gboolean is_text = strstr(type, "char") && !strstr(type, "unsigned") && !is_pointer;
    if (size == 4 && (strstr(type, "__data_loc") || strstr(type, "__rel_loc")))
        return is_text ? WL_FIELD_DYNAMIC_TEXT : WL_FIELD_DYNAMIC_ARRAY;
    if (is_array || size > 8 || size & (size - 1) || size == 0)
        return is_text ? WL_FIELD_TEXT : WL_FIELD_ARRAY;
    return is_pointer ? WL_FIELD_POINTER : is_signed ? WL_FIELD_SIGNED : WL_FIELD_UNSIGNED;
}

/* "char comm[16];\toffset:8;\tsize:16;\tsigned:0;", cut up in place. */
static gboolean add_field(WlEventType *type, char *line, guint long_size)
{
    char *end = strchr(line, ';');
    WlField field = {0};
    guint32 is_signed = 0;
    if (!end || !number_after(end, "offset:", &field.offset) ||
        !number_after(end, "size:", &field.size) || type->fields->len == MAX_FIELDS)
        return FALSE;
    number_after(end, "signed:", &is_signed);
    gboolean is_array = end > line && end[-1] == ']';
    *end = '\0';
    if (is_array && strchr(line, '['))
        *strchr(line, '[') = '\0';
    char *name = strrchr(line, ' ');
    if (!name)
        return FALSE;
    if (g_str_has_prefix(name + 1, "common_"))
        return TRUE;

    char *start = name + 1 + strspn(name + 1, "*");
    field.name = wl_printable(start);
    *start = '\0';
    field.kind = kind_of(line, is_array, is_signed, field.size);
    field.relative = strstr(line, "__rel_loc") != NULL;
    if (field.kind == WL_FIELD_ARRAY || field.kind == WL_FIELD_DYNAMIC_ARRAY)
        field.element_size = element_size_of(line, long_size);
    g_array_append_val(type->fields, field);
    return TRUE;
}

static WlEventType *parse_format(const WlFtrace *ftrace, const char *system, const char *text,
                                 guint32 *id)
{
    const char *print = strstr(text, "\nprint fmt:");
    g_autofree char *copy = print ? g_strndup(text, print - text) : g_strdup(text);
    char *rest = copy;
    const char *name = strsep(&rest, "\n"), *id_line = strsep(&rest, "\n");
    if (!g_str_has_prefix(name, "name: ") || !id_line || !number_after(id_line, "ID:", id))
        return NULL;

    g_autoptr(WlEventType) type = wl_event_type_new(system, name + strlen("name: "));
    type->swap = ftrace->swap;
    type->print_format = print;
    while (rest) {
        char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        if (g_str_has_prefix(line, "field:") &&
            !add_field(type, line + strlen("field:"), ftrace->long_size))
            return NULL;
    }
    if (print && wl_event_type_find_field(type, "prev_state"))
        type->state_bits = wl_state_bits_parse(print);
    return g_steal_pointer(&type);
}

static void add_format(WlFtrace *ftrace, WlBuilder *builder, const char *system, char *text)
{
    guint32 id = 0;
    WlEventType *parsed = parse_format(ftrace, system, text, &id);
    /* Some recorders write a system twice. */
    if (parsed && ftrace->types[id]) {
        ftrace->n_damaged += !g_str_equal(ftrace->types[id]->name, parsed->name);
        wl_event_type_free(parsed);
        g_free(text);
        return;
    }
    const WlEventType *type = parsed ? wl_builder_add_type(builder, parsed) : NULL;
    if (!type) {
        ftrace->n_damaged++;
        g_free(text);
        return;
    }
    ftrace->types[id] = type;
    g_array_set_size(ftrace->formats, type->id + 1);
    g_array_index(ftrace->formats, WlFtraceFormat, type->id).text = text;
}

void wl_ftrace_set_format(WlFtrace *ftrace, WlBuilder *builder, char *text)
{
    guint32 id = 0;
    g_autoptr(WlEventType) parsed = parse_format(ftrace, "ftrace", text, &id);
    WlEventType *type = (WlEventType *)ftrace->types[id];
    if (!type) {
        add_format(ftrace, builder, "ftrace", text);
        return;
    }
    GArray *fields = type->fields;
    type->fields = parsed->fields;
    parsed->fields = fields;
    type->print_format = parsed->print_format;
    WlFtraceFormat *format = &g_array_index(ftrace->formats, WlFtraceFormat, type->id);
    g_free(format->text);
    format->text = text;
}

void wl_ftrace_add_system(WlFtrace *ftrace, WlBuilder *builder, const char *system,
                          WlScanner *scanner)
{
    for (guint64 count = wl_scan_number(scanner, 4); count > 0 && !scanner->overrun; count--) {
        guint64 size = wl_scan_number(scanner, 8);
        const guint8 *text = wl_scan_bytes(scanner, size);
        if (text)
            add_format(ftrace, builder, system, g_strndup((const char *)text, size));
    }
}

void wl_ftrace_add_systems(WlFtrace *ftrace, WlBuilder *builder, WlScanner *scanner)
{
    for (guint64 count = wl_scan_number(scanner, 4); count > 0 && !scanner->overrun; count--)
        wl_ftrace_add_system(ftrace, builder, wl_scan_string(scanner), scanner);
}
