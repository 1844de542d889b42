#include "readers/ctf/decoder/merge.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"
#include "base/merge.h"

/*
 * A tracer tells only during which packet it discarded events. That goes on until the buffer is
 * emptied, so it shows as a silence; every one this long in such a packet counts as a gap.
 */
#define SUSPECT_SILENCE (100 * WL_MICROSECOND)

typedef struct {
    bt_message_iterator *iterator;
    bt_message_array_const messages;
    guint64 count, at;

    const bt_trace *trace;
    WlCtfTracer tracer;
    guint32 buffer, cpu;
    WlTime time; /* Of the event at `at`. */
    WlTime first_packet_time, last_time, suspect_until;
    gboolean has_clock, has_loss;
    guint64 lost;
} Port;

typedef struct {
    FILE *out;
    GHashTable *types;   /* By event class. */
    GHashTable *buffers; /* By name, plus one. */
    GString *record;
    int *running; /* By CPU. LTTng's events do not say who caused them. */
    WlTime first_kernel_time;
    guint n_broken;
    gint64 strangers; /* User-space events by a thread that the kernel was not running, less the
                         rest. */
} Merger;

static WlTime time_of(const bt_clock_snapshot *snapshot)
{
    int64_t time;
    if (bt_clock_snapshot_get_ns_from_origin(snapshot, &time) == 0)
        return time < 0 ? WL_TIME_MAX + 1 : time;
    bt_current_thread_clear_error();
    return WL_TIME_MAX + 1;
}

static const bt_stream_class *class_of(const bt_packet *packet)
{
    return bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet));
}

static void describe_tracer(Merger *merger, const Port *port, const bt_stream_class *class)
{
    const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(class);
    const char *clock_name = clock ? bt_clock_class_get_name(clock) : NULL;
    int64_t origin = 0;
    gboolean is_monotonic = g_strcmp0(clock_name, "monotonic") == 0 &&
                            bt_clock_class_cycles_to_ns_from_origin(clock, 0, &origin) == 0;
    bt_current_thread_clear_error();
    g_string_printf(merger->record, "%s%c%s%s%c%s%c",
                    wl_ctf_environment(port->trace, "tracer_name"), '\0',
                    wl_ctf_environment(port->trace, "kernel_release"),
                    wl_ctf_environment(port->trace, "release"), '\0',
                    is_monotonic ? "mono"
                    : clock_name ? clock_name
                                 : "",
                    '\0');
    wl_ctf_send(merger->out, (WlCtfMessage){.kind = WL_CTF_TRACER, .time = origin},
                merger->record->str, merger->record->len);
}

/* Each of the kernel's channels loses events by itself, so each is a buffer. */
static void begin_stream(Merger *merger, Port *port, const bt_stream *stream)
{
    const bt_stream_class *class = bt_stream_borrow_class_const(stream);
    port->trace = bt_stream_borrow_trace_const(stream);
    port->tracer = wl_ctf_tracer_of(port->trace);
    port->has_clock = bt_stream_class_borrow_default_clock_class_const(class) != NULL;
    describe_tracer(merger, port, class);
    guint64 channel = bt_stream_class_get_id(class);
    char *name = port->tracer == WL_TRACER_LTTNG_USER ? g_strdup("ust")
                 : channel ? g_strdup_printf("channel%" G_GUINT64_FORMAT, channel)
                           : g_strdup("");
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(merger->buffers, name));
    if (number == 0) {
        number = g_hash_table_size(merger->buffers) + 1;
        wl_ctf_send_text(merger->out, WL_CTF_BUFFER, name);
    }
    g_hash_table_insert(merger->buffers, name, GUINT_TO_POINTER(number));
    port->buffer = number - 1;
}

static void begin_packet(Port *port, const bt_message *message)
{
    const bt_packet *packet = bt_message_packet_beginning_borrow_packet_const(message);
    const bt_field *context = bt_packet_borrow_context_field_const(packet);
    const bt_field *field =
        context ? bt_field_structure_borrow_member_field_by_name_const(context, "cpu_id") : NULL;
    guint64 cpu;
    if (field && wl_ctf_field_number(field, &cpu))
        port->cpu = MIN(cpu, WL_MAX_CPUS);
    if (port->first_packet_time == WL_NO_TIME &&
        bt_stream_class_packets_have_beginning_default_clock_snapshot(class_of(packet)))
        port->first_packet_time =
            time_of(bt_message_packet_beginning_borrow_default_clock_snapshot_const(message));
}

static void discard_events(Port *port, const bt_message *message)
{
    uint64_t count;
    port->has_loss = TRUE;
    if (bt_message_discarded_events_get_count(message, &count) ==
        BT_PROPERTY_AVAILABILITY_AVAILABLE)
        port->lost += count;
    if (bt_stream_class_discarded_events_have_default_clock_snapshots(
            bt_stream_borrow_class_const(bt_message_discarded_events_borrow_stream_const(message))))
        port->suspect_until =
            time_of(bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message));
}

static void send_gap(Merger *merger, Port *port, WlCtfMessageKind kind)
{
    wl_ctf_send(
        merger->out,
        (WlCtfMessage){.kind = kind, .buffer = port->buffer, .cpu = port->cpu, .count = port->lost},
        NULL, 0);
    port->has_loss = FALSE;
    port->lost = 0;
    if (kind == WL_CTF_LOSS && port->tracer == WL_TRACER_LTTNG_KERNEL && port->cpu < WL_MAX_CPUS)
        merger->running[port->cpu] = WL_NO_PID;
}

static gboolean fetch_messages(Merger *merger, Port *port)
{
    port->at = port->count = 0;
    bt_message_iterator_next_status status =
        bt_message_iterator_next(port->iterator, &port->messages, &port->count);
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
        return TRUE;
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END) {
        bt_current_thread_clear_error();
        merger->n_broken++;
        port->suspect_until = WL_TIME_MAX;
    }
    return FALSE;
}

