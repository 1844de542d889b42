#include "events/event-set.h"

#define WORDS_PER_RANK 8

typedef struct {
    guint64 *words;
    guint32 *ranks; /* How many bits are set before each group of words. */
    guint32 n_words;
} Bits;

struct WlEventSet {
    Bits *streams;
    guint n_streams;
};

WlEventSet *wl_event_set_new(const WlTrace *trace)
{
    WlEventSet *set = g_atomic_rc_box_new(WlEventSet);
    *set = (WlEventSet){g_new(Bits, trace->streams->len), trace->streams->len};
    for (guint id = 0; id < set->n_streams; id++) {
        guint32 n_words = wl_trace_stream(trace, id)->length / 64 + 1;
        set->streams[id] = (Bits){g_new0(guint64, n_words),
                                  g_new0(guint32, n_words / WORDS_PER_RANK + 1), n_words};
    }
    return set;
}

WlEventSet *wl_event_set_ref(const WlEventSet *set)
{
    return g_atomic_rc_box_acquire((WlEventSet *)set);
}

static void clear_set(gpointer data)
{
    WlEventSet *set = data;
    for (guint id = 0; id < set->n_streams; id++) {
        g_free(set->streams[id].words);
        g_free(set->streams[id].ranks);
    }
    g_free(set->streams);
}

void wl_event_set_unref(WlEventSet *set)
{
    g_atomic_rc_box_release_full(set, clear_set);
}

guint64 *wl_event_set_words(WlEventSet *set, guint stream)
{
    return set->streams[stream].words;
}

void wl_event_set_seal(WlEventSet *set)
{
    for (guint id = 0; id < set->n_streams; id++) {
        Bits *bits = &set->streams[id];
        for (guint32 word = 0, count = 0; word < bits->n_words; word++) {
            if (word % WORDS_PER_RANK == 0)
                bits->ranks[word / WORDS_PER_RANK] = count;
            count += __builtin_popcountll(bits->words[word]);
        }
    }
}

gboolean wl_event_set_has(const WlEventSet *set, const WlStream *stream, guint32 index)
{
    return !set || set->streams[stream->id].words[index / 64] >> index % 64 & 1;
}

guint32 wl_event_set_rank(const WlEventSet *set, const WlStream *stream, guint32 end)
{
    if (!set)
        return end;
    const Bits *bits = &set->streams[stream->id];
    guint32 last = end / 64, count = bits->ranks[last / WORDS_PER_RANK];
    for (guint32 word = last - last % WORDS_PER_RANK; word < last; word++)
        count += __builtin_popcountll(bits->words[word]);
    return count + __builtin_popcountll(bits->words[last] & (((guint64)1 << end % 64) - 1));
}
