#include "kernel/block.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"

#define SECTOR_SIZE 512
#define MINOR_BITS 20
#define N_SAMPLED_EVENTS 1000
#define MOST_LISTING_TIME (200 * WL_MILLISECOND)

enum {
    QUEUE = 1,
    INSERT,
    ISSUE,
    REQUEUE,
    COMPLETE,
    BLK_TRACER
};

/* Events do not name a request, so it goes by where it lies. */
typedef struct {
    guint64 sector;
    guint32 device;
    char operation;
} Place;

typedef struct {
    guint8 action;
    Place place;
    guint64 sectors;
    int error;
} Happening;

typedef struct {
    WlBlockRequest request;
    guint64 sectors_left;
    WlBlockDevice *device;
    guint32 rise; /* The change in the device's depth that it made. */
} Flight;

typedef struct {
    const WlTrace *trace;
    GPtrArray *devices;
    GHashTable *by_number;
    GHashTable *flights; /* By place, a GQueue of them, oldest first. */
    GHashTable *owners;  /* By place, the task that queued it. */
} Tracker;

static guint8 event_role(const WlEventType *type)
{
    static const struct {
        const char *name;
        guint8 role;
    } roles[] = {{"block_bio_queue", QUEUE},
                 {"block_rq_insert", INSERT},
                 {"block_rq_issue", ISSUE},
                 {"block_rq_requeue", REQUEUE},
                 {"block_rq_complete", COMPLETE}};
    for (gsize i = 0; i < G_N_ELEMENTS(roles); i++)
        if (g_str_equal(type->name, roles[i].name))
            return roles[i].role;
    return 0;
}

static guint8 issue_role(const WlEventType *type)
{
    return event_role(type) == ISSUE ? ISSUE : 0;
}

static guint8 completion_role(const WlEventType *type)
{
    return event_role(type) == COMPLETE;
}

static guint8 tracer_role(const WlEventType *type)
{
    return g_str_equal(type->name, "blktrace") ? BLK_TRACER : 0;
}

static gboolean has_events(const WlTrace *trace)
{
    return wl_count_events(trace, issue_role) > 0 && wl_count_events(trace, completion_role) > 0;
}

guint64 wl_block_events(const WlTrace *trace)
{
    return wl_count_events(trace, has_events(trace) ? event_role : tracer_role);
}

static gint64 number_or_zero(WlPass *pass, const char *name)
{
    gint64 value;
    return wl_pass_number(pass, name, &value) ? value : 0;
}

/* The numbers are those of linux/blktrace_api.h. */
static void read_tracer_record(WlPass *pass, Happening *what)
{
    static const guint8 actions[16] = {
        [1] = QUEUE, [6] = REQUEUE, [7] = ISSUE, [8] = COMPLETE, [12] = INSERT};
    enum {
        WRITE = 1 << 17,
        FLUSH = 1 << 18,
        NOTIFY = 1 << 26,
        DISCARD = 1 << 29
    };
    gint64 action = number_or_zero(pass, "action"), pid;
    /* The record has no format to say so if a kernel moves its fields. */
    if (wl_pass_number(pass, "pid", &pid) && pid != wl_pass_event(pass)->pid)
        action = 0;
    what->action = (action & 0xff) < 16 && !(action & NOTIFY) ? actions[action & 0xff] : 0;
    what->sectors = (guint32)number_or_zero(pass, "bytes") / SECTOR_SIZE;
    what->place.device = number_or_zero(pass, "device");
    what->place.operation = *(action & DISCARD     ? "D"
                              : what->sectors == 0 ? (action & FLUSH ? "F" : "N")
                              : action & WRITE     ? "W"
                                                   : "R");
}

static void read_event(WlPass *pass, const WlEvent *event, Happening *what)
{
    gsize size = 0;
    const char *letters = (const char *)wl_event_bytes(event, wl_pass_field(pass, "rwbs"), &size);
    what->sectors = (guint32)number_or_zero(pass, "nr_sector");
    what->place.device = number_or_zero(pass, "dev");
    /* Before the operation, an F asks for a flush first. */
    gsize at = letters && size > 1 && *letters == 'F' && what->sectors > 0;
    what->place.operation = 'N';
    if (letters && at < size && letters[at] && strchr("RWFD", letters[at]))
        what->place.operation = letters[at];
}

/* In the tracer's text, a letter as blkparse prints it. */
static guint8 read_action_letter(WlPass *pass, const WlEvent *event)
{
    static const guint8 actions[256] = {
        ['Q'] = QUEUE, ['I'] = INSERT, ['D'] = ISSUE, ['R'] = REQUEUE, ['C'] = COMPLETE};
    gsize size = 0;
    const guint8 *letters = wl_event_bytes(event, wl_pass_field(pass, "action"), &size);
    return letters && size == 1 ? actions[*letters] : 0;
}

