/*
 * A range of a trace.dat as a trace.dat. Records are copied as they are into new pages, under their
 * corrected times, so the cut holds exactly the range and needs no clock options.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "dat-writer/used-symbols.h"
#include "events/decoder.h"
#include "readers/dat/source.h"
#include "report/excerpt/excerpt.h"

#define DELTA_BITS 27
#define TYPE_TIME_EXTEND 30
#define LONGEST_SHORT_RECORD 112
#define EVENTS_LOST (1u << 31)
#define LOST_COUNT_STORED (1u << 30)

typedef struct {
    const WlExcerpt *excerpt;
    const WlDatSource *source;
    WlJob *job;
    WlDecoder *decoder;
    WlUsedSymbols *symbols, *strings;
    GHashTable *names; /* By pid, of the tasks that have events. */
    guint8 *used_types;
    gboolean has_graph;
} Cut;

typedef struct {
    const WlFtrace *ftrace;
    WlDatBuffer *buffer;
    guint cpu;
    guint8 *bytes;
    gsize size, used; /* `used` is 0 while no page is open. */
    WlTime time;
    const WlGap *gap; /* Before the page. */
} Page;

static guint page_size_of(const WlStream *stream)
{
    return ((const WlDatStream *)stream->reader_data)->extent.page_size;
}

static void store(const Page *page, gsize at, guint64 value, guint size)
{
    for (guint i = 0; i < size; i++)
        page->bytes[at + (page->ftrace->big_endian ? size - 1 - i : i)] = value >> (8 * i);
}

static void put_word(Page *page, guint32 value)
{
    store(page, page->used, value, 4);
    page->used += 4;
}

static void put_header(Page *page, guint32 type, guint32 delta)
{
    put_word(page, page->ftrace->big_endian ? type << DELTA_BITS | delta : delta << 5 | type);
}

static gboolean end_page(Page *page, GError **error)
{
    guint long_size = page->ftrace->long_size;
    if (page->used == 0)
        return TRUE;
    guint64 commit = (page->used - 8 - long_size) | (page->gap ? EVENTS_LOST : 0);
    if (page->gap && page->gap->count > 0 && page->used + long_size <= page->size) {
        store(page, page->used, page->gap->count, long_size);
        commit |= LOST_COUNT_STORED;
    }
    store(page, 8, commit, long_size);
    page->used = 0;
    return wl_dat_buffer_append(page->buffer, page->cpu, page->bytes, page->size, error);
}

static gboolean begin_page(Page *page, WlTime time, const WlGap *gap, GError **error)
{
    if (!end_page(page, error))
        return FALSE;
    memset(page->bytes, 0, page->size);
    store(page, 0, time, 8);
    page->used = 8 + page->ftrace->long_size;
    page->time = time;
    page->gap = gap;
    return TRUE;
}

/* Older kernels leave the rest of an earlier, longer name behind the end of a task's name. */
static void wipe_old_names(const WlEvent *event, guint8 *copy)
{
    for (guint i = 0; i < event->type->fields->len; i++) {
        const WlField *field = &g_array_index(event->type->fields, WlField, i);
        gsize length;
        if (field->kind == WL_FIELD_TEXT && g_str_has_suffix(field->name, "comm") &&
            wl_event_bytes(event, field, &length) && length < field->size &&
            field->offset + field->size <= event->size)
            memset(copy + field->offset + length, 0, field->size - length);
    }
}

/* A record came from a page of this size, so it fits into an empty one. */
static gboolean put_event(Page *page, const WlEvent *event, const WlGap *gap, GError **error)
{
    const gsize most_overhead = 16 + page->ftrace->long_size;
    guint64 delta = event->time - page->time;
    if (gap || page->used == 0 || page->used + event->size + most_overhead > page->size ||
        delta >> (DELTA_BITS + 32)) {
        if (!begin_page(page, event->time, gap, error))
            return FALSE;
        delta = 0;
    }
    if (delta >> DELTA_BITS) {
        put_header(page, TYPE_TIME_EXTEND, delta & ((1u << DELTA_BITS) - 1));
        put_word(page, delta >> DELTA_BITS);
        delta = 0;
    }
    put_header(page, event->size <= LONGEST_SHORT_RECORD ? event->size / 4 : 0, delta);
    if (event->size > LONGEST_SHORT_RECORD)
        put_word(page, event->size + 4);
    memcpy(page->bytes + page->used, event->record, event->size);
    wipe_old_names(event, page->bytes + page->used);
    page->used += event->size;
    page->time = event->time;
    return TRUE;
}

static gboolean is_graph(const WlEventType *type)
{
    return g_str_has_prefix(type->name, "funcgraph_") || g_str_has_prefix(type->name, "fgraph_");
}

