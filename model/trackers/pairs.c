#include "trackers/pairs.h"

#include "base/compare.h"
#include "base/limits.h"
#include "trackers/pair-names.h"
#include "trackers/prescan.h"

typedef struct {
    guint64 address;
    WlTime start;
} Callback;

typedef struct {
    guint64 device; /* A fence's context, or a CRTC. */
    guint32 count;  /* Some events have only this much of it. */
    WlPairKind kind;
} Key;

typedef struct {
    Key key;
    WlTime start, end;
    WlName ring;
    const WlTask *submitter; /* May be NULL. */
} DeviceSpan;

struct WlPairs {
    WlTrace *trace;
    WlScheduler *scheduler;
    WlMarkers *markers;
    WlPairNames *names;
    GHashTable *callbacks; /* By task, a GArray of the open ones, outermost first. */
    WlSteps losses;   /* In the callbacks' buffer. Beside a kernel's, they leave no CPU blind. */
    GHashTable *open; /* DeviceSpan */
    GArray *ended;    /* DeviceSpan */
};

static guint hash_key(gconstpointer data)
{
    const Key *key = data;
    return ((guint)key->device * 2654435769u + key->count) * 5 + key->kind;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

WlPairs *wl_pairs_new(WlTrace *trace, WlScheduler *scheduler, WlMarkers *markers)
{
    WlPairs self = {
        .trace = trace,
        .scheduler = scheduler,
        .markers = markers,
        .names = wl_pair_names_new(trace->names),
        .callbacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .open = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL),
        .ended = g_array_new(FALSE, FALSE, sizeof(DeviceSpan)),
    };
    return g_memdup2(&self, sizeof self);
}

void wl_pairs_free(WlPairs *self)
{
    wl_pair_names_free(self->names);
    g_hash_table_unref(self->callbacks);
    wl_steps_clear(&self->losses);
    g_hash_table_unref(self->open);
    g_array_unref(self->ended);
    g_free(self);
}

static GArray *callbacks_of(WlPairs *self, const WlTask *task, const WlTrackedEvent *event)
{
    if (g_hash_table_size(self->callbacks) == 0)
        wl_find_losses(self->trace, event->stream->buffer, &self->losses);
    GArray *open = g_hash_table_lookup(self->callbacks, task);
    if (!open)
        g_hash_table_insert(self->callbacks, (gpointer)task,
                            open = g_array_new(FALSE, FALSE, sizeof(Callback)));
    return open;
}

static void cut_callbacks(WlPairs *self, WlTask *task, GArray *open, guint kept, WlTime time)
{
    for (; open->len > kept; g_array_set_size(open, open->len - 1))
        wl_markers_end(self->markers, task, time, WL_SPAN_CUT, TRUE);
}

/* An end and the next start may both be among the lost events. */
static void cut_at_loss(WlPairs *self, WlTask *task, GArray *open, WlTime now)
{
    if (open->len == 0 || self->losses.length == 0)
        return;
    WlTime since = g_array_index(open, Callback, open->len - 1).start;
    guint32 step = wl_steps_find(&self->losses, since);
    WlTime lost = step == WL_NO_STEP          ? self->losses.times[0]
                  : self->losses.values[step] ? since
                                              : wl_steps_end(&self->losses, step);
    if (lost < now)
        cut_callbacks(self, task, open, 0, lost);
}

static void feed_callback(WlPairs *self, const WlTrackedEvent *event, gboolean begins)
{
    WlTask *task = wl_scheduler_emitter(self->scheduler, event);
    if (!task)
        return;
    GArray *open = callbacks_of(self, task, event);
    cut_at_loss(self, task, open, event->time);
    Callback callback = {event->fact->pair.keys[0], event->time};
    guint level = 0;
    while (level < open->len && g_array_index(open, Callback, level).address != callback.address)
        level++;
    /* One that threw an exception has no end. */
    cut_callbacks(self, task, open,
                  !begins                  ? level + 1
                  : level < WL_MAX_NESTING ? level
                                           : 0,
                  event->time);
    if (begins) {
        g_array_append_val(open, callback);
        wl_markers_begin(self->markers, task, event->time,
                         wl_pair_names_get(self->names, event->fact), TRUE);
    } else if (level < open->len) {
        g_array_set_size(open, level);
        wl_markers_end(self->markers, task, event->time, WL_SPAN_WHOLE, TRUE);
    }
}

