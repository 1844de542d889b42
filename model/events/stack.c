#include "events/stack.h"

#include "base/text.h"

struct WlStackReader {
    WlSymbols *symbols;
    GStringChunk *texts;
    GHashTable *by_symbol; /* A symbol table's string to ours, which spares hashing its text. */
    GString *scratch;
    GArray *frames;
};

WlStackReader *wl_stack_reader_new(const WlTrace *trace)
{
    WlStackReader *reader = g_new0(WlStackReader, 1);
    reader->symbols = trace->symbols;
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
    g_string_free(reader->scratch, TRUE);
    g_array_unref(reader->frames);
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

static WlStackFrame name_address(WlStackReader *reader, const WlEvent *event, guint64 address)
{
    WlSymbol symbol = wl_symbols_locate(reader->symbols, event->pid, event->time, address);
    WlStackFrame frame = {.module = keep_symbol(reader, symbol.module ? symbol.module : "")};
    if (symbol.name) {
        frame.name = keep_symbol(reader, symbol.name);
    } else {
        g_string_printf(reader->scratch, "%s%s0x%" G_GINT64_MODIFIER "x", frame.module,
                        *frame.module ? "+" : "", address - symbol.address);
        frame.name = g_string_chunk_insert_const(reader->texts, reader->scratch->str);
    }
    return frame;
}

static const WlField *find_callers(const WlEventType *type)
{
    if (!g_str_equal(type->name, "kernel_stack") && !g_str_equal(type->name, "user_stack"))
        return NULL;
    const WlField *field = wl_event_type_find_field(type, "caller");
    return field && field->kind == WL_FIELD_ARRAY && field->element_size >= 4 ? field : NULL;
}

gboolean wl_event_type_has_stack(const WlEventType *type)
{
    return type->chain_form != WL_CHAIN_NONE || find_callers(type);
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
        WlStackFrame frame = name_address(reader, event, address);
        g_array_append_val(reader->frames, frame);
    }
}

static void read_addresses(WlStackReader *reader, const WlEvent *event)
{
    for (guint32 at = 0; at + 8 <= event->chain_size; at += 8) {
        WlStackFrame frame = name_address(reader, event, wl_load64(event->chain + at, FALSE));
        g_array_append_val(reader->frames, frame);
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
        WlStackFrame frame = {keep(reader, text + at, tab - text - at), NULL};
        frame.module = keep(reader, tab + 1, end - tab - 1);
        g_array_append_val(reader->frames, frame);
        at = end + 1 - text;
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
