#include "readers/slices/slices.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "readers/slices/nesting.h"
#include "readers/slices/threads.h"
#include "readers/spool/spool.h"

/* Events go to the spool in order, so a round may be small enough to stay in the cache. */
#define ROUND_SIZE (256 << 10)
#define EDGES_PER_REPORT 4096

struct WlSlices {
    WlArray *slices;
    GStringChunk *texts;
    GString *scratch;
    GPtrArray *threads;
    GHashTable *threads_by_ids, *ids_by_name, *async_tracks;
    GPtrArray *names_by_id;
};

static guint hash_thread(gconstpointer data)
{
    const WlSliceThread *thread = data;
    return g_int64_hash(&thread->process) * 31 + g_int64_hash(&thread->id);
}

static gboolean equal_threads(gconstpointer a, gconstpointer b)
{
    const WlSliceThread *left = a, *right = b;
    return left->process == right->process && left->id == right->id;
}

WlSlices *wl_slices_new(void)
{
    WlSlices *self = g_new(WlSlices, 1);
    *self = (WlSlices){wl_array_new(sizeof(WlSlice)),
                       g_string_chunk_new(64 << 10),
                       g_string_new(NULL),
                       g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new(hash_thread, equal_threads),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       g_ptr_array_new()};
    return self;
}

void wl_slices_free(WlSlices *self)
{
    wl_array_free(self->slices);
    g_string_chunk_free(self->texts);
    g_string_free(self->scratch, TRUE);
    g_ptr_array_unref(self->threads);
    g_hash_table_unref(self->threads_by_ids);
    g_hash_table_unref(self->ids_by_name);
    g_hash_table_unref(self->async_tracks);
    g_ptr_array_unref(self->names_by_id);
    g_free(self);
}

const char *wl_slices_name(WlSlices *self, const char *text, gsize length)
{
    if (length == 0)
        return NULL;
    wl_append_bytes(g_string_truncate(self->scratch, 0), text, MIN(length, WL_MAX_SLICE_NAME));
    return g_string_chunk_insert_const(self->texts, self->scratch->str);
}

const char *wl_slices_arguments(WlSlices *self, const GString *text)
{
    return text->len ? g_string_chunk_insert_len(self->texts, text->str,
                                                 (gssize)MIN(text->len, WL_MAX_SLICE_ARGUMENTS))
                     : NULL;
}

/* The ids of names count up from the least number. */
gint64 wl_slices_id_of_name(WlSlices *self, const char *name)
{
    gpointer index;
    if (!g_hash_table_lookup_extended(self->ids_by_name, name, NULL, &index)) {
        index = GUINT_TO_POINTER(self->names_by_id->len);
        g_hash_table_insert(self->ids_by_name, (char *)name, index);
        g_ptr_array_add(self->names_by_id, (char *)name);
    }
    return G_MININT64 + GPOINTER_TO_UINT(index);
}

WlSliceThread *wl_slices_thread(WlSlices *self, gint64 process, gint64 id)
{
    WlSliceThread key = {.process = process, .id = id ? id : process};
    WlSliceThread *thread = g_hash_table_lookup(self->threads_by_ids, &key);
    if (thread)
        return thread;
    thread = g_memdup2(&key, sizeof key);
    thread->main = key.id == process ? thread : wl_slices_thread(self, process, 0);
    thread->track.thread = thread;
    if (key.id < G_MININT64 + self->names_by_id->len)
        thread->name = self->names_by_id->pdata[key.id - G_MININT64];
    g_hash_table_add(self->threads_by_ids, thread);
    g_ptr_array_add(self->threads, thread);
    return thread;
}

void wl_slice_thread_name(WlSliceThread *thread, const char *name, gboolean is_fallback)
{
    if (name && (!is_fallback || !thread->name))
        thread->name = name;
}

WlSliceTrack *wl_slice_thread_track(WlSliceThread *thread)
{
    return &thread->track;
}

WlSliceTrack *wl_slices_async_track(WlSlices *self, const char *key)
{
    WlSliceTrack *track = g_hash_table_lookup(self->async_tracks, key);
    if (!track) {
        track = g_new0(WlSliceTrack, 1);
        track->is_async = TRUE;
        g_hash_table_insert(self->async_tracks, g_string_chunk_insert(self->texts, key), track);
    }
    return track;
}

