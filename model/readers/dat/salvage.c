/*
 * Without its index, a buffer section is still each CPU's data in turn, on page boundaries. CPUs
 * without events are left out, so the numbers are inferred: from the name of the idle task where a
 * switch shows it, else from the kernel's statistics.
 */
#include "base/limits.h"
#include "readers/dat/chunks.h"

#define SEARCHED_BYTES (1 << 20)

typedef struct {
    WlDatLayout *layout;
    const char *buffer;
    guint next_cpu;
} Salvage;

static guint64 align_up(guint64 offset, guint page_size)
{
    return (offset + page_size - 1) / page_size * page_size;
}

static gboolean is_known_empty(const WlDatLayout *layout, guint cpu)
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
    wl_chunks_init(&chunks, salvage->layout, data, salvage->layout->page_size);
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
    WlDatExtent extent = {salvage->buffer, cpu, salvage->layout->page_size, data, incomplete};
    g_array_append_val(salvage->layout->extents, extent);
    salvage->next_cpu = cpu + 1;
}

/* The end of the CPU whose data starts at `start`; `start` if there is none. */
static guint64 find_end(const WlDatLayout *layout, guint64 start, guint64 limit,
                        gboolean compressed)
{
    if (compressed) {
        g_auto(WlChunks) chunks = {0};
        wl_chunks_init(&chunks, layout, (WlDatPart){start, limit - start, TRUE}, layout->page_size);
        return chunks.size ? chunks.end : start;
    }
    /* The next CPU begins where time goes back. */
    guint64 last = 0;
    for (guint64 offset = start; offset < limit; offset += layout->page_size) {
        guint64 stamp = wl_dat_walk_number(&(WlDatWalk){layout, offset, FALSE}, 8);
        if (stamp < last)
            return offset;
        last = stamp;
    }
    return limit;
}

void wl_dat_salvage(WlDatLayout *layout, WlDatPart section, gboolean is_cut)
{
    guint first = layout->extents->len;
    g_autofree char *name = first ? g_strdup_printf("#%u", first) : g_strdup("");
    Salvage salvage = {layout, g_string_chunk_insert_const(layout->strings, name), 0};
    guint64 limit = section.offset + section.size;
    for (guint64 start = align_up(section.offset, layout->page_size);
         start < limit && salvage.next_cpu < WL_MAX_CPUS &&
         layout->extents->len < WL_MAX_STREAMS;) {
        guint64 end = find_end(layout, start, limit, section.compressed);
        WlDatPart data = {start, end - start, section.compressed};
        if (end > start)
            add_extent(&salvage, infer_cpu(&salvage, data), data, FALSE);
        start = align_up(MAX(end, start + 1), layout->page_size);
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
