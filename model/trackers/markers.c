#include "trackers/markers.h"

#include "base/limits.h"

typedef struct {
    gint64 cookie;
    WlName name;
    gint32 pid;
} Key;

typedef struct {
    Key key;
    WlTask *task;
    guint level;
} AsyncSpan;

struct WlMarkers {
    WlTrace *trace;
    GHashTable *async_spans; /* Of those still open. */
    GHashTable *counters;    /* Key to index, plus one. */
    guint64 left_out;
};

static guint hash_key(gconstpointer data)
{
    const Key *key = data;
    return ((guint)key->cookie * 31 + key->name) * 31 + key->pid;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

WlMarkers *wl_markers_new(WlTrace *trace)
{
    WlMarkers *self = g_new0(WlMarkers, 1);
    self->trace = trace;
    self->async_spans = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    self->counters = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    return self;
}

void wl_markers_free(WlMarkers *self)
{
    g_hash_table_unref(self->async_spans);
    g_hash_table_unref(self->counters);
    g_free(self);
}

static WlTime open_since(const WlSteps *track)
{
    return track->times[track->length - 1];
}

/* Any number of B and E may have been lost while a CPU was blind, so none pair across it. */
static void cut_at_blindness(WlMarkers *self, WlNest *nest, WlTime now)
{
    if (nest->depth == 0)
        return;
    WlTime since = open_since(&nest->levels[MIN(nest->depth, nest->n_levels) - 1]);
    if (!wl_trace_is_blind(self->trace, since, now))
        return;
    const WlSteps *blind = &self->trace->blind;
    guint32 step = wl_steps_find(blind, since);
    WlTime end = step != WL_NO_STEP && blind->values[step] ? since : blind->times[step + 1];
    while (nest->depth > 0)
        wl_nest_end(nest, end, WL_SPAN_CUT);
}

static void end_async(WlMarkers *self, const Key *key, WlTime time, WlSpanClass how,
                      gboolean may_be_lost)
{
    AsyncSpan *span = g_hash_table_lookup(self->async_spans, key);
    if (!span)
        return;
    WlSteps *track = &span->task->async_markers.levels[span->level];
    wl_span_end(track, time,
                may_be_lost && wl_trace_is_blind(self->trace, open_since(track), time) ? WL_SPAN_CUT
                                                                                       : how);
    g_hash_table_remove(self->async_spans, key);
}

static void begin_async(WlMarkers *self, const Key *key, WlTime time, WlTask *task)
{
    end_async(self, key, time, WL_SPAN_CUT, TRUE);
    WlNest *nest = &task->async_markers;
    guint level = 0;
    while (level < nest->n_levels && wl_steps_last(&nest->levels[level], WL_SPAN_NONE))
        level++;
    if (level == WL_MAX_NESTING) {
        self->left_out++;
        return;
    }
    wl_steps_append(wl_nest_level(nest, level), time, wl_span_value(WL_SPAN_WHOLE, key->name));
    g_hash_table_add(self->async_spans,
                     g_memdup2(&(AsyncSpan){*key, task, level}, sizeof(AsyncSpan)));
}

static WlCounter *find_counter(WlMarkers *self, const WlFact *fact)
{
    GArray *counters = self->trace->counters;
    Key key = {0, fact->marker.name, fact->marker.pid};
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->counters, &key));
    if (number == 0) {
        WlCounter counter = {.name = wl_names_get(self->trace->names, key.name), .pid = key.pid};
        number = g_array_append_val(counters, counter)->len;
        g_hash_table_insert(self->counters, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(number));
    }
    return &g_array_index(counters, WlCounter, number - 1);
}

static gboolean add_decimal(WlCounter *counter)
{
    WlSeries *readings = &counter->readings;
    for (guint32 i = 0; i < readings->length; i++)
        if (ABS(readings->points[i].value) > G_MAXINT64 / 10)
            return FALSE;
    for (guint32 i = 0; i < readings->length; i++)
        readings->points[i].value *= 10;
    counter->decimals++;
    return TRUE;
}

static gboolean add_reading(WlMarkers *self, const WlTrackedEvent *event, const WlTask *writer)
{
    WlCounter *counter = find_counter(self, event->fact);
    gint64 value = event->fact->marker.value;
    int decimals = event->fact->marker.decimals;
    while (counter->decimals < decimals)
        if (!add_decimal(counter))
            return FALSE;
    for (; decimals < counter->decimals; decimals++)
        if (__builtin_mul_overflow(value, 10, &value))
            return FALSE;
    wl_series_append(&counter->readings, (WlPoint){event->time, value, writer->id, event->cpu});
    return TRUE;
}

void wl_markers_begin(WlMarkers *self, WlTask *task, WlTime time, WlName name, gboolean may_be_lost)
{
    if (may_be_lost)
        cut_at_blindness(self, &task->markers, time);
    self->left_out += !wl_nest_begin(&task->markers, time, name);
}

void wl_markers_end(WlMarkers *self, WlTask *task, WlTime time, WlSpanClass how,
                    gboolean may_be_lost)
{
    if (may_be_lost)
        cut_at_blindness(self, &task->markers, time);
    wl_nest_end(&task->markers, time, how);
}

void wl_markers_feed(WlMarkers *self, const WlTrackedEvent *event, WlTask *writer,
                     gboolean may_be_lost)
{
    const WlFact *fact = event->fact;
    const Key key = {fact->marker.value, fact->marker.name, fact->marker.pid};
    switch (fact->marker.phase) {
    case 'B':
        wl_markers_begin(self, writer, event->time, key.name, may_be_lost);
        break;
    case 'E':
        wl_markers_end(self, writer, event->time, WL_SPAN_WHOLE, may_be_lost);
        break;
    case 'S':
        begin_async(self, &key, event->time, writer);
        break;
    case 'F':
        end_async(self, &key, event->time, WL_SPAN_WHOLE, may_be_lost);
        break;
    default:
        self->left_out += !add_reading(self, event, writer);
    }
}

guint64 wl_markers_finish(WlMarkers *self)
{
    WlTrace *trace = self->trace;
    for (guint id = 0; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        cut_at_blindness(self, &task->markers, trace->end);
        while (task->markers.depth > 0)
            wl_nest_end(&task->markers, MIN(task->died, trace->end), WL_SPAN_CUT);
        for (guint level = 0; level < task->async_markers.n_levels; level++)
            if (wl_steps_last(&task->async_markers.levels[level], WL_SPAN_NONE))
                wl_span_end(&task->async_markers.levels[level], trace->end, WL_SPAN_CUT);
    }
    return self->left_out;
}
