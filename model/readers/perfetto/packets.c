#include "readers/perfetto/packets.h"

#include <zlib.h>
#include <zstd.h>

#include "base/limits.h"
#include "readers/common/unwrap.h"

#define PACKET_TAG 0x0a
#define MAX_HEADER_SIZE 11
#define READ_SIZE WL_LIMIT(1u << 20, 1024u)
#define PACKETS_TO_RECOGNISE 3
/* Bounds the search for a packet after damage. Real ones have a dozen. */
#define MOST_FIELDS 64

enum {
    SEQUENCE_ID = 10,
    ZLIB_PACKETS = 50,
    ZSTD_PACKETS = 133,
};

typedef struct {
    WlPackets *packets;
    const WlFile *file;
    WlJob *job;
    GByteArray *window, *unpacked;
    guint64 window_start, total_unpacked;
    ZSTD_DCtx *zstd;
    GError *error;
} Walk;

typedef struct {
    WlProtoField compressed;
    gboolean has_sequence;
} Outline;

static gboolean is_whole(WlProto packet, guint most_fields, Outline *outline)
{
    *outline = (Outline){0};
    for (WlProtoField field; most_fields-- > 0 && wl_proto_next(&packet, &field);) {
        outline->has_sequence |= field.number == SEQUENCE_ID && !field.bytes;
        if ((field.number == ZLIB_PACKETS || field.number == ZSTD_PACKETS) && field.bytes)
            outline->compressed = field;
    }
    return packet.at == packet.end && !packet.is_damaged;
}

/* There is no signature, and text may begin with a newline too. */
gboolean wl_packets_recognise(const guint8 *head, gsize size)
{
    WlProto rest = wl_proto_of_bytes(head, size);
    WlProtoField packet;
    for (guint i = 0; i < PACKETS_TO_RECOGNISE && rest.at != rest.end; i++)
        if (*rest.at != PACKET_TAG || (wl_proto_next(&rest, &packet) &&
                                       !is_whole(wl_proto_open(&packet), G_MAXUINT, &(Outline){0})))
            return FALSE;
    for (gsize i = 0; i < size; i++)
        if ((head[i] && head[i] < '\t') || (head[i] > '\r' && head[i] < 0x1a))
            return TRUE;
    return FALSE;
}

static void note_damage(Walk *self)
{
    self->packets->n_damaged++;
    self->packets->skip(self->packets->data);
}

/* Room after the `filled` bytes, or 0 past the limit. */
static gsize make_room(GByteArray *unpacked, gsize filled)
{
    if (filled == unpacked->len)
        g_byte_array_set_size(unpacked, CLAMP(2 * filled, READ_SIZE, WL_MAX_BLOCK_SIZE));
    return unpacked->len - filled;
}

