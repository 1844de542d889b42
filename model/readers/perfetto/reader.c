#include "readers/perfetto/reader.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "readers/perfetto/bundles.h"
#include "readers/perfetto/machine.h"
#include "readers/perfetto/packets.h"
#include "readers/perfetto/samples.h"

/* A CPU's bundles come in order, unless several sources record it. */
#define ROUND_SIZE WL_LIMIT(1 << 20, 1024)

/* The fields of a TracePacket. */
enum {
    FTRACE_EVENTS = 1,
    PROCESS_TREE = 2,
    CLOCK_SNAPSHOT = 6,
    TIMESTAMP = 8,
    SEQUENCE_ID = 10,
    TRACK_EVENT = 11,
    INTERNED_DATA = 12,
    SEQUENCE_FLAGS = 13,
    TRACE_CONFIG = 33,
    FTRACE_STATS = 34,
    TRACE_STATS = 35,
    SYNCHRONIZATION_MARKER = 36,
    STATE_CLEARED = 41,
    PREVIOUS_PACKET_DROPPED = 42,
    SYSTEM_INFO = 45,
    CLOCK_ID = 58,
    DEFAULTS = 59,
    TRACK_DESCRIPTOR = 60,
    MODULE_SYMBOLS = 61,
    PERF_SAMPLE = 66,
    SERVICE_EVENT = 69,
    EXTENSION_DESCRIPTOR = 72,
    TRACE_UUID = 89,
    MACHINE_ID = 98,
    TRACE_PROVENANCE = 124,
    STACK_SAMPLE = 135,
};

enum {
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
    SNAPSHOT_PRIMARY_CLOCK = 2,
};

typedef struct {
    WlProtoField content, interned, defaults, timestamp;
    guint32 sequence, clock, flags, machine;
    gboolean follows_loss;
} Packet;

typedef struct {
    WlBuilder *builder;
    WlSpool *spool;
    WlLayouts *layouts;
    WlClocks *clocks;
    WlBundles *bundles;
    WlSlices *slices;
    WlTracks *tracks;
    WlSamples *samples;
    GHashTable *sequences;
    guint32 machine, primary_clock, era;
    guint64 n_packets, n_foreign, n_losses, results[WL_PACKET_DAMAGED + 1];
} Reading;

static void clear_reading(Reading *self)
{
    g_hash_table_unref(self->sequences);
    wl_samples_free(self->samples);
    wl_tracks_free(self->tracks);
    wl_slices_free(self->slices);
    wl_bundles_free(self->bundles);
    g_hash_table_unref(self->clocks);
    wl_layouts_free(self->layouts);
    wl_spool_free(self->spool);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

gboolean wl_perfetto_recognise(const guint8 *head, gsize size)
{
    return wl_packets_recognise(head, size);
}

static Packet parse_packet(WlProto rest)
{
    Packet packet = {0};
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (field.number == INTERNED_DATA)
            packet.interned = field;
        else if (field.number == DEFAULTS)
            packet.defaults = field;
        else if (field.bytes)
            packet.content = field;
        else if (field.number == TIMESTAMP)
            packet.timestamp = field;
        else if (field.number == SEQUENCE_ID)
            packet.sequence = field.value;
        else if (field.number == CLOCK_ID)
            packet.clock = field.value;
        else if (field.number == MACHINE_ID)
            packet.machine = field.value;
        else if (field.number == PREVIOUS_PACKET_DROPPED)
            packet.follows_loss = field.value != 0;
        else if (field.number == SEQUENCE_FLAGS)
            packet.flags |= field.value;
        else if (field.number == STATE_CLEARED && field.value)
            packet.flags |= FLAG_STATE_CLEARED;
    }
    return packet;
}

static WlSequence *follow_sequence(Reading *self, const Packet *packet)
{
    WlSequence *sequence = g_hash_table_lookup(self->sequences, GUINT_TO_POINTER(packet->sequence));
    if (!sequence) {
        sequence = wl_sequence_new();
        g_hash_table_insert(self->sequences, GUINT_TO_POINTER(packet->sequence), sequence);
    } else if (packet->follows_loss) { /* A sequence's first packet always says so. */
        self->n_losses++;
        sequence->n_losses++;
        if (sequence->has_kernel_events)
            wl_bundles_interrupt(self->bundles);
    }
    if (packet->follows_loss || packet->flags & FLAG_STATE_CLEARED) {
        wl_sequence_clear(sequence);
        sequence->is_valid = packet->flags & FLAG_STATE_CLEARED;
    }
    if (packet->defaults.number)
        wl_sequence_set_defaults(sequence, &packet->defaults);
    wl_sequence_intern(sequence, &packet->interned);
    return sequence;
}

