#include "events/stack.h"

#include <libiberty/demangle.h>

#include "base/text.h"
#include "events/later-symbols.h"

#define NAMED_BITS 9

typedef struct {
    guint64 address;
    WlStackFrame frame;
} NamedAddress;

struct WlStackReader {
    const WlTrace *trace;
    GHashTable *demangled;
    GStringChunk *texts;
    GHashTable *by_symbol; /* A symbol table's string to ours, which spares hashing its text. */
    GString *scratch;
    GArray *frames;
    NamedAddress *named; /* A cache, made when first needed. */
};

WlStackReader *wl_stack_reader_new(const WlTrace *trace)
{
    WlStackReader *reader = g_new0(WlStackReader, 1);
    reader->trace = trace;
    reader->demangled = g_hash_table_new(NULL, NULL);
    reader->texts = g_string_chunk_new(4096);
    reader->by_symbol = g_hash_table_new(NULL, NULL);
    reader->scratch = g_string_new(NULL);
    reader->frames = g_array_new(FALSE, FALSE, sizeof(WlStackFrame));
    return reader;
}

void wl_stack_reader_free(WlStackReader *reader)
{
    g_string_chunk_free(reader->texts);
    g_hash_table_unref(reader->by_symbol);
    g_hash_table_unref(reader->demangled);
    g_string_free(reader->scratch, TRUE);
    g_array_unref(reader->frames);
    g_free(reader->named);
    g_free(reader);
}

static const char *keep(WlStackReader *reader, const char *text, gsize length)
{
    wl_append_printable(g_string_truncate(reader->scratch, 0), text, length, WL_TEXT_ONE_LINE);
    return g_string_chunk_insert_const(reader->texts, reader->scratch->str);
}

static const char *keep_symbol(WlStackReader *reader, const char *text)
{
    const char *kept = g_hash_table_lookup(reader->by_symbol, text);
    if (!kept) {
        kept = keep(reader, text, strlen(text));
        g_hash_table_insert(reader->by_symbol, (char *)text, (char *)kept);
    }
    return kept;
}

/* `name` is one of ours. */
static const char *demangle(WlStackReader *reader, const char *name)
{
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return name;
    const char *plain = g_hash_table_lookup(reader->demangled, name);
    if (!plain) {
        g_autofree char *text = cplus_demangle(name, DMGL_AUTO);
        plain = text ? keep(reader, text, strlen(text)) : name;
        g_hash_table_insert(reader->demangled, (char *)name, (char *)plain);
    }
    return plain;
}

static const char *name_by_offset(WlStackReader *reader, const char *module, guint64 offset)
{
    g_string_printf(reader->scratch, "%s%s0x%" G_GINT64_MODIFIER "x", module, *module ? "+" : "",
                    offset);
    return g_string_chunk_insert_const(reader->texts, reader->scratch->str);
}

/* `path` is one of ours. */
static WlStackFrame frame_in(WlStackReader *reader, const char *path)
{
    const char *slash = strrchr(path, '/');
    gboolean is_user = slash || g_str_equal(path, "[vdso]");
    return (WlStackFrame){.module = slash ? keep_symbol(reader, slash + 1) : path,
                          .path = is_user ? path : NULL,
                          .is_user = is_user};
}

static WlStackFrame name_location(WlStackReader *reader, const WlLocation *location,
                                  guint64 address)
{
    const WlSymbol *symbol = &location->symbol;
    WlStackFrame frame = {.module = keep_symbol(reader, symbol->module ? symbol->module : ""),
                          .path = location->path ? keep_symbol(reader, location->path) : NULL,
                          .is_user = location->path != NULL};
    frame.name = symbol->name ? demangle(reader, keep_symbol(reader, symbol->name))
                              : name_by_offset(reader, frame.module, address - symbol->address);
    return frame;
}

static WlStackFrame name_address(WlStackReader *reader, const WlEvent *event, guint64 address)
{
    if (!reader->named)
        reader->named = g_new0(NamedAddress, 1 << NAMED_BITS);
    NamedAddress *slot = &reader->named[wl_spread(address, NAMED_BITS)];
    WlSymbols *symbols = reader->trace->symbols;
    if (slot->address != address || !slot->frame.name || wl_symbols_may_move(symbols)) {
        WlLocation location = wl_symbols_locate(symbols, event->pid, event->time, address);
        *slot = (NamedAddress){address, name_location(reader, &location, address)};
    }
    return slot->frame;
}

/* One frame for each inlined function, or else `frame` as it is. */
static void add_code(WlStackReader *reader, WlStackFrame frame, const WlCode *code)
{
    if (!code)
        g_array_append_val(reader->frames, frame);
    for (const char *name = frame.name; code; code = code->caller) {
        frame.name = code->function ? demangle(reader, keep_symbol(reader, code->function)) : name;
        frame.file = code->file ? keep_symbol(reader, code->file) : NULL;
        frame.line = code->line;
        g_array_append_val(reader->frames, frame);
    }
}

static const WlField *find_callers(const WlEventType *type)
{
    if (!g_str_equal(type->name, "kernel_stack") && !g_str_equal(type->name, "user_stack"))
        return NULL;
    const WlField *field = wl_event_type_find_field(type, "caller");
    return field && field->kind == WL_FIELD_ARRAY && field->element_size >= 4 ? field : NULL;
}

