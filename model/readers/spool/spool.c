#include "readers/spool/spool.h"

#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "base/error.h"
#include "base/limits.h"

/* Shorter rounds are joined, which is always safe. */
#define MIN_ROUND_SIZE WL_LIMIT(256 << 10, 512)
/* An event that this many later ones precede by over a second has a damaged time. */
#define WITNESSES 64
#define PREFETCH_DISTANCE 8

typedef struct {
    guint64 count;
    gboolean is_loss, is_hole;
} Gap;

typedef struct {
    WlTime time;
    guint64 location;
    Gap gap_before;
    gint32 pid;
    guint16 type;
    guint8 is_estimate;
} Pending;

struct WlQueue {
    WlIntake *intake;
    Pending *pending;
    gsize length, capacity;
    gboolean unsorted, has_events;
    Gap gap;
    guint64 holes_seen;
};

struct WlSpool {
    WlBuilder *builder;
    WlStore *store;
    GPtrArray *queues;
    GHashTable *buffers; /* A name to its queues, by CPU. */
    GPtrArray *top_buffer;
    gsize round_size;
    guint64 round_start, last_location, strays;
    guint64 n_holes; /* In all queues. Each takes note of them at its next event. */
    GError *error;
};

static void free_queue(gpointer queue)
{
    g_free(((WlQueue *)queue)->pending);
    g_free(queue);
}

WlSpool *wl_spool_new(WlBuilder *builder, gsize round_size)
{
    WlSpool *spool = g_new0(WlSpool, 1);
    spool->builder = builder;
    spool->store = wl_store_new(builder->trace);
    spool->round_size = round_size;
    spool->queues = g_ptr_array_new_with_free_func(free_queue);
    spool->buffers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    spool->top_buffer = g_ptr_array_new();
    g_hash_table_insert(spool->buffers, g_strdup(""), spool->top_buffer);
    return spool;
}

void wl_spool_free(WlSpool *spool)
{
    g_hash_table_unref(spool->buffers);
    g_ptr_array_unref(spool->queues);
    g_clear_error(&spool->error);
    g_free(spool);
}

WlStore *wl_spool_store(const WlSpool *spool)
{
    return spool->store;
}

WlQueue *wl_spool_queue(WlSpool *spool, const char *buffer, guint64 cpu)
{
    GPtrArray *queues = *buffer ? g_hash_table_lookup(spool->buffers, buffer) : spool->top_buffer;
    if (!queues) {
        queues = g_ptr_array_new();
        g_hash_table_insert(spool->buffers, g_strdup(buffer), queues);
    }
    /* Streams break ties by their order, which should not depend on which CPU spoke first. */
    while (queues->len <= cpu && !spool->error) {
        WlQueue *queue = g_new0(WlQueue, 1);
        queue->intake = wl_builder_add_stream(
            spool->builder, buffer, cpu < WL_MAX_CPUS ? queues->len : cpu, NULL, &spool->error);
        g_ptr_array_add(spool->queues, queue);
        g_ptr_array_add(queues, queue);
    }
    return spool->error ? NULL : queues->pdata[cpu];
}

WlEventType *wl_spool_add_type(WlSpool *spool, WlEventType *type)
{
    if (wl_builder_add_type(spool->builder, type))
        return type;
    if (!spool->error)
        wl_fail(&spool->error, WL_ERROR_LIMIT, _("It has more than %d kinds of event"),
                WL_MAX_EVENT_TYPES);
    return NULL;
}

static void hand_over_gap(WlQueue *queue, Gap *gap)
{
    if (gap->is_loss)
        wl_intake_add_loss(queue->intake, gap->count);
    else if (gap->is_hole)
        wl_intake_add_hole(queue->intake);
    *gap = (Gap){0};
}

static void catch_up_on_holes(const WlSpool *spool, WlQueue *queue)
{
    queue->gap.is_hole |= queue->has_events && queue->holes_seen < spool->n_holes;
    queue->holes_seen = spool->n_holes;
}

static int compare_pending(gconstpointer a, gconstpointer b)
{
    const Pending *left = a, *right = b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return WL_COMPARE(left->location, right->location);
}

/* Handed over, a time far ahead would drag all later events along. */
static void drop_strays(WlSpool *spool, WlQueue *queue, guint64 before)
{
    gsize witnesses = 0, newest = 0;
    for (gsize i = 0; i < queue->length; i++) {
        if (queue->pending[i].location >= before) {
            witnesses++;
            newest = i;
        }
    }
    if (witnesses < WITNESSES || queue->length - newest > WITNESSES)
        return;
    while (queue->pending[queue->length - 1].time - queue->pending[newest].time > WL_SECOND) {
        queue->length--;
        spool->strays++;
    }
}

static void hand_over(WlSpool *spool, WlQueue *queue, guint64 before)
{
    if (queue->unsorted) {
        qsort(queue->pending, queue->length, sizeof(Pending), compare_pending);
        drop_strays(spool, queue, before);
    }
    queue->unsorted = FALSE;
    gsize count = queue->length;
    while (count > 0 && queue->pending[count - 1].location >= before)
        count--;
    if (count == 0)
        return;

    const WlStore *store = spool->store;
    WlEvent event = {.cpu = wl_intake_stream(queue->intake)->cpu};
    for (Pending *pending = queue->pending; pending < queue->pending + count; pending++) {
        /* The queues' records are interleaved, which the processor does not foresee. */
        const Pending *ahead =
            pending + MIN(PREFETCH_DISTANCE, queue->pending + count - 1 - pending);
        __builtin_prefetch(store->tail->str + (ahead->location - store->tail_start));
        hand_over_gap(queue, &pending->gap_before);
        event.time = pending->time;
        event.pid = pending->pid;
        event.type = wl_trace_type(store->trace, pending->type);
        wl_store_unpack(store->tail->str + (pending->location - store->tail_start), &event);
        wl_intake_add(queue->intake, &event, pending->location);
    }
    queue->length -= count;
    memmove(queue->pending, queue->pending + count, queue->length * sizeof(Pending));
}

