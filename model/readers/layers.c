#include "readers/layers.h"

/* The lower source may itself be a pair. */
typedef struct {
    const WlSourceClass *classes[2];
    gpointer sources[2];
    guint first_upper_stream;
} Pair;

typedef struct {
    const Pair *pair;
    gpointer states[2];
    guint last_fetched;
} Decoder;

static gpointer open_decoder(gpointer source)
{
    Decoder *decoder = g_new0(Decoder, 1);
    const Pair *pair = decoder->pair = source;
    for (guint i = 0; i < 2; i++)
        decoder->states[i] = pair->classes[i]->open(pair->sources[i]);
    return decoder;
}

static void close_decoder(gpointer state)
{
    Decoder *decoder = state;
    for (guint i = 0; i < 2; i++)
        decoder->pair->classes[i]->close(decoder->states[i]);
    g_free(decoder);
}

static gboolean fetch(gpointer state, const WlStream *stream, guint64 location, WlEvent *event)
{
    Decoder *decoder = state;
    guint i = decoder->last_fetched = stream->id >= decoder->pair->first_upper_stream;
    return decoder->pair->classes[i]->fetch(decoder->states[i], stream, location, event);
}

static void describe(gpointer state, const WlEvent *event, GString *text)
{
    Decoder *decoder = state;
    guint i = decoder->last_fetched;
    decoder->pair->classes[i]->describe(decoder->states[i], event, text);
}

static void free_pair(gpointer source)
{
    Pair *pair = source;
    for (guint i = 0; i < 2; i++)
        pair->classes[i]->free(pair->sources[i]);
    g_free(pair);
}

void wl_layers_add(WlTrace *trace, const WlSourceClass *class, gpointer source)
{
    static const WlSourceClass pair_class = {open_decoder, close_decoder, fetch, describe,
                                             free_pair};
    if (trace->source_class) {
        Pair pair = {{trace->source_class, class}, {trace->source, source}, trace->streams->len};
        class = &pair_class;
        source = g_memdup2(&pair, sizeof pair);
    }
    trace->source_class = class;
    trace->source = source;
}