static void note_event(Cut *cut, const WlEvent *event)
{
    const WlTrace *trace = cut->excerpt->trace;
    const WlTask *task = wl_trace_task_at(trace, event->pid, event->cpu, event->time);
    const char *name = wl_excerpt_task_name(cut->excerpt, task, event->time);
    if (name && !task->is_idle)
        g_hash_table_insert(cut->names, GINT_TO_POINTER(event->pid), (char *)name);
    cut->has_graph |= is_graph(event->type);
    cut->used_types[event->type->id] = TRUE;
    /* Any word may be an address: trace_printk's arguments and stacks have no fields of their own.
     */
    guint long_size = cut->source->ftrace->long_size;
    for (gsize at = 8; at + long_size <= event->size; at += 4) {
        guint64 word = wl_load(event->record + at, long_size, event->type->swap);
        wl_used_symbols_note(cut->symbols, word);
        wl_used_symbols_note(cut->strings, word);
    }
}

/* All that was lost just before event `index`. `next` moves along the stream's gaps. */
static gboolean find_loss(const WlStream *stream, guint32 index, guint *next, WlGap *loss)
{
    const WlGap *gaps = (const WlGap *)stream->gaps->data;
    gboolean found = FALSE;
    *loss = (WlGap){index, 0};
    for (; *next < stream->gaps->len && gaps[*next].next <= index; ++*next) {
        found |= gaps[*next].next == index;
        loss->count += gaps[*next].next == index ? gaps[*next].count : 0;
    }
    return found;
}

