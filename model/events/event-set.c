#include "events/event-set.h"

#define WORDS_PER_RANK 8

typedef struct {
    guint64 *words;
    guint32 *ranks; /* How many bits are set before each group of words. */
    guint32 n_words;
} Bits;

struct WlEventSet {
    const WlTrace *trace;
    Bits *streams;
    guint n_streams;
    GMutex lock;
    GHashTable *derived;
};

WlEventSet *wl_event_set_new(const WlTrace *trace)
{
    WlEventSet *set = g_atomic_rc_box_new(WlEventSet);
    *set = (WlEventSet){.trace = trace,
                        .streams = g_new(Bits, trace->streams->len),
                        .n_streams = trace->streams->len,
                        .derived = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_mutex_init(&set->lock);
    for (guint id = 0; id < set->n_streams; id++) {
        guint32 n_words = wl_trace_stream(trace, id)->length / 64 + 1;
        set->streams[id] = (Bits){WL_BULK0(guint64, n_words),
                                  WL_BULK0(guint32, n_words / WORDS_PER_RANK + 1), n_words};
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
        wl_bulk_free(set->streams[id].words);
        wl_bulk_free(set->streams[id].ranks);
    }
    g_free(set->streams);
    g_hash_table_unref(set->derived);
    g_mutex_clear(&set->lock);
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

guint64 wl_event_set_count(const WlEventSet *set, const WlTrace *trace)
{
    guint64 count = 0;
    for (guint id = 0; id < trace->streams->len; id++) {
        const WlStream *stream = wl_trace_stream(trace, id);
        count += wl_event_set_rank(set, stream, stream->length);
    }
    return count;
}

guint32 wl_event_set_select(const WlEventSet *set, const WlStream *stream, guint32 rank)
{
    if (!set)
        return MIN(rank, stream->length);
    const Bits *bits = &set->streams[stream->id];
    guint32 group = 0;
    for (guint32 count = (bits->n_words - 1) / WORDS_PER_RANK + 1; count > 1; count -= count / 2)
        if (bits->ranks[group + count / 2] <= rank)
            group += count / 2;
    rank -= bits->ranks[group];
    for (guint32 at = group * WORDS_PER_RANK; at < bits->n_words; at++) {
        guint64 word = bits->words[at];
        guint32 count = __builtin_popcountll(word);
        if (rank < count) {
            for (; rank > 0; rank--)
                word &= word - 1;
            return at * 64 + __builtin_ctzll(word);
        }
        rank -= count;
    }
    return stream->length;
}

guint32 wl_event_set_next(const WlEventSet *set, const WlStream *stream, guint32 index)
{
    if (!set || index >= stream->length)
        return MIN(index, stream->length);
    guint64 rest = set->streams[stream->id].words[index / 64] >> index % 64;
    return rest ? index + __builtin_ctzll(rest)
                : wl_event_set_select(set, stream, wl_event_set_rank(set, stream, index));
}

const WlEventSet *wl_event_set_for(const WlEventSet *set, const WlTrace *trace)
{
    return set && set->trace == trace ? set : NULL;
}

gconstpointer wl_event_set_derive(const WlEventSet *set,
                                  gpointer (*make)(const WlEventSet *set, gconstpointer key),
                                  gconstpointer key)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new((GMutex *)&set->lock);
    if (!g_hash_table_contains(set->derived, key))
        g_hash_table_insert(set->derived, (gpointer)key, make(set, key));
    return g_hash_table_lookup(set->derived, key);
}