static Happening read_happening(WlPass *pass, const WlSighting *at)
{
    const WlEvent *event = wl_pass_read(pass, at->ref);
    Happening what = {.action = event->record ? at->role : 0};
    if (what.action == BLK_TRACER && wl_pass_field(pass, "rwbs"))
        what.action = read_action_letter(pass, event);
    if (what.action == BLK_TRACER)
        read_tracer_record(pass, &what);
    else
        read_event(pass, event, &what);
    /* A request without data has a sector of 0 in one event and of -1 in another. */
    what.place.sector = what.sectors ? number_or_zero(pass, "sector") : 0;
    what.error = (int)number_or_zero(pass, "error");
    return what;
}

static guint hash_place(gconstpointer data)
{
    const Place *place = data;
    return g_int64_hash(&place->sector) * 31 + place->device;
}

static gboolean equal_places(gconstpointer a, gconstpointer b)
{
    const Place *left = a, *right = b;
    return left->sector == right->sector && left->device == right->device &&
           left->operation == right->operation;
}

static void free_flights(gpointer queue)
{
    g_queue_free_full(queue, g_free);
}

static void free_device(gpointer data)
{
    WlBlockDevice *device = data;
    wl_array_free(device->requests);
    wl_series_clear(&device->latencies);
    wl_series_clear(&device->depth);
    wl_nest_clear(&device->lanes);
    g_free(device);
}

static WlBlockDevice *device_of(Tracker *self, guint32 number)
{
    WlBlockDevice *device = g_hash_table_lookup(self->by_number, GUINT_TO_POINTER(number));
    if (!device) {
        device = g_new0(WlBlockDevice, 1);
        device->number = number;
        device->requests = wl_array_new(sizeof(WlBlockRequest));
        g_ptr_array_add(self->devices, device);
        g_hash_table_insert(self->by_number, GUINT_TO_POINTER(number), device);
    }
    return device;
}

/* Until lay_out() adds them up, the series holds only the changes. */
static void change_depth(WlBlockDevice *device, WlTime time, gint64 by)
{
    wl_series_append(&device->depth, (WlPoint){time, by, WL_NO_TASK, 0});
}

static void launch(Tracker *self, Place place, Flight *flight)
{
    GQueue *queue = g_hash_table_lookup(self->flights, &place);
    if (!queue)
        g_hash_table_insert(self->flights, g_memdup2(&place, sizeof place), queue = g_queue_new());
    g_queue_push_tail(queue, flight);
}

static void issue(Tracker *self, const WlSighting *at, const Happening *what)
{
    const WlTask *owner = g_hash_table_lookup(self->owners, &what->place);
    g_hash_table_remove(self->owners, &what->place);
    owner = owner ? owner : at->task;
    WlBlockDevice *device = device_of(self, what->place.device);
    Flight flight = {{.start = at->time,
                      .sector = what->place.sector,
                      .bytes = what->sectors * SECTOR_SIZE,
                      .task = owner && !owner->is_idle ? owner->id : WL_NO_TASK,
                      .cpu = at->ref.stream->cpu,
                      .operation = what->place.operation},
                     what->sectors,
                     device,
                     device->depth.length};
    launch(self, what->place, g_memdup2(&flight, sizeof flight));
    change_depth(device, at->time, 1);
}

static void land(Tracker *self, WlTime time, const Happening *what)
{
    GQueue *queue = g_hash_table_lookup(self->flights, &what->place);
    if (!queue)
        return;
    g_autofree Flight *flight = g_queue_pop_head(queue);
    if (g_queue_is_empty(queue))
        g_hash_table_remove(self->flights, &what->place);
    flight->request.error = what->error ? what->error : flight->request.error;
    if (what->action == COMPLETE && what->sectors < flight->sectors_left) {
        Place rest = what->place;
        rest.sector += what->sectors;
        flight->sectors_left -= what->sectors;
        launch(self, rest, g_steal_pointer(&flight));
        return;
    }
    WlBlockDevice *device = flight->device;
    change_depth(device, time, -1);
    flight->request.end = time;
    if (what->action == COMPLETE)
        WL_APPEND(device->requests, flight->request);
}

/* Gives up on all that are in flight. With WL_NO_TIME, they stay in the queue to the end. */
static void forget(Tracker *self, WlTime time)
{
    GHashTableIter iter;
    gpointer queue;
    for (g_hash_table_iter_init(&iter, self->flights);
         g_hash_table_iter_next(&iter, NULL, &queue);) {
        for (const GList *link = ((GQueue *)queue)->head; link; link = link->next) {
            const Flight *flight = link->data;
            /* Old kernels never report the completion of a flush. */
            if (flight->request.bytes == 0)
                flight->device->depth.points[flight->rise].value = 0;
            else if (time != WL_NO_TIME)
                change_depth(flight->device, time, -1);
        }
    }
    g_hash_table_remove_all(self->flights);
    g_hash_table_remove_all(self->owners);
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    WlTime left = ((const WlBlockRequest *)a)->start, right = ((const WlBlockRequest *)b)->start;
    return (left > right) - (left < right);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    guint32 left = (*(WlBlockDevice *const *)a)->number,
            right = (*(WlBlockDevice *const *)b)->number;
    return (left > right) - (left < right);
}

