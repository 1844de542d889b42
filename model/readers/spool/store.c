#include "readers/spool/store.h"

#include "events/stack.h"
#include "readers/ftrace/printer.h"

#define N_WINDOWS 256
#define WINDOW_SIZE (16 << 10)

typedef struct {
    char *bytes;
    guint64 from, to;
} Window;

/* Reading in time order visits the streams in turn, so each has a window on the file. */
typedef struct {
    const WlStore *store;
    Window windows[N_WINDOWS];
    guint32 text_offset;
    WlFtracePrinter *printer;
    WlStackReader *stacks;
} Decoder;

static gpointer open_decoder(gpointer source)
{
    Decoder *decoder = g_new0(Decoder, 1);
    decoder->store = source;
    return decoder;
}

static void close_decoder(gpointer state)
{
    Decoder *decoder = state;
    for (guint i = 0; i < N_WINDOWS; i++)
        g_free(decoder->windows[i].bytes);
    g_clear_pointer(&decoder->printer, wl_ftrace_printer_free);
    g_clear_pointer(&decoder->stacks, wl_stack_reader_free);
    g_free(decoder);
}

static const char *look_at(const WlStore *store, Window *window, guint64 location, gsize size)
{
    if (location >= store->tail_start)
        return store->tail->str + (location - store->tail_start);
    if (location < window->from || location + size > window->to) {
        gsize wanted = MAX(size, WINDOW_SIZE);
        window->bytes = g_realloc(window->bytes, wanted);
        window->from = location;
        window->to = location + wl_file_read(store->file, location, window->bytes, wanted);
    }
    return location + size <= window->to ? window->bytes + (location - window->from) : NULL;
}

static gboolean fetch(gpointer state, const WlStream *stream, guint64 location, WlEvent *event)
{
    Decoder *decoder = state;
    Window *window = &decoder->windows[stream->id % N_WINDOWS];
    WlStoreHeader header;
    const char *bytes = look_at(decoder->store, window, location, sizeof header);
    if (!bytes)
        return FALSE;
    memcpy(&header, bytes, sizeof header);
    bytes =
        look_at(decoder->store, window, location, sizeof header + header.size + header.chain_size);
    if (bytes)
        decoder->text_offset = wl_store_unpack(bytes, event).text_offset;
    return bytes != NULL;
}

static void describe_chain(Decoder *decoder, const WlEvent *event, GString *text)
{
    if (!decoder->stacks)
        decoder->stacks = wl_stack_reader_new(decoder->store->trace);
    const GArray *frames = wl_stack_reader_frames(decoder->stacks, event);
    for (guint i = 0; i < frames->len; i++)
        g_string_append(g_string_append(text, "\n\t=> "),
                        g_array_index(frames, WlStackFrame, i).name);
}

static void describe(gpointer state, const WlEvent *event, GString *text)
{
    Decoder *decoder = state;
    const WlStore *store = decoder->store;
    if (decoder->text_offset != WL_STORE_NO_TEXT) {
        g_string_append_len(text, (const char *)event->record + decoder->text_offset,
                            event->size - decoder->text_offset);
    } else if (store->ftrace) {
        if (!decoder->printer)
            decoder->printer = wl_ftrace_printer_new(store->ftrace, store->trace->symbols);
        wl_ftrace_print(decoder->printer, event, text);
    } else {
        wl_event_append_fields(event, text);
    }
    if (event->chain_size > 0)
        describe_chain(decoder, event, text);
}

static void free_store(gpointer source)
{
    WlStore *store = source;
    g_clear_pointer(&store->file, wl_file_free);
    g_clear_pointer(&store->ftrace, wl_ftrace_free);
    if (store->extra)
        store->free_extra(store->extra);
    g_string_free(store->tail, TRUE);
    g_free(store);
}

WlStore *wl_store_new(WlTrace *trace)
{
    static const WlSourceClass class = {open_decoder, close_decoder, fetch, describe, free_store};
    WlStore *store = g_new0(WlStore, 1);
    store->trace = trace;
    store->tail = g_string_new(NULL);
    g_array_append_vals(trace->sources, &(WlSource){&class, store}, 1);
    return store;
}

gboolean wl_store_write_out(WlStore *store, guint64 location, GError **error)
{
    gsize size = location - store->tail_start;
    if (size == 0)
        return TRUE;
    if (!store->file)
        store->file = wl_file_new_temporary(error);
    if (!store->file || !wl_file_append(store->file, store->tail->str, size, error))
        return FALSE;
    g_string_erase(store->tail, 0, (gssize)size);
    store->tail_start = location;
    return TRUE;
}