static gboolean unpack_zlib(Walk *self, const WlProtoField *packed, gsize *filled)
{
    z_stream stream = {.next_in = (guint8 *)packed->bytes, .avail_in = packed->size};
    int status = inflateInit2(&stream, 32 + MAX_WBITS);
    while (status == Z_OK && (stream.avail_out = make_room(self->unpacked, *filled))) {
        stream.next_out = self->unpacked->data + *filled;
        status = inflate(&stream, Z_NO_FLUSH);
        *filled = stream.total_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static gboolean unpack_zstd(Walk *self, const WlProtoField *packed, gsize *filled)
{
    if (!self->zstd)
        self->zstd = ZSTD_createDCtx();
    ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
    ZSTD_inBuffer in = {packed->bytes, packed->size, 0};
    while (make_room(self->unpacked, *filled)) {
        ZSTD_outBuffer out = {self->unpacked->data, self->unpacked->len, *filled};
        size_t wanted = ZSTD_decompressStream(self->zstd, &out, &in);
        *filled = out.pos;
        if (ZSTD_isError(wanted) || (in.pos == in.size && (wanted == 0 || out.pos < out.size)))
            return wanted == 0;
    }
    return FALSE;
}

static gboolean take_compressed(Walk *self, const WlProtoField *packed, guint64 offset)
{
    gboolean is_zlib = packed->number == ZLIB_PACKETS;
    gsize size = 0;
    gboolean is_sound = (is_zlib ? unpack_zlib : unpack_zstd)(self, packed, &size);
    self->packets->compression = is_zlib ? "zlib" : "zstd";
    if (!wl_check_expansion(offset, self->total_unpacked += size, &self->error))
        return FALSE;
    WlProto rest = wl_proto_of_bytes(self->unpacked->data, size);
    for (WlProtoField packet; is_sound && wl_proto_next(&rest, &packet);) {
        Outline outline;
        is_sound = packet.number == 1 && is_whole(wl_proto_open(&packet), G_MAXUINT, &outline) &&
                   !outline.compressed.number;
        if (is_sound && !self->packets->take(wl_proto_open(&packet), self->packets->data))
            return FALSE;
    }
    if (!is_sound || rest.is_damaged)
        note_damage(self);
    return wl_job_advance(self->job, 0);
}

/* At least `size` bytes from `offset` on, or as many as the file has. */
static WlProto look_at(Walk *self, guint64 offset, gsize size)
{
    GByteArray *window = self->window;
    guint64 end = self->window_start + window->len;
    if (offset < self->window_start || (offset + size > end && end < self->file->size)) {
        g_byte_array_set_size(window, size + READ_SIZE);
        g_byte_array_set_size(window, wl_file_read(self->file, offset, window->data, window->len));
        self->window_start = offset;
    }
    gsize skipped = MIN(offset - self->window_start, window->len);
    return wl_proto_of_bytes(window->data + skipped, window->len - skipped);
}

/* Returns where the packet at `offset` ends, which may be past the file's end; or 0. */
static guint64 frame(Walk *self, guint64 offset, gsize largest, WlProto *packet)
{
    WlProto header = look_at(self, offset, MAX_HEADER_SIZE);
    const guint8 *start = header.at;
    if (header.at == header.end || *header.at++ != PACKET_TAG)
        return 0;
    guint64 size = wl_proto_varint(&header);
    offset += header.at - start;
    if (size > largest)
        return 0;
    if (header.is_damaged || offset + size > self->file->size)
        return G_MAXUINT64;
    *packet = look_at(self, offset - (header.at - start), size + MAX_HEADER_SIZE);
    if ((guint64)(packet->end - packet->at) < size + (header.at - start))
        return G_MAXUINT64;
    *packet = wl_proto_of_bytes(packet->at + (header.at - start), size);
    return offset + size;
}

/* Where packets go on after damage: at one that says whose it is, with another or the end after. */
static guint64 find_packet(Walk *self, guint64 offset)
{
    for (; offset < self->file->size; offset++) {
        if (offset % READ_SIZE == 0 && !wl_job_advance(self->job, 0))
            break;
        WlProto packet;
        Outline outline;
        guint64 end = frame(self, offset, READ_SIZE, &packet);
        if (end == 0 || end > self->file->size || !is_whole(packet, MOST_FIELDS, &outline) ||
            (!outline.has_sequence && !outline.compressed.number))
            continue;
        if (end == self->file->size ||
            (packet.end < self->window->data + self->window->len && *packet.end == PACKET_TAG))
            return offset;
    }
    return self->file->size;
}

static void walk(Walk *self)
{
    guint64 reported = 0;
    for (guint64 offset = 0, end; offset < self->file->size; offset = end) {
        WlProto packet;
        Outline outline;
        end = frame(self, offset, WL_MAX_BLOCK_SIZE, &packet);
        if (end == 0 || end > self->file->size || !is_whole(packet, G_MAXUINT, &outline)) {
            gboolean overruns = end > self->file->size;
            /* A packet of a believable size is passed over whole, which bounds the work. */
            WlProto next = end && !overruns ? look_at(self, end, 1) : (WlProto){0};
            if (next.at == next.end || *next.at != PACKET_TAG)
                end = find_packet(self,
                                  end && !overruns && end - offset > READ_SIZE ? end : offset + 1);
            self->packets->is_cut_off = overruns && end == self->file->size;
            note_damage(self);
            self->packets->n_damaged -= self->packets->is_cut_off;
        } else if (outline.compressed.number ? !take_compressed(self, &outline.compressed, end)
                                             : !self->packets->take(packet, self->packets->data)) {
            return;
        }
        if (end - reported >= READ_SIZE / 4) {
            if (!wl_job_advance(self->job, end - reported))
                return;
            reported = end;
        }
    }
}

gboolean wl_packets_read(WlPackets *packets, const WlFile *file, WlJob *job, GError **error)
{
    g_autoptr(GByteArray) window = g_byte_array_sized_new(READ_SIZE);
    g_autoptr(GByteArray) unpacked = g_byte_array_new();
    Walk self = {packets, file, job, window, unpacked, .error = NULL};
    walk(&self);
    ZSTD_freeDCtx(self.zstd);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