static void lay_out(const WlTrace *trace, WlBlockDevice *device)
{
    for (guint32 i = 1; i < device->depth.length; i++)
        device->depth.points[i].value += device->depth.points[i - 1].value;
    wl_array_sort(device->requests, compare_starts);
    WlNest *lanes = &device->lanes;
    for (guint i = 0; i < device->requests->len; i++) {
        const WlBlockRequest *request = &g_array_index(device->requests, WlBlockRequest, i);
        wl_series_append(
            &device->latencies,
            (WlPoint){request->start, request->end - request->start, request->task, request->cpu});
        guint level = 0;
        while (level < lanes->n_levels &&
               lanes->levels[level].times[lanes->levels[level].length - 1] > request->start)
            level++;
        if (level == WL_MAX_NESTING)
            continue;
        const char *label = wl_block_operation_label(request->operation);
        WlSteps *lane = wl_nest_level(lanes, level);
        wl_steps_append(
            lane, request->start,
            wl_span_value(WL_SPAN_WHOLE, wl_names_add(trace->names, label, strlen(label))));
        wl_span_end(lane, request->end, WL_SPAN_WHOLE);
    }
    wl_series_prepare(&device->latencies);
    wl_series_prepare(&device->depth);
    for (guint level = 0; level < lanes->n_levels; level++)
        wl_steps_prepare(&lanes->levels[level]);
}

static gpointer make_devices(const WlTrace *trace, guint unused)
{
    g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(hash_place, equal_places, g_free, NULL);
    g_autoptr(GHashTable) flights =
        g_hash_table_new_full(hash_place, equal_places, g_free, free_flights);
    Tracker self = {trace, g_ptr_array_new_with_free_func(free_device), by_number, flights, owners};
    g_autoptr(WlPass) pass =
        wl_pass_new(trace, has_events(trace) ? event_role : tracer_role, NULL, WL_ALL_TIME);
    WlTime last = trace->start;
    for (WlSighting at; wl_pass_next(pass, &at); last = at.time) {
        /* A request may complete on any CPU, so a gap on any one ends all that are in flight. */
        if (wl_trace_is_blind(trace, last, at.time))
            forget(&self, last);
        Happening what = read_happening(pass, &at);
        /*
         * What was queued here before may have been merged into another request, and never issued
         * under this place. Inserting is often left to another task, so it is the weaker sign.
         */
        if (what.action == QUEUE ||
            (what.action == INSERT && !g_hash_table_contains(owners, &what.place)))
            g_hash_table_insert(owners, g_memdup2(&what.place, sizeof what.place),
                                (gpointer)at.task);
        else if (what.action == ISSUE)
            issue(&self, &at, &what);
        else if (what.action == REQUEUE || what.action == COMPLETE)
            land(&self, at.time, &what);
    }
    forget(&self, WL_NO_TIME);
    g_ptr_array_sort(self.devices, compare_numbers);
    for (guint i = 0; i < self.devices->len; i++)
        lay_out(trace, self.devices->pdata[i]);
    return self.devices;
}

const GPtrArray *wl_block_devices(const WlTrace *trace)
{
    static const WlDerived derived = {make_devices, (GDestroyNotify)g_ptr_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

const WlBlockDevice *wl_block_device(const WlTrace *trace, guint32 number)
{
    const GPtrArray *devices = wl_block_devices(trace);
    for (guint i = 0; i < devices->len; i++)
        if (((const WlBlockDevice *)devices->pdata[i])->number == number)
            return devices->pdata[i];
    return NULL;
}

static gpointer make_numbers(const WlTrace *trace, guint unused)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint32));
    guint64 count = wl_block_events(trace);
    if (count == 0)
        return numbers;
    gboolean costly = wl_pass_cost(trace, count) > MOST_LISTING_TIME;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(WlPass) pass =
        wl_pass_new(trace, has_events(trace) ? issue_role : tracer_role, NULL, WL_ALL_TIME);
    WlTime next = WL_NO_TIME, stride = costly ? (trace->end - trace->start) / N_SAMPLED_EVENTS : 0;
    for (WlSighting at; wl_pass_next(pass, &at);) {
        if (at.time < next)
            continue;
        Happening what = read_happening(pass, &at);
        if (what.action != ISSUE)
            continue;
        next = at.time + stride;
        if (g_hash_table_add(met, GUINT_TO_POINTER(what.place.device)))
            g_array_append_val(numbers, what.place.device);
    }
    return numbers;
}

const GArray *wl_block_device_numbers(const WlTrace *trace)
{
    static const WlDerived derived = {make_numbers, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

WlLabel wl_block_device_name(guint32 number)
{
    WlLabel label;
    g_snprintf(label.text, sizeof label.text, "%u,%u", number >> MINOR_BITS,
               number & ((1u << MINOR_BITS) - 1));
    return label;
}

const char *wl_block_operation_label(char operation)
{
    return operation == 'R'   ? _("read")
           : operation == 'W' ? _("write")
           : operation == 'F' ? _("flush")
           : operation == 'D' ? _("discard")
                              : _("other");
}
