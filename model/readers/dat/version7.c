/*
 * Version 7: sections, found through a chain of option sections. The last link, which says where
 * the events are, comes after them, so a cut file is walked section by section instead.
 */
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "readers/dat/layout.h"

#define SECTION_HEADER_SIZE 16
#define SECTION_COMPRESSED 1
#define SECTION_STRINGS 15
#define MAX_SECTIONS 100000

typedef struct {
    guint id;
    WlDatPart part;
    gboolean is_cut;
} Section;

typedef struct {
    WlDatFile *layout;
    GHashTable *seen; /* Offsets of the option and buffer sections that were read. */
} Reading;

static gboolean read_section(const WlDatFile *layout, guint64 offset, Section *section)
{
    WlDatWalk walk = {layout, offset, FALSE};
    section->id = wl_dat_walk_number(&walk, 2);
    guint flags = wl_dat_walk_number(&walk, 2);
    wl_dat_walk_skip(&walk, 4);
    section->part.size = wl_dat_walk_number(&walk, 8);
    section->part.offset = walk.offset;
    section->part.compressed = flags & SECTION_COMPRESSED && layout->codec != WL_CODEC_NONE;
    section->is_cut = walk.overrun || section->part.size > layout->file->size - walk.offset;
    return !walk.overrun;
}

static gboolean is_first_visit(Reading *reading, guint64 offset)
{
    return g_hash_table_add(reading->seen, g_memdup2(&offset, sizeof offset));
}

static gboolean read_buffer_option(Reading *reading, guint id, WlScanner *payload)
{
    WlDatFile *layout = reading->layout;
    guint64 offset = wl_scan_number(payload, 8);
    WlDatExtent extent = {0};
    extent.buffer = g_string_chunk_insert_const(layout->strings, wl_scan_string(payload));
    const char *clock = wl_scan_string(payload);
    Section section;
    gboolean has_section = read_section(layout, offset, &section) && section.id == id;
    if (!has_section)
        section.part.compressed = layout->codec != WL_CODEC_NONE;
    if (id == WL_DAT_OPTION_TEXT_BUFFER) {
        if (has_section && is_first_visit(reading, offset))
            g_array_append_val(layout->text_buffers, section.part);
        return has_section;
    }

    extent.page_size = wl_scan_number(payload, 4);
    guint64 count = wl_scan_number(payload, 4);
    if (payload->overrun || count > payload->left / 20 ||
        (count > 0 && !wl_dat_page_size_is_sane(extent.page_size)))
        return FALSE;
    is_first_visit(reading, offset);
    /* The top buffer is listed even when unused, with a clock that then means nothing. */
    if (count > 0 && *clock && layout->extents->len == 0)
        layout->clock_name = g_string_chunk_insert_const(layout->strings, clock);
    for (; count > 0 && layout->extents->len <= WL_MAX_STREAMS; count--) {
        extent.cpu = wl_scan_number(payload, 4);
        extent.data.offset = wl_scan_number(payload, 8);
        extent.data.size = wl_scan_number(payload, 8);
        extent.data.compressed = section.part.compressed;
        g_array_append_val(layout->extents, extent);
    }
    return TRUE;
}

static gboolean read_part_option(WlDatFile *layout, guint id, WlScanner *payload)
{
    Section section;
    if (!read_section(layout, wl_scan_number(payload, 8), &section) || section.id != id)
        return FALSE;
    layout->parts[id - WL_DAT_OPTION_FIRST_PART] = section.part;
    return TRUE;
}

static gboolean is_part(guint id)
{
    return id >= WL_DAT_OPTION_FIRST_PART && id < WL_DAT_OPTION_FIRST_PART + WL_DAT_N_PARTS;
}