/* Moves on to the port's next event, if it has one. */
static gboolean advance(Merger *merger, Port *port)
{
    while (port->at < port->count || fetch_messages(merger, port)) {
        const bt_message *message = port->messages[port->at];
        bt_message_type type = bt_message_get_type(message);
        if (type == BT_MESSAGE_TYPE_EVENT) {
            port->time =
                port->has_clock
                    ? time_of(bt_message_event_borrow_default_clock_snapshot_const(message))
                    : WL_NO_TIME;
            return TRUE;
        }
        if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
            begin_stream(merger, port, bt_message_stream_beginning_borrow_stream_const(message));
        else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING)
            begin_packet(port, message);
        else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS)
            discard_events(port, message);
        else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
            port->has_loss = TRUE;
        bt_message_put_ref(message);
        port->at++;
    }
    return FALSE;
}

static void send_gaps_before_event(Merger *merger, Port *port)
{
    if (port->tracer == WL_TRACER_LTTNG_KERNEL && port->last_time == WL_NO_TIME) {
        merger->first_kernel_time = MIN(merger->first_kernel_time, port->time);
        /* All streams open before the first event, unless a snapshot overwrote their start. */
        port->has_loss |= port->first_packet_time > merger->first_kernel_time;
    }
    if (port->has_loss)
        send_gap(merger, port, WL_CTF_LOSS);
    else if (port->last_time < port->suspect_until &&
             (port->time - port->last_time > SUSPECT_SILENCE || port->time >= port->suspect_until))
        send_gap(merger, port, WL_CTF_HOLE);
    port->last_time = port->time;
}

static void send_event(Merger *merger, Port *port)
{
    const bt_message *source = port->messages[port->at++];
    const bt_event *event = bt_message_event_borrow_event_const(source);
    const bt_event_class *class = bt_event_borrow_class_const(event);
    WlCtfType *type = g_hash_table_lookup(merger->types, class);
    if (!type) {
        type = wl_ctf_type_new(class, port->trace, g_hash_table_size(merger->types), merger->out);
        bt_event_class_get_ref(class);
        g_hash_table_insert(merger->types, (gpointer) class, type);
    }
    WlCtfMessage message = {.kind = WL_CTF_EVENT,
                            .flags = WL_FLAG_ABSENT,
                            .type = type->id,
                            .buffer = port->buffer,
                            .cpu = port->cpu,
                            .pid = WL_NO_PID,
                            .time = port->time};
    int next_pid = WL_NO_PID;
    wl_ctf_make_record(type, event, &message, &next_pid, merger->record);
    port->cpu = message.cpu;
    send_gaps_before_event(merger, port);
    if (port->cpu < WL_MAX_CPUS) {
        int running = merger->running[port->cpu];
        if (message.pid == WL_NO_PID)
            message.pid = running;
        else if (port->tracer == WL_TRACER_LTTNG_USER && running != WL_NO_PID)
            merger->strangers += message.pid == running ? -1 : 1;
        if (next_pid != WL_NO_PID)
            merger->running[port->cpu] = next_pid;
    }
    wl_ctf_send(merger->out, message, merger->record->str, merger->record->len);
    bt_message_put_ref(source);
}

static void end_port(Merger *merger, Port *port, gboolean may_be_cut)
{
    if (port->trace && port->has_loss)
        send_gap(merger, port, WL_CTF_LOSS);
    else if (port->trace && (may_be_cut || port->last_time < port->suspect_until))
        send_gap(merger, port, WL_CTF_HOLE);
}

void wl_ctf_merge(const GPtrArray *iterators, gboolean may_be_cut, FILE *out)
{
    g_autoptr(GHashTable) types =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)wl_ctf_type_free);
    g_autoptr(GHashTable) buffers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) record = g_string_new(NULL);
    g_autofree int *running = g_new(int, WL_MAX_CPUS);
    for (guint cpu = 0; cpu < WL_MAX_CPUS; cpu++)
        running[cpu] = WL_NO_PID;
    Merger merger = {out, types, buffers, record, running, WL_TIME_MAX, 0, 0};

    g_autofree Port *ports = g_new(Port, iterators->len);
    g_autofree WlMergeHead *heads = g_new(WlMergeHead, iterators->len);
    WlMerge order = {heads, 0};
    for (guint i = 0; i < iterators->len; i++) {
        ports[i] = (Port){.iterator = iterators->pdata[i],
                          .cpu = WL_CTF_NO_CPU,
                          .first_packet_time = WL_NO_TIME,
                          .last_time = WL_NO_TIME,
                          .suspect_until = WL_NO_TIME};
        if (advance(&merger, &ports[i]))
            wl_merge_add(&order, i, ports[i].time);
        else
            end_port(&merger, &ports[i], may_be_cut);
    }
    while (order.count > 0 && !ferror_unlocked(out)) {
        Port *port = &ports[heads[0].source];
        send_event(&merger, port);
        if (advance(&merger, port)) {
            wl_merge_advance(&order, port->time);
        } else {
            end_port(&merger, port, may_be_cut);
            wl_merge_drop(&order);
        }
    }
    if (merger.strangers > 0)
        wl_ctf_send_text(
            out, WL_CTF_WARNING,
            _("The thread ids of the user-space events are not the kernel’s, as in a container, so "
              "their spans are on the wrong threads. Record without the “vtid” context."));
    if (merger.n_broken > 0) {
        g_autofree char *warning = g_strdup_printf(
            _("Some streams are damaged, and end early. Streams: %u."), merger.n_broken);
        wl_ctf_send_text(out, WL_CTF_WARNING, warning);
    }
}