static gboolean copy_stream(Cut *cut, const WlStream *stream, WlDatBuffer *buffer, GError **error)
{
    const WlTrace *trace = cut->excerpt->trace;
    WlRange range = cut->excerpt->range;
    guint32 first = wl_stream_count_before(stream, range.from);
    guint32 end = wl_stream_count_before(stream, range.to + 1);
    g_autofree guint8 *bytes = g_malloc(page_size_of(stream));
    Page page = {.ftrace = cut->source->ftrace,
                 .buffer = buffer,
                 .cpu = stream->cpu,
                 .bytes = bytes,
                 .size = page_size_of(stream)};
    WlGap losses[2]; /* Used alternately, since the open page still points to the previous loss. */
    for (guint32 index = first, next_gap = 0, n_losses = 0; index <= end; index++) {
        WlGap *loss = &losses[n_losses % 2];
        gboolean has_loss = find_loss(stream, index, &next_gap, loss);
        n_losses += has_loss;
        /* Of a loss across an edge of the range, the part inside is not known. */
        if ((index == first && range.from > trace->start) ||
            (index == end && range.to < trace->end))
            loss->count = 0;
        if (index == end)
            return (!has_loss || begin_page(&page, MIN(range.to, trace->end), loss, error)) &&
                   end_page(&page, error);
        WlEvent event;
        if (!wl_decoder_read(cut->decoder, (WlEventRef){stream, index}, &event))
            return wl_excerpt_fail_changed(error);
        note_event(cut, &event);
        if (index % WL_EVENTS_PER_REPORT == 0 && !wl_job_advance(cut->job, WL_EVENTS_PER_REPORT))
            return wl_job_check(cut->job, error);
        if (!put_event(&page, &event, has_loss ? loss : NULL, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean copy_streams(Cut *cut, WlDatWriter *writer, GError **error)
{
    const WlTrace *trace = cut->excerpt->trace;
    g_autoptr(GHashTable) buffers = g_hash_table_new(g_str_hash, g_str_equal);
    /* The times are corrected already, so cycles have become nanoseconds. */
    const char *clock =
        trace->clock && !cut->source->layout.clock.multiplier ? trace->clock : "local";
    /* trace-cmd wants a top buffer, even an empty one. */
    guint top_page_size = cut->source->layout.page_size;
    for (guint id = 0; id < trace->streams->len; id++)
        if (!*wl_trace_stream(trace, id)->buffer)
            top_page_size = page_size_of(wl_trace_stream(trace, id));
    g_hash_table_insert(buffers, "",
                        wl_dat_writer_add_buffer(writer, "", clock, top_page_size, trace->n_cpus));
    for (guint id = 0; id < trace->streams->len; id++) {
        const WlStream *stream = wl_trace_stream(trace, id);
        WlRange range = cut->excerpt->range;
        if (*stream->buffer && stream->gaps->len == 0 &&
            wl_stream_count_before(stream, range.from) ==
                wl_stream_count_before(stream, range.to + 1))
            continue;
        if (!g_hash_table_contains(buffers, stream->buffer))
            g_hash_table_insert(buffers, (char *)stream->buffer,
                                wl_dat_writer_add_buffer(writer, stream->buffer, clock,
                                                         page_size_of(stream), trace->n_cpus));
        if (!copy_stream(cut, stream, g_hash_table_lookup(buffers, stream->buffer), error))
            return FALSE;
    }
    return TRUE;
}

static void append_name(gpointer pid, gpointer name, gpointer text)
{
    g_string_append_printf(text, "%d %s\n", GPOINTER_TO_INT(pid), (const char *)name);
}

static void copy_headers(const WlDatFile *layout, WlDatWriter *writer)
{
    gsize size = 0;
    g_autofree guint8 *bytes = wl_dat_load(layout, layout->parts[WL_DAT_PART_HEADERS], &size);
    WlScanner scanner = {bytes, size, layout->swap, !bytes};
    for (WlDatBlob blob = WL_DAT_HEADER_PAGE; bytes && blob <= WL_DAT_HEADER_EVENT; blob++) {
        wl_scan_string(&scanner);
        guint64 length = wl_scan_number(&scanner, 8);
        const guint8 *text = wl_scan_bytes(&scanner, length);
        if (text)
            wl_dat_writer_set_blob(writer, blob, (const char *)text, length);
    }
}

static void describe(const Cut *cut, WlDatWriter *writer)
{
    const WlTrace *trace = cut->excerpt->trace;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) symbols = wl_used_symbols_text(cut->symbols);
    g_autoptr(GString) strings = wl_used_symbols_text(cut->strings);
    g_hash_table_foreach(cut->names, append_name, names);
    wl_dat_writer_set_blob(writer, WL_DAT_KALLSYMS, symbols->str, symbols->len);
    wl_dat_writer_set_blob(writer, WL_DAT_PRINTK_FORMATS, strings->str, strings->len);
    wl_dat_writer_set_blob(writer, WL_DAT_SAVED_CMDLINES, names->str, names->len);
    copy_headers(&cut->source->layout, writer);

    const GArray *formats = cut->source->ftrace->formats;
    for (guint id = 0; id < formats->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        const char *format = g_array_index(formats, WlFtraceFormat, id).text;
        /* trace-cmd prints neither of function_graph's events without both formats. */
        if (format && (cut->used_types[id] || (cut->has_graph && is_graph(type))))
            wl_dat_writer_add_format(writer, type->system, format, strlen(format));
    }
    if (trace->kernel)
        wl_dat_writer_add_option(writer, WL_DAT_OPTION_UNAME, trace->kernel,
                                 strlen(trace->kernel) + 1);
    if (trace->settings) {
        g_autoptr(WlSettings) settings =
            wl_settings_excerpt(trace->settings, cut->names, cut->excerpt->range);
        g_autofree char *text = wl_settings_to_text(settings);
        wl_dat_writer_add_option(writer, WL_DAT_OPTION_SETTINGS, text, strlen(text) + 1);
    }
    const GArray *options = cut->source->layout.thread_options;
    for (guint i = 0; i < options->len; i++) {
        const WlDatThreadOption *option = &g_array_index(options, WlDatThreadOption, i);
        wl_dat_writer_add_option(writer, option->id, option->payload, option->size);
    }
}

gboolean wl_excerpt_check_dat(const WlTrace *trace, GError **error)
{
    return (trace->sources->len == 1 && wl_trace_source(trace, 0)->class == &wl_dat_source_class) ||
           wl_fail(error, WL_ERROR_UNSUPPORTED,
                   _("Only a trace.dat of binary events, with nothing laid over it, can be cut to "
                     "a trace.dat. Any trace can be saved as Chrome JSON."));
}

gboolean wl_excerpt_write_dat(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error)
{
    const WlTrace *trace = excerpt->trace;
    if (!wl_excerpt_check_dat(trace, error))
        return FALSE;
    g_autoptr(WlFile) scratch = wl_file_new_temporary(error);
    if (!scratch)
        return FALSE;
    const WlDatSource *source = wl_trace_source(trace, 0)->data;
    const WlFtrace *ftrace = source->ftrace;
    g_autofree char *kallsyms = wl_dat_load_kallsyms(&source->layout);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlUsedSymbols) symbols = wl_used_symbols_new(kallsyms, WL_KALLSYMS);
    g_autoptr(WlUsedSymbols) strings =
        wl_used_symbols_new(ftrace->printk_formats, WL_PRINTK_FORMATS);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autofree guint8 *used_types = g_malloc0(trace->types->len);
    Cut cut = {excerpt, source, job, decoder, symbols, strings, names, used_types, FALSE};

    WlDatLayout layout = {ftrace->big_endian, source->layout.long_size, source->layout.page_size};
    g_autoptr(WlDatWriter) writer = wl_dat_writer_new(&layout, scratch->fd);
    wl_job_begin_stage(job, 1, wl_excerpt_count(excerpt));
    if (!copy_streams(&cut, writer, error))
        return FALSE;
    describe(&cut, writer);
    return wl_dat_writer_finish(writer, fd, error);
}