static const WlField *find_recorded_frames(const WlEventType *type)
{
    return g_str_equal(type->system, "wakeline") || g_str_equal(type->system, "perf")
               ? wl_event_type_find_field(type, "frames")
               : NULL;
}

gboolean wl_event_type_has_stack(const WlEventType *type)
{
    return type->chain_form != WL_CHAIN_NONE || find_callers(type) || find_recorded_frames(type);
}

/* The format declares eight callers, but the record holds as many as there were. */
static void read_callers(WlStackReader *reader, const WlEvent *event, const WlField *callers)
{
    gint64 count;
    if (!wl_event_number(event, wl_event_type_find_field(event->type, "size"), &count) ||
        count <= 0)
        count = G_MAXINT;
    guint step = callers->element_size;
    for (guint32 at = callers->offset; at + step <= event->size && count-- > 0; at += step) {
        guint64 address = wl_load(event->record + at, step, event->type->swap);
        if (address == 0 || address == G_MAXUINT64 >> (64 - 8 * step))
            break;
        if (address == WL_TRAMPOLINE_MARKER)
            continue;
        WlStackFrame frame = name_address(reader, event, address);
        g_array_append_val(reader->frames, frame);
    }
}

static void read_addresses(WlStackReader *reader, const WlEvent *event)
{
    gboolean is_return = FALSE; /* Then the call lies just before the address. */
    for (guint32 at = 0; at + 8 <= event->chain_size; at += 8) {
        guint64 address = wl_load64(event->chain + at, FALSE);
        WlLocation location =
            wl_symbols_locate(reader->trace->symbols, event->pid, event->time, address - is_return);
        add_code(reader, name_location(reader, &location, address), location.code);
        is_return = location.path != NULL;
    }
}

static void read_lines(WlStackReader *reader, const WlEvent *event)
{
    const char *text = (const char *)event->chain;
    for (gsize at = 0; at < event->chain_size;) {
        const char *end = memchr(text + at, '\n', event->chain_size - at);
        const char *tab = end ? memrchr(text + at, '\t', end - text - at) : NULL;
        if (!tab)
            break;
        WlStackFrame frame = frame_in(reader, keep(reader, tab + 1, end - tab - 1));
        frame.name = demangle(reader, keep(reader, text + at, tab - text - at));
        g_array_append_val(reader->frames, frame);
        at = end + 1 - text;
    }
}

enum {
    NAME,
    SOURCE_FILE,
    LINE,
    ADDRESS,
    PATH,
    BUILD_ID,
    N_COLUMNS
};

static void read_recorded_frames(WlStackReader *reader, const WlEvent *event, const WlField *field)
{
    gsize size = 0;
    const guint8 *bytes = wl_event_bytes(event, field, &size);
    g_autofree char *text = g_strndup((const char *)bytes, size);
    const char *path = "", *build_id = "";
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *columns[N_COLUMNS];
        for (guint i = 0; i < N_COLUMNS; i++)
            columns[i] = line ? strsep(&line, "\t") : "";
        if (*columns[PATH]) {
            path = keep(reader, columns[PATH], strlen(columns[PATH]));
            build_id = columns[BUILD_ID];
        }
        gboolean is_user = *columns[ADDRESS] != '\0', is_offset = *columns[ADDRESS] == '@';
        guint64 address = g_ascii_strtoull(columns[ADDRESS] + is_offset, NULL, 16);
        WlStackFrame frame = frame_in(reader, is_user ? path : keep_symbol(reader, ""));
        frame.is_user = is_user;
        frame.name = *columns[NAME]
                         ? demangle(reader, keep(reader, columns[NAME], strlen(columns[NAME])))
                         : name_by_offset(reader, frame.module, address);
        frame.file = *columns[SOURCE_FILE]
                         ? keep(reader, columns[SOURCE_FILE], strlen(columns[SOURCE_FILE]))
                         : NULL;
        frame.line = (int)MIN(g_ascii_strtoull(columns[LINE], NULL, 10), G_MAXINT);
        add_code(reader, frame,
                 is_user && !frame.file
                     ? wl_find_code_later(reader->trace, path, build_id, address, is_offset)
                     : NULL);
    }
}

const GArray *wl_stack_reader_frames(WlStackReader *reader, const WlEvent *event)
{
    g_array_set_size(reader->frames, 0);
    const WlField *callers = find_callers(event->type);
    if (event->type->chain_form == WL_CHAIN_ADDRESSES)
        read_addresses(reader, event);
    else if (event->type->chain_form == WL_CHAIN_LINES)
        read_lines(reader, event);
    else if (callers)
        read_callers(reader, event, callers);
    else if (find_recorded_frames(event->type))
        read_recorded_frames(reader, event, find_recorded_frames(event->type));
    for (guint i = 0; g_str_equal(event->type->name, "user_stack") && i < reader->frames->len; i++)
        g_array_index(reader->frames, WlStackFrame, i).is_user = TRUE;
    return reader->frames;
}

const char *wl_stack_reader_function(WlStackReader *reader, const WlEvent *event,
                                     const WlField *field)
{
    gsize size;
    gint64 address;
    const guint8 *bytes = wl_event_bytes(event, field, &size);
    if (bytes && wl_field_is_text(field))
        return size > 0 ? keep(reader, (const char *)bytes, size) : NULL;
    if (!bytes || !wl_event_number(event, field, &address))
        return NULL;
    return name_address(reader, event, field->size == 4 ? (guint32)address : (guint64)address).name;
}
