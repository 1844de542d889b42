#include "events/decoder.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"

struct WlDecoder {
    const WlTrace *trace;
    gpointer state;
    GString *raw, *text;
};

WlDecoder *wl_decoder_new(const WlTrace *trace)
{
    WlDecoder *decoder = g_new0(WlDecoder, 1);
    decoder->trace = trace;
    decoder->state = trace->source_class->open(trace->source);
    decoder->raw = g_string_new(NULL);
    decoder->text = g_string_new(NULL);
    return decoder;
}

void wl_decoder_free(WlDecoder *decoder)
{
    decoder->trace->source_class->close(decoder->state);
    g_string_free(decoder->raw, TRUE);
    g_string_free(decoder->text, TRUE);
    g_free(decoder);
}

gboolean wl_decoder_read(WlDecoder *decoder, WlEventRef ref, WlEvent *event)
{
    const WlEvent stored = {
        .time = wl_stream_time(ref.stream, ref.index),
        .type = wl_trace_type(decoder->trace, ref.stream->types[ref.index]),
        .cpu = ref.stream->cpu,
        .pid = wl_stream_pid(ref.stream, ref.index),
        .flags = WL_FLAG_ABSENT,
    };
    *event = stored;
    if (decoder->trace->source_class->fetch(decoder->state, ref.stream,
                                            wl_stream_location(ref.stream, ref.index), event))
        return TRUE;
    *event = stored;
    return FALSE;
}

const char *wl_decoder_text(WlDecoder *decoder, const WlEvent *event)
{
    if (!event->record)
        return _("(the file has changed since it was opened)");
    GString *raw = g_string_truncate(decoder->raw, 0);
    decoder->trace->source_class->describe(decoder->state, event, raw);

    gsize start = strspn(raw->str, " \t\n"), end = raw->len;
    while (end > start && g_ascii_isspace(raw->str[end - 1]))
        end--;
    wl_append_printable(g_string_truncate(decoder->text, 0), raw->str + start, end - start,
                        WL_TEXT_KEEP_LINES);
    return decoder->text->str;
}