WlSliceKind wl_slice_kind_of_phase(int phase, gboolean *is_async)
{
    *is_async = phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F';
    switch (phase) {
    case 'B':
    case 'b':
    case 'S':
        return WL_SLICE_BEGIN;
    case 'E':
    case 'e':
    case 'F':
        return WL_SLICE_END;
    case 'X':
        return WL_SLICE_WHOLE;
    case 'i':
    case 'I':
    case 'n':
    case 'R':
    case 'T':
    case 'p':
        return WL_SLICE_INSTANT;
    default:
        return WL_SLICE_NONE;
    }
}

void wl_slices_add(WlSlices *self, const WlSlice *slice)
{
    wl_array_append(self->slices, slice, 1);
}

guint wl_slices_count(const WlSlices *self)
{
    return self->slices->len;
}

WlSlice *wl_slices_nth(WlSlices *self, guint index)
{
    return &g_array_index(self->slices, WlSlice, index);
}

typedef struct {
    WlBuilder *builder;
    WlSpool *spool;
    const char *buffer;
    WlRunners *runners;
    GString *text;
    const WlEventType *marker_type;
    GHashTable *sample_types[2]; /* By name; the second for stacks. */
    guint n_edges;
} Output;

/* Where each field lies in the record; the category and then the text follow. */
typedef struct {
    guint32 buf, category, args;
} MarkerRecord;

static void add_field(WlEventType *type, const char *name, WlFieldKind kind, guint32 size)
{
    WlField field = {g_strdup(name), kind, size * type->fields->len, size, 0, FALSE};
    g_array_append_val(type->fields, field);
}

static const WlEventType *marker_type(Output *output)
{
    if (!output->marker_type) {
        WlEventType *type = wl_event_type_new("track_event", "print");
        add_field(type, "buf", WL_FIELD_DYNAMIC_TEXT, 4);
        add_field(type, "category", WL_FIELD_DYNAMIC_TEXT, 4);
        add_field(type, "args", WL_FIELD_DYNAMIC_TEXT, 4);
        output->marker_type = wl_spool_add_type(output->spool, type);
    }
    return output->marker_type;
}

static const WlEventType *sample_type(Output *output, const WlSlice *slice)
{
    gboolean is_stack = slice->kind == WL_SLICE_STACK;
    WlEventType *type = g_hash_table_lookup(output->sample_types[is_stack], slice->name);
    if (!type) {
        type = wl_event_type_new(is_stack ? "callstack" : "perf", slice->name);
        type->chain_form = WL_CHAIN_LINES;
        add_field(type, "period", WL_FIELD_SIGNED, 8);
        type = wl_spool_add_type(output->spool, type);
        g_hash_table_insert(output->sample_types[is_stack], (char *)slice->name, type);
    }
    return type;
}

static void append_real(GString *text, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    gboolean is_plain = ABS(value) < 1e18;
    gsize length = strlen(g_ascii_formatd(digits, sizeof digits, is_plain ? "%.6f" : "%g", value));
    while (is_plain && digits[length - 1] == '0')
        length--;
    wl_append_bytes(text, digits, length - (digits[length - 1] == '.'));
}

static void append_marker(GString *text, const WlSliceEdge *edge, int process)
{
    const WlSlice *slice = edge->slice;
    gboolean is_reading = slice->kind == WL_SLICE_COUNT || slice->kind == WL_SLICE_REAL_COUNT;
    const char *name = slice->name ? slice->name : slice->track->name;
    const char *phases = is_reading                        ? "C"
                         : slice->kind == WL_SLICE_INSTANT ? "I"
                         : edge->cookie                    ? "SF"
                                                           : "BE";
    wl_append_bytes(text, (const char[]){phases[edge->is_end], '|'}, 2);
    wl_append_number(text, process);
    g_string_append_c(text, '|');
    wl_append_bytes(text, name ? name : "?", name ? strlen(name) : 1);
    if (is_reading || *phases == 'S')
        g_string_append_c(text, '|');
    if (slice->kind == WL_SLICE_REAL_COUNT)
        append_real(text, slice->real_count);
    else if (is_reading || *phases == 'S')
        wl_append_number(text, is_reading ? slice->count : edge->cookie);
}

