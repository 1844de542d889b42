#include "server/span-meter.h"

#include "trackers/marker-text.h"

/* Spans that never end, as of a thread that dies, must not fill the memory. */
#define MAX_OPEN 16384
#define MAX_DEPTH 64

typedef struct {
    int pid;
    guint depth;
    guint64 starts[MAX_DEPTH]; /* 0 for a span of another name */
} Nest;

struct WlSpanMeter {
    GPatternSpec *pattern;
    GHashTable *open; /* "TID" for a thread's spans, "PID|COOKIE|NAME" for an asynchronous one */
};

WlSpanMeter *wl_span_meter_new(const char *pattern)
{
    return g_memdup2(&(WlSpanMeter){g_pattern_spec_new(pattern),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)},
                     sizeof(WlSpanMeter));
}

void wl_span_meter_free(WlSpanMeter *self)
{
    g_pattern_spec_free(self->pattern);
    g_hash_table_unref(self->open);
    g_free(self);
}

static void begin(WlSpanMeter *self, const char *key, int pid, guint64 start_ns, gboolean nests)
{
    Nest *nest = g_hash_table_lookup(self->open, key);
    if (!nest && !start_ns)
        return;
    if (!nest && g_hash_table_size(self->open) >= MAX_OPEN)
        g_hash_table_remove_all(self->open);
    if (!nest)
        g_hash_table_insert(self->open, g_strdup(key), nest = g_new0(Nest, 1));
    if (!nests)
        nest->depth = 0;
    else if (nest->depth == MAX_DEPTH)
        memmove(nest->starts, nest->starts + 1, --nest->depth * sizeof *nest->starts);
    nest->pid = pid;
    nest->starts[nest->depth++] = start_ns;
}

gboolean wl_span_meter_add(WlSpanMeter *self, const WlLiveEvent *marker, const char *text,
                           gsize length, WlMeasured *ended)
{
    WlMarkerText parsed;
    if (!wl_marker_parse(text, length, &parsed) || parsed.phase == 'C')
        return FALSE;
    int pid = wl_record_pid(marker->record);
    gboolean nests = parsed.phase == 'B' || parsed.phase == 'E';
    g_autofree char *name = g_utf8_make_valid(parsed.name, (gssize)parsed.name_length);
    g_autofree char *key = nests ? g_strdup_printf("%d", pid)
                                 : g_strdup_printf("%d|%jd|%s", parsed.pid, parsed.value, name);
    if (parsed.phase == 'B' || parsed.phase == 'S') {
        begin(self, key, pid, g_pattern_spec_match_string(self->pattern, name) ? marker->time : 0,
              nests);
        return FALSE;
    }
    Nest *nest = g_hash_table_lookup(self->open, key);
    if (!nest)
        return FALSE;
    guint64 start_ns = nest->starts[--nest->depth];
    *ended = (WlMeasured){start_ns, marker->time - start_ns, nest->pid, {0}};
    if (nest->depth == 0)
        g_hash_table_remove(self->open, key);
    return start_ns != 0;
}

guint64 wl_span_meter_get_oldest(const WlSpanMeter *self, guint64 since_ns)
{
    guint64 oldest_ns = G_MAXUINT64;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->open);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Nest *nest = value;
        for (guint i = 0; i < nest->depth; i++)
            if (nest->starts[i] && nest->starts[i] >= since_ns)
                oldest_ns = MIN(oldest_ns, nest->starts[i]);
    }
    return oldest_ns;
}