/* The keys name one span exactly, so its length holds whatever was lost in between. */
static void feed_device(WlPairs *self, const WlTrackedEvent *event, WlPairRole role)
{
    const WlFact *fact = event->fact;
    Key begun = {fact->pair.keys[0], (guint32)fact->pair.keys[1], role.begins};
    Key ended = {begun.device, begun.count - (role.ends == role.begins), role.ends};
    const WlTask *submitter =
        role.begins == WL_PAIR_GPU_QUEUE ? wl_scheduler_emitter(self->scheduler, event) : NULL;
    DeviceSpan *span = role.ends ? g_hash_table_lookup(self->open, &ended) : NULL;
    if (span) {
        submitter = span->submitter;
        span->end = event->time;
        g_array_append_vals(self->ended, span, 1);
        g_hash_table_remove(self->open, &ended);
    }
    /* A driver and the scheduler that it uses may both tell of one job. */
    if (role.begins && !g_hash_table_contains(self->open, &begun))
        g_hash_table_add(
            self->open, g_memdup2(&(DeviceSpan){begun, event->time, 0, fact->pair.label, submitter},
                                  sizeof(DeviceSpan)));
}

void wl_pairs_feed(WlPairs *self, const WlTrackedEvent *event)
{
    WlPairRole role = {.bits = event->fact->detail};
    if (role.link)
        wl_pair_names_link(self->names, role.link, event->fact);
    else if (role.begins == WL_PAIR_CALLBACK || role.ends == WL_PAIR_CALLBACK)
        feed_callback(self, event, role.begins);
    else
        feed_device(self, event, role);
}

/* Each display has levels of its own, and after them each ring's queue and its jobs. */
static int compare_lanes(WlNames *names, const DeviceSpan *left, const DeviceSpan *right)
{
    if (left->ring != right->ring)
        return strcmp(wl_names_get(names, left->ring), wl_names_get(names, right->ring));
    if (left->key.kind != right->key.kind)
        return WL_COMPARE(left->key.kind, right->key.kind);
    return left->key.kind == WL_PAIR_VBLANK ? WL_COMPARE(left->key.device, right->key.device) : 0;
}

static int compare_spans(gconstpointer a, gconstpointer b, gpointer names)
{
    const DeviceSpan *left = a, *right = b;
    int order = compare_lanes(names, left, right);
    return order ? order : WL_COMPARE(left->start, right->start);
}

static WlName name_span(WlNames *names, const DeviceSpan *span, GString *text)
{
    if (span->key.kind == WL_PAIR_VBLANK)
        g_string_printf(text, "vblank of CRTC %" G_GUINT64_FORMAT, span->key.device);
    else
        g_string_printf(text, "%s %s", wl_names_get(names, span->ring),
                        span->key.kind == WL_PAIR_GPU_JOB ? "job" : "queue");
    if (span->submitter)
        g_string_append_printf(text, " (%s)", span->submitter->name);
    return wl_names_add(names, text->str, text->len);
}

guint64 wl_pairs_finish(WlPairs *self)
{
    WlNames *names = self->trace->names;
    g_autoptr(GString) text = g_string_new(NULL);
    g_array_sort_with_data(self->ended, compare_spans, names);
    guint64 left_out = 0;
    for (guint i = 0, first_level = 0; i < self->ended->len; i++) {
        const DeviceSpan *span = &g_array_index(self->ended, DeviceSpan, i);
        WlNest *nest = &((WlTask *)self->trace->tasks->pdata[0])->async_markers;
        if (i == 0 || compare_lanes(names, span - 1, span) != 0)
            first_level = nest->n_levels;
        guint level = first_level;
        while (level < nest->n_levels &&
               nest->levels[level].times[nest->levels[level].length - 1] > span->start)
            level++;
        if (level >= WL_MAX_NESTING) {
            left_out++;
            continue;
        }
        WlSteps *track = wl_nest_level(nest, level);
        wl_steps_append(track, span->start,
                        wl_span_value(WL_SPAN_WHOLE, name_span(names, span, text)));
        wl_span_end(track, span->end, WL_SPAN_WHOLE);
    }
    return left_out;
}