static guint64 end_location(const WlSpool *spool)
{
    return spool->store->tail_start + spool->store->tail->len;
}

void wl_spool_end_round(WlSpool *spool)
{
    if (spool->error || end_location(spool) - spool->round_start < MIN_ROUND_SIZE)
        return;
    for (guint i = 0; i < spool->queues->len; i++)
        hand_over(spool, spool->queues->pdata[i], spool->round_start);
    wl_store_write_out(spool->store, spool->round_start, &spool->error);
    spool->round_start = end_location(spool);
}

static void add_pending(WlQueue *queue, const Pending *pending)
{
    if (!queue->pending)
        queue->length = queue->capacity = 0;
    if (queue->length == queue->capacity) {
        queue->capacity = MAX(2 * queue->capacity, 64);
        queue->pending = g_renew(Pending, queue->pending, queue->capacity);
    }
    Pending *last = queue->length ? &queue->pending[queue->length - 1] : NULL;
    if (last && last->time > pending->time) {
        if (last->is_estimate && (queue->length == 1 || last[-1].time <= pending->time))
            last->time = pending->time;
        else
            queue->unsorted = TRUE;
    }
    queue->pending[queue->length++] = *pending;
}

void wl_spool_add(WlSpool *spool, WlQueue *queue, const WlEvent *event, const char *text,
                  gsize length)
{
    if (end_location(spool) - spool->round_start >= spool->round_size)
        wl_spool_end_round(spool);
    catch_up_on_holes(spool, queue);
    /* A gap at the start stays there, whichever event turns out to be the first. */
    if (!queue->has_events)
        hand_over_gap(queue, &queue->gap);
    queue->has_events = TRUE;
    spool->last_location = end_location(spool);
    add_pending(queue, &(Pending){event->time, spool->last_location, queue->gap, event->pid,
                                  event->type->id, FALSE});
    queue->gap = (Gap){0};

    WlStoreHeader header = {event->size + length, event->chain_size,
                            text ? event->size : WL_STORE_NO_TEXT, event->flags,
                            event->preempt_count};
    GString *tail = spool->store->tail;
    gsize start = tail->len;
    g_string_set_size(tail, start + sizeof header + header.size + header.chain_size);
    char *at = mempcpy(tail->str + start, &header, sizeof header);
    at = mempcpy(at, event->record, event->size);
    if (text)
        at = mempcpy(at, text, length);
    if (event->chain)
        memcpy(at, event->chain, event->chain_size);
}

void wl_spool_extend(WlSpool *spool, gboolean to_chain, const char *bytes, gsize size)
{
    GString *tail = spool->store->tail;
    gsize at = spool->last_location - spool->store->tail_start;
    WlStoreHeader header;
    memcpy(&header, tail->str + at, sizeof header);
    g_string_insert_len(tail, (gssize)(tail->len - (to_chain ? 0 : header.chain_size)), bytes,
                        (gssize)size);
    *(to_chain ? &header.chain_size : &header.size) += size;
    memcpy(tail->str + at, &header, sizeof header);
}

void wl_queue_mark_estimate(WlQueue *queue)
{
    if (queue->length > 0)
        queue->pending[queue->length - 1].is_estimate = TRUE;
}

WlIntake *wl_queue_intake(const WlQueue *queue)
{
    return queue->intake;
}

gboolean wl_queue_is_empty(const WlQueue *queue)
{
    return !queue->has_events;
}

void wl_queue_add_loss(WlQueue *queue, guint64 count)
{
    queue->gap.is_loss = TRUE;
    queue->gap.count += count < (guint64)1 << 40 ? count : 0;
}

void wl_queue_add_hole(WlQueue *queue)
{
    queue->gap.is_hole = TRUE;
}

void wl_spool_add_holes(WlSpool *spool)
{
    spool->n_holes++;
}

gboolean wl_spool_has_failed(const WlSpool *spool)
{
    return spool->error != NULL;
}

gboolean wl_spool_finish(WlSpool *spool, GError **error)
{
    if (spool->error) {
        g_propagate_error(error, g_steal_pointer(&spool->error));
        return FALSE;
    }
    if (!wl_job_check(spool->builder->job, error))
        return FALSE;
    for (guint i = 0; i < spool->queues->len; i++) {
        WlQueue *queue = spool->queues->pdata[i];
        hand_over(spool, queue, G_MAXUINT64);
        catch_up_on_holes(spool, queue);
        hand_over_gap(queue, &queue->gap);
    }
    if (spool->strays > 0)
        wl_builder_warn(spool->builder,
                        _("Events whose times are far out of line were left out. Events: %s."),
                        wl_format_count(spool->strays).text);

    WlStore *store = spool->store;
    if (!store->file && store->tail->len <= 4 * MIN_ROUND_SIZE)
        return TRUE;
    gboolean written = wl_store_write_out(store, end_location(spool), error);
    g_string_free(store->tail, TRUE);
    store->tail = g_string_new(NULL);
    return written;
}
