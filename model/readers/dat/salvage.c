/*
 * Without its index, a buffer section is still each CPU's data in turn, on page boundaries. CPUs
 * without events are left out, so the numbers are inferred: from the name of the idle task where a
 * switch shows it, else from the kernel's statistics.
 */
#include "base/limits.h"
#include "readers/dat/chunks.h"

#define SEARCHED_BYTES (1 << 20)
#define USUAL_PAGE_SIZE 4096

typedef struct {
    WlDatFile *layout;
    const char *buffer;
    guint next_cpu, page_size;
} Salvage;

static guint64 align_up(guint64 offset, guint page_size)
{
    return (offset + page_size - 1) / page_size * page_size;
}

static gboolean is_known_empty(const WlDatFile *layout, guint cpu)
{
    gboolean known = FALSE;
    for (guint i = 0; i < layout->stats->len; i++) {
        const WlDatStats *stats = &g_array_index(layout->stats, WlDatStats, i);
        if (stats->cpu == cpu && stats->events > 0)
            return FALSE;
        known |= stats->cpu == cpu;
    }
    return known;
}

static guint infer_cpu(const Salvage *salvage, WlDatPart data)
{
    static const char idle[] = "swapper/";
    g_auto(WlChunks) chunks = {0};
    g_auto(WlChunkReader) reader = {0};
    g_auto(WlChunkView) view = {0};
    wl_chunks_init(&chunks, salvage->layout, data, salvage->page_size);
    gsize size = MIN(chunks.size, SEARCHED_BYTES);
    const guint8 *bytes = size ? wl_chunks_read(&chunks, &reader, &view, 0, size, FALSE) : NULL;
    const guint8 *name = size > 16 ? memmem(bytes, size - 8, idle, strlen(idle)) : NULL;
    if (name) {
        g_autofree char *digits = g_strndup((const char *)name + strlen(idle), 7);
        guint64 cpu;
        if (g_ascii_string_to_unsigned(digits, 10, salvage->next_cpu, WL_MAX_CPUS, &cpu, NULL))
            return cpu;
    }
    guint cpu = salvage->next_cpu;
    while (cpu + 1 < salvage->layout->n_cpus && is_known_empty(salvage->layout, cpu))
        cpu++;
    return cpu;
}

static void add_extent(Salvage *salvage, guint cpu, WlDatPart data, gboolean incomplete)
{
    WlDatExtent extent = {salvage->buffer, cpu, salvage->page_size, data, incomplete};
    g_array_append_val(salvage->layout->extents, extent);
    salvage->next_cpu = cpu + 1;
}

/* Whether the first few pages would all begin with a sane header. */
static gboolean fits_pages(const WlDatFile *layout, const guint8 *bytes, gsize size,
                           gsize page_size)
{
    for (gsize at = 0; at + 16 <= size && at < 8 * page_size; at += page_size) {
        guint64 length = wl_load(bytes + at + 8, layout->long_size, layout->swap) & 0x3fffffff;
        if (wl_load64(bytes + at, layout->swap) == 0 || length == 0 || length > page_size - 12)
            return FALSE;
    }
    return TRUE;
}

/* An instance has a page size of its own, which only the index states. 0 if no data is here. */
static guint infer_page_size(const WlDatFile *layout, WlDatPart data)
{
    g_auto(WlChunks) chunks = {0};
    g_auto(WlChunkReader) reader = {0};
    g_auto(WlChunkView) view = {0};
    if (wl_dat_walk_number(&(WlDatWalk){layout, data.offset, FALSE}, 8) == 0)
        return 0;
    data.size = data.compressed ? data.size : MIN(data.size, SEARCHED_BYTES);
    wl_chunks_init(&chunks, layout, data, layout->page_size);
    gsize size = MIN(chunks.size, SEARCHED_BYTES);
    if (size == 0)
        return 0;
    const guint8 *bytes = wl_chunks_read(&chunks, &reader, &view, 0, size, FALSE);
    for (guint page_size = MIN(layout->page_size, USUAL_PAGE_SIZE); page_size < 2 * size;
         page_size *= 2)
        if (fits_pages(layout, bytes, size, page_size))
            return page_size;
    return layout->page_size;
}

/* The end of the CPU whose data starts `rest`; its start if there is none. */
static guint64 find_end(const Salvage *salvage, WlDatPart rest)
{
    if (rest.compressed) {
        g_auto(WlChunks) chunks = {0};
        wl_chunks_init(&chunks, salvage->layout, rest, salvage->page_size);
        return chunks.size ? chunks.end : rest.offset;
    }
    /* The next CPU begins where time goes back. */
    guint64 last = 0, limit = rest.offset + rest.size;
    for (guint64 offset = rest.offset; offset < limit; offset += salvage->page_size) {
        guint64 stamp = wl_dat_walk_number(&(WlDatWalk){salvage->layout, offset, FALSE}, 8);
        if (stamp < last)
            return offset;
        last = stamp;
    }
    return limit;
}

void wl_dat_salvage(WlDatFile *layout, WlDatPart section, gboolean is_cut)
{
    guint first = layout->extents->len, alignment = MIN(layout->page_size, USUAL_PAGE_SIZE);
    g_autofree char *name = first ? g_strdup_printf("#%u", first) : g_strdup("");
    Salvage salvage = {layout, g_string_chunk_insert_const(layout->strings, name), 0, 0};
    guint64 limit = section.offset + section.size;
    for (guint64 start = align_up(section.offset, alignment);
         start < limit && salvage.next_cpu < WL_MAX_CPUS &&
         layout->extents->len < WL_MAX_STREAMS;) {
        WlDatPart data = {start, limit - start, section.compressed};
        if (!salvage.page_size)
            salvage.page_size = infer_page_size(layout, data);
        data.size = salvage.page_size ? find_end(&salvage, data) - start : 0;
        if (data.size > 0)
            add_extent(&salvage, infer_cpu(&salvage, data), data, FALSE);
        start = align_up(start + MAX(data.size, 1), alignment);
    }
    if (layout->extents->len == first)
        return;
    layout->salvaged = TRUE;
    if (!is_cut)
        return;
    if (!section.compressed)
        g_array_index(layout->extents, WlDatExtent, layout->extents->len - 1).incomplete = TRUE;
    for (guint cpu = salvage.next_cpu; cpu < layout->n_cpus; cpu++)
        if (!is_known_empty(layout, cpu))
            add_extent(&salvage, cpu, (WlDatPart){0}, TRUE);
}