static WlPacketResult take_timed(Reading *self, WlSequence *sequence, const Packet *packet,
                                 const WlClockTime *time)
{
    const WlProtoField *content = &packet->content;
    if (packet->flags & FLAG_NEEDS_STATE && !sequence->is_valid)
        return WL_PACKET_INCOMPLETE;
    if (content->number == TRACK_EVENT)
        return wl_tracks_read(self->tracks, sequence, content, time, self->era);
    if (!time)
        return WL_PACKET_INCOMPLETE;
    return content->number == PERF_SAMPLE
               ? wl_samples_read_perf(self->samples, sequence, content, *time)
               : wl_samples_read_other(self->samples, sequence, content, *time);
}

static WlPacketResult take_content(Reading *self, WlSequence *sequence, const Packet *packet)
{
    const WlProtoField *content = &packet->content;
    WlClockTime time;
    gboolean has_time =
        packet->timestamp.number && content->number != CLOCK_SNAPSHOT &&
        wl_sequence_time(sequence, packet->clock, packet->timestamp.value, self->era, &time);
    switch (content->number) {
    case FTRACE_EVENTS:
        sequence->has_kernel_events = TRUE;
        return wl_bundles_read(self->bundles, sequence, content) ? WL_PACKET_READ
                                                                 : WL_PACKET_DAMAGED;
    case TRACK_EVENT:
    case PERF_SAMPLE:
    case STACK_SAMPLE:
        return take_timed(self, sequence, packet, has_time ? &time : NULL);
    case TRACK_DESCRIPTOR:
        wl_tracks_describe(self->tracks, content);
        break;
    case MODULE_SYMBOLS:
        wl_samples_take_symbols(self->samples, content);
        break;
    case CLOCK_SNAPSHOT:
        wl_sequence_take_snapshot(sequence, self->clocks, self->era, content);
        if (!self->primary_clock)
            self->primary_clock = wl_proto_find(*content, SNAPSHOT_PRIMARY_CLOCK).value;
        break;
    case PROCESS_TREE:
        wl_perfetto_take_processes(self->builder, content);
        break;
    case SYSTEM_INFO:
        wl_perfetto_take_system_info(self->builder->trace, self->layouts, content);
        break;
    case TRACE_CONFIG:
        wl_perfetto_take_config(self->builder->trace, content);
        break;
    case FTRACE_STATS:
        wl_bundles_take_kernel_stats(self->bundles, content);
        break;
    case TRACE_STATS:
        wl_bundles_take_buffer_stats(self->bundles, content);
        break;
    case 0:
    case SYNCHRONIZATION_MARKER:
    case SERVICE_EVENT:
    case EXTENSION_DESCRIPTOR:
    case TRACE_UUID:
    case TRACE_PROVENANCE:
        break;
    default:
        return WL_PACKET_UNKNOWN;
    }
    return WL_PACKET_READ;
}

static gboolean take_packet(WlProto bytes, gpointer data)
{
    Reading *self = data;
    Packet packet = parse_packet(bytes);
    if (self->n_packets++ == 0)
        self->machine = packet.machine;
    if (packet.machine != self->machine) {
        self->n_foreign++;
        return TRUE;
    }
    WlPacketResult result = take_content(self, follow_sequence(self, &packet), &packet);
    self->results[result]++;
    self->era += result == WL_PACKET_DAMAGED && packet.content.number == TRACK_EVENT;
    return !wl_spool_has_failed(self->spool) &&
           g_hash_table_size(self->sequences) <= WL_MAX_SEQUENCES;
}

static void skip_packets(gpointer data)
{
    Reading *self = data;
    self->era++;
    wl_bundles_interrupt(self->bundles);
}

static void warn_of_count(WlBuilder *builder, guint64 count, const char *sentence)
{
    if (count > 0)
        wl_builder_warn(builder, _("%s Packets: %s."), sentence, wl_format_count(count).text);
}