static void add_marker(Output *output, WlQueue *queue, WlEvent *event, const WlSliceEdge *edge,
                       int process)
{
    GString *text = g_string_set_size(output->text, sizeof(MarkerRecord));
    g_string_append(text, edge->slice->category ? edge->slice->category : "");
    guint32 start = text->len;
    MarkerRecord record = {.category = (start - sizeof record) << 16 | sizeof record};
    append_marker(text, edge, process);
    record.buf = (text->len - start) << 16 | start;
    if (edge->arguments) {
        record.args = strlen(edge->arguments) << 16 | (text->len + 2);
        g_string_append(g_string_append(text, "  "), edge->arguments);
    }
    memcpy(text->str, &record, sizeof record);
    event->record = (const guint8 *)text->str;
    event->size = start;
    if ((event->type = marker_type(output)))
        wl_spool_add(output->spool, queue, event, text->str + start, text->len - start);
}

static gboolean add_edge(const WlSliceEdge *edge, gpointer data)
{
    Output *output = data;
    const WlSlice *slice = edge->slice;
    WlSliceThread *thread = slice->thread ? slice->thread : slice->track->thread;
    WlEvent event = {.time = edge->time, .pid = thread->pid, .flags = WL_FLAG_ABSENT};
    int cpu = slice->cpu_plus_one ? slice->cpu_plus_one - 1
                                  : wl_runners_find_cpu(output->runners, thread, edge->time);
    WlQueue *queue = wl_spool_queue(output->spool, output->buffer, cpu);
    if (!queue)
        return FALSE;
    wl_queue_intake(queue)->log.is_of_programs = TRUE;
    if (slice->kind < WL_SLICE_SAMPLE) {
        add_marker(output, queue, &event, edge, thread->main->pid);
    } else if ((event.type = sample_type(output, slice))) {
        event.record = (const guint8 *)&slice->count;
        event.size = sizeof slice->count;
        event.chain = (const guint8 *)slice->chain->str;
        event.chain_size = slice->chain->len;
        wl_spool_add(output->spool, queue, &event, NULL, 0);
    }
    return !wl_spool_has_failed(output->spool) &&
           (++output->n_edges % EDGES_PER_REPORT ||
            wl_job_advance(output->builder->job, EDGES_PER_REPORT));
}

static guint drop_impossible_times(WlSlices *self)
{
    guint count = 0;
    for (guint i = 0; i < self->slices->len; i++) {
        WlSlice *slice = wl_slices_nth(self, i);
        WlTime duration = slice->kind == WL_SLICE_WHOLE ? slice->duration : 0;
        if (slice->time < 0 || duration < 0 || duration >= WL_TIME_MAX - slice->time) {
            slice->kind = WL_SLICE_NONE;
            count++;
        }
    }
    return count;
}

gboolean wl_slices_finish(WlSlices *self, WlBuilder *builder, const char *buffer, GError **error)
{
    if (!wl_slice_threads_register(self->threads, builder, error))
        return FALSE;
    if (self->slices->len == 0)
        return TRUE;
    guint n_impossible = drop_impossible_times(self);
    if (n_impossible > 0)
        wl_builder_warn(builder,
                        _("Events with an impossible time or CPU were left out. Events: %s."),
                        wl_format_count(n_impossible).text);
    g_autoptr(GArray) runners = wl_runners_new(builder->trace);
    g_autoptr(WlSpool) spool = wl_spool_new(builder, ROUND_SIZE);
    g_autoptr(GHashTable) sample_types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stack_types = g_hash_table_new(NULL, NULL);
    Output output = {builder, spool,         buffer,
                     runners, self->scratch, .sample_types = {sample_types, stack_types}};
    wl_job_begin_stage(builder->job, WL_READING_SHARE, 2 * (guint64)self->slices->len);
    wl_slices_nest(self->slices, add_edge, &output);
    return wl_spool_finish(spool, error);
}