/* Returns the offset of the next option section; 0 at the end of the chain or on damage. */
static guint64 read_options(Reading *reading, guint64 offset)
{
    WlDatFile *layout = reading->layout;
    Section section;
    gsize size = 0;
    g_autofree guint8 *bytes = NULL;
    if (read_section(layout, offset, &section) && section.id == WL_DAT_OPTION_DONE &&
        is_first_visit(reading, offset))
        bytes = wl_dat_load(layout, section.part, &size);

    for (WlScanner scanner = {bytes, size, layout->swap, !bytes};;) {
        guint id = wl_scan_number(&scanner, 2);
        WlScanner payload = {.left = wl_scan_number(&scanner, 4), .swap = layout->swap};
        payload.at = wl_scan_bytes(&scanner, payload.left);
        if (!payload.at) {
            layout->index_damaged = TRUE;
            return 0;
        }
        if (id == WL_DAT_OPTION_DONE)
            return wl_scan_number(&payload, 8);
        if (id == WL_DAT_OPTION_BUFFER || id == WL_DAT_OPTION_TEXT_BUFFER)
            layout->index_damaged |= !read_buffer_option(reading, id, &payload);
        else if (is_part(id))
            layout->index_damaged |= !read_part_option(layout, id, &payload);
        else
            wl_dat_read_option(layout, id, payload);
    }
}

/* Picks up whatever the chain did not lead to. Returns whether the last section is whole. */
static gboolean walk_sections(Reading *reading, guint64 offset, GArray *unindexed)
{
    WlDatFile *layout = reading->layout;
    guint64 file_size = layout->file->size;
    gboolean has_strings = FALSE;
    Section section;
    for (guint count = 0; count < MAX_SECTIONS && read_section(layout, offset, &section); count++) {
        if (section.id == WL_DAT_OPTION_BUFFER && !g_hash_table_contains(reading->seen, &offset)) {
            /* A recorder that died never came back to fill in the size. */
            Section next;
            section.is_cut |=
                section.part.size == 0 &&
                (!read_section(layout, section.part.offset, &next) || next.part.size == 0);
            if (section.is_cut)
                section.part.size = file_size - section.part.offset;
            g_array_append_val(unindexed, section);
        } else if (is_part(section.id) && !section.is_cut &&
                   !layout->parts[section.id - WL_DAT_OPTION_FIRST_PART].offset) {
            layout->parts[section.id - WL_DAT_OPTION_FIRST_PART] = section.part;
        } else if (section.id == WL_DAT_OPTION_DONE && layout->index_damaged &&
                   !g_hash_table_contains(reading->seen, &offset)) {
            read_options(reading, offset);
        }
        if (section.is_cut)
            return FALSE;
        has_strings |= section.id == SECTION_STRINGS;
        offset = section.part.offset + section.part.size;
    }
    return offset == file_size && has_strings;
}

gboolean wl_dat_read_v7(WlDatFile *layout, WlDatWalk *walk, GError **error)
{
    char name_buffer[64], version_buffer[64];
    const char *codec = wl_dat_walk_string(walk, name_buffer, sizeof name_buffer);
    wl_dat_walk_string(walk, version_buffer, sizeof version_buffer);
    guint64 options = wl_dat_walk_number(walk, 8);
    if (walk->overrun)
        return wl_fail(error, WL_ERROR_DAMAGED, _("The file is cut off inside its header"));
    if (!wl_codec_parse(codec, &layout->codec)) {
        g_autofree char *name = wl_printable(codec);
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("It is compressed with “%s”; Wakeline reads zstd and zlib"), name);
    }

    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Reading reading = {layout, seen};
    layout->index_damaged = options == 0;
    for (guint count = 0; options != 0 && count < MAX_SECTIONS; count++)
        options = read_options(&reading, options);

    g_autoptr(GArray) unindexed = g_array_new(FALSE, FALSE, sizeof(Section));
    layout->end_missing = !walk_sections(&reading, walk->offset, unindexed);
    for (guint i = 0; i < unindexed->len; i++) {
        const Section *section = &g_array_index(unindexed, Section, i);
        guint64 offset = section->part.offset - SECTION_HEADER_SIZE;
        if (!g_hash_table_contains(seen, &offset))
            wl_dat_salvage(layout, section->part, section->is_cut);
    }
    if (layout->index_damaged && layout->extents->len == 0 && layout->text_buffers->len == 0)
        return wl_fail(error, WL_ERROR_DAMAGED,
                       _("The file is cut off or damaged before its first event"));
    return TRUE;
}
