#include "events/decoder.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"

/* Where the last event read from a stream lay. A scan moves forward, which spares it a search. */
typedef struct {
    guint32 run, anchor, block;
} Bookmark;

struct WlDecoder {
    const WlTrace *trace;
    gpointer *states; /* By source. */
    guint source;     /* Of the last event read. */
    GString *raw, *text;
    Bookmark *bookmarks; /* By stream. */
};

WlDecoder *wl_decoder_new(const WlTrace *trace)
{
    WlDecoder *decoder = g_new0(WlDecoder, 1);
    decoder->trace = trace;
    decoder->states = g_new(gpointer, trace->sources->len);
    for (guint i = 0; i < trace->sources->len; i++)
        decoder->states[i] =
            wl_trace_source(trace, i)->class->open(wl_trace_source(trace, i)->data);
    decoder->bookmarks = g_new0(Bookmark, trace->streams->len);
    decoder->raw = g_string_new(NULL);
    decoder->text = g_string_new(NULL);
    return decoder;
}

void wl_decoder_free(WlDecoder *decoder)
{
    for (guint i = 0; i < decoder->trace->sources->len; i++)
        wl_trace_source(decoder->trace, i)->class->close(decoder->states[i]);
    g_free(decoder->states);
    g_string_free(decoder->raw, TRUE);
    g_string_free(decoder->text, TRUE);
    g_free(decoder->bookmarks);
    g_free(decoder);
}

static inline void set_stored(WlEvent *event, WlTime time, const WlEventType *type, int cpu,
                              int pid)
{
    *event = (WlEvent){.time = time, .type = type, .cpu = cpu, .pid = pid, .flags = WL_FLAG_ABSENT};
}

gboolean wl_decoder_read(WlDecoder *decoder, WlEventRef ref, WlEvent *event)
{
    const WlStream *stream = ref.stream;
    Bookmark *bookmark = &decoder->bookmarks[stream->id];
    bookmark->run =
        wl_stream_find_holder_near(stream->runs, sizeof(WlRun), ref.index, bookmark->run);
    int pid = g_array_index(stream->runs, WlRun, bookmark->run).pid;
    guint64 location = wl_stream_location(stream, ref.index, &bookmark->anchor);
    WlTime time = wl_stream_time_near(stream, ref.index, &bookmark->block);
    const WlEventType *type = wl_trace_type(decoder->trace, stream->types[ref.index]);
    set_stored(event, time, type, stream->cpu, pid);
    decoder->source = stream->source;
    const WlSourceClass *class = wl_trace_source(decoder->trace, stream->source)->class;
    if (class->fetch(decoder->states[stream->source], stream, location, event))
        return TRUE;
    set_stored(event, time, type, stream->cpu, pid);
    return FALSE;
}

const char *wl_decoder_text(WlDecoder *decoder, const WlEvent *event)
{
    if (!event->record)
        return _("(the file has changed since it was opened)");
    GString *raw = g_string_truncate(decoder->raw, 0);
    const WlSourceClass *class = wl_trace_source(decoder->trace, decoder->source)->class;
    class->describe(decoder->states[decoder->source], event, raw);

    gsize start = strspn(raw->str, " \t\n"), end = raw->len;
    while (end > start && g_ascii_isspace(raw->str[end - 1]))
        end--;
    wl_append_printable(g_string_truncate(decoder->text, 0), raw->str + start, end - start,
                        WL_TEXT_KEEP_LINES);
    return decoder->text->str;
}
