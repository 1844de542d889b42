#include "readers/dat/layout.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"

#define MAGIC_SIZE 10

guint64 wl_dat_walk_number(WlDatWalk *walk, gsize size)
{
    guint8 bytes[8];
    if (walk->overrun || wl_file_read(walk->layout->file, walk->offset, bytes, size) != size) {
        walk->overrun = TRUE;
        return 0;
    }
    walk->offset += size;
    return wl_load(bytes, size, walk->layout->swap);
}

void wl_dat_walk_skip(WlDatWalk *walk, guint64 size)
{
    guint64 file_size = walk->layout->file->size;
    if (walk->offset > file_size || size > file_size - walk->offset)
        walk->overrun = TRUE;
    else
        walk->offset += size;
}

const char *wl_dat_walk_string(WlDatWalk *walk, char *buffer, gsize size)
{
    gsize got = walk->overrun ? 0 : wl_file_read(walk->layout->file, walk->offset, buffer, size);
    gsize length = strnlen(buffer, got);
    if (length == got) {
        walk->overrun = TRUE;
        return "";
    }
    walk->offset += length + 1;
    return buffer;
}

gboolean wl_dat_page_size_is_sane(guint64 size)
{
    return size >= 256 && size <= (16 << 20) && (size & (size - 1)) == 0;
}

guint8 *wl_dat_load(const WlDatFile *layout, WlDatPart part, gsize *size)
{
    WlDatWalk walk = {layout, part.offset, part.offset == 0};
    guint64 stored = part.compressed ? wl_dat_walk_number(&walk, 4) : part.size;
    guint64 plain = part.compressed ? wl_dat_walk_number(&walk, 4) : part.size;
    guint64 start = walk.offset;
    wl_dat_walk_skip(&walk, stored);
    if (walk.overrun || MAX(stored, plain) > WL_MAX_BLOCK_SIZE)
        return NULL;

    g_autofree guint8 *bytes = g_malloc(stored + 1);
    if (wl_file_read(layout->file, start, bytes, stored) != stored)
        return NULL;
    if (part.compressed) {
        g_autofree guint8 *packed = g_steal_pointer(&bytes);
        g_auto(WlUnpacker) unpacker = {.codec = layout->codec};
        bytes = g_malloc(plain + 1);
        if (!wl_unpack(&unpacker, packed, stored, bytes, plain))
            return NULL;
    }
    bytes[plain] = '\0';
    *size = plain;
    return g_steal_pointer(&bytes);
}

char *wl_dat_load_text(const WlDatFile *layout, WlDatPartId part, gsize size_bytes)
{
    gsize size;
    guint8 *bytes = wl_dat_load(layout, layout->parts[part], &size);
    if (bytes) {
        gsize skipped = MIN(size, size_bytes);
        memmove(bytes, bytes + skipped, size - skipped + 1);
    }
    return (char *)bytes;
}

gboolean wl_dat_layout_read(WlDatFile *layout, const WlFile *file, GError **error)
{
    *layout = (WlDatFile){
        .file = file,
        .extents = g_array_new(FALSE, FALSE, sizeof(WlDatExtent)),
        .text_buffers = g_array_new(FALSE, FALSE, sizeof(WlDatPart)),
        .stats = g_array_new(FALSE, FALSE, sizeof(WlDatStats)),
        .thread_options = g_array_new(FALSE, FALSE, sizeof(WlDatThreadOption)),
        .stats_buffer = "",
        .strings = g_string_chunk_new(256),
    };
    WlDatWalk walk = {layout, MAGIC_SIZE, FALSE};
    char buffer[16];
    layout->version = g_ascii_strtoull(wl_dat_walk_string(&walk, buffer, sizeof buffer), NULL, 10);
    guint byte_order = wl_dat_walk_number(&walk, 1);
    layout->big_endian = byte_order == 1;
    layout->swap = layout->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    layout->long_size = wl_dat_walk_number(&walk, 1);
    layout->page_size = wl_dat_walk_number(&walk, 4);

    if (walk.overrun)
        return wl_fail(error, WL_ERROR_DAMAGED, _("The file is cut off inside its header"));
    if (layout->version != 6 && layout->version != 7)
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("This is version %u of trace.dat; Wakeline reads versions 6 and 7"),
                       layout->version);
    if (byte_order > 1 || (layout->long_size != 4 && layout->long_size != 8) ||
        !wl_dat_page_size_is_sane(layout->page_size))
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("The header is damaged: byte order %u, word size %u, page size %u"),
                       byte_order, layout->long_size, layout->page_size);
    return layout->version == 6 ? wl_dat_read_v6(layout, &walk, error)
                                : wl_dat_read_v7(layout, &walk, error);
}

void wl_dat_layout_clear(WlDatFile *layout)
{
    wl_dat_clock_clear(&layout->clock);
    g_array_unref(layout->extents);
    g_array_unref(layout->text_buffers);
    g_array_unref(layout->stats);
    g_array_unref(layout->thread_options);
    g_string_chunk_free(layout->strings);
}