static void warn(const Reading *self, const WlPackets *packets)
{
    WlBuilder *builder = self->builder;
    guint64 n_damaged = packets->n_damaged + self->results[WL_PACKET_DAMAGED];
    if (packets->is_cut_off)
        wl_builder_warn(builder, _("The file ends in the middle of a packet, so it is cut off."));
    if (n_damaged > 0)
        wl_builder_warn(builder, _("Damaged packets were skipped, whole or in part. Places: %s."),
                        wl_format_count(n_damaged).text);
    if (self->n_losses > 0)
        wl_builder_warn(builder,
                        _("Perfetto lost packets while it recorded. A larger buffer avoids this. "
                          "Places: %s."),
                        wl_format_count(self->n_losses).text);
    warn_of_count(builder, self->results[WL_PACKET_INCOMPLETE],
                  _("Spans and samples whose names or times were lost are left out."));
    warn_of_count(builder, self->n_foreign, _("What other machines recorded is left out."));
    warn_of_count(builder, self->results[WL_PACKET_UNKNOWN],
                  _("Kinds of data that Wakeline does not read, such as logs, were skipped."));
}

/* The kernel's events keep their own clock, so that no snapshot changes the length of a wait. */
static void settle_clock(Reading *self)
{
    const char *name;
    guint32 usual = self->primary_clock ? self->primary_clock : WL_CLOCK_BOOT;
    guint32 axis = wl_bundles_clock(self->bundles, &name);
    guint count = wl_slices_count(self->slices);
    WlClockTime first = {count ? wl_slices_nth(self->slices, 0)->clock : 0, 0};
    if (!axis)
        axis = !first.clock || wl_clocks_convert(self->clocks, &first, usual) ? usual : first.clock;
    self->builder->trace->clock = g_strdup(name ? name : wl_clock_name(axis));
    guint64 n_untied = 0;
    for (guint i = 0; i < count; i++) {
        WlSlice *slice = wl_slices_nth(self->slices, i);
        WlClockTime time = {slice->clock ? slice->clock : usual, slice->time};
        n_untied += !wl_clocks_convert(self->clocks, &time, axis);
        slice->time = time.time;
    }
    warn_of_count(self->builder, n_untied,
                  _("Some spans and samples have a clock that the file does not tie to the "
                    "others, so they may be out of step."));
    WlClockTime boot = {WL_CLOCK_MONOTONIC, 0};
    if (wl_clocks_convert(self->clocks, &boot, axis))
        self->builder->boot_time = MAX(boot.time, 0);
}

gboolean wl_perfetto_read(WlBuilder *builder, GError **error)
{
    WlTrace *trace = builder->trace;
    g_autoptr(WlFile) file = g_steal_pointer(&trace->file);
    g_auto(Reading) self = {
        .builder = builder,
        .spool = wl_spool_new(builder, ROUND_SIZE),
        .clocks = wl_clocks_new(),
        .slices = wl_slices_new(),
        .sequences = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)wl_sequence_free)};
    self.layouts = wl_layouts_new(self.spool);
    self.bundles = wl_bundles_new(builder, self.spool, self.layouts, self.clocks);
    self.tracks = wl_tracks_new(self.slices);
    self.samples = wl_samples_new(self.slices);

    WlPackets packets = {.take = take_packet, .skip = skip_packets, .data = &self};
    wl_job_begin_stage(builder->job, 0.8 * WL_READING_SHARE, file->size);
    if (!wl_packets_read(&packets, file, builder->job, error))
        return FALSE;
    if (g_hash_table_size(self.sequences) > WL_MAX_SEQUENCES)
        return wl_fail(error, WL_ERROR_LIMIT, _("It has more than %d sequences of packets"),
                       WL_MAX_SEQUENCES);
    if (self.n_packets == 0 && wl_job_check(builder->job, NULL))
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("This Perfetto trace is cut off or damaged before its first packet ends"));
    trace->format = g_strdup("Perfetto");
    trace->format_detail = g_strdup(packets.compression);
    warn(&self, &packets);
    if (!wl_bundles_finish(self.bundles, error))
        return FALSE;
    wl_samples_finish(self.samples, builder);
    wl_tracks_finish(self.tracks);
    settle_clock(&self);
    return wl_slices_finish(self.slices, builder, "programs", error);
}
