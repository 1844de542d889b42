#include "readers/dat/reader.h"

#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "base/error.h"
#include "readers/common/unwrap.h"
#include "readers/dat/blk.h"
#include "readers/dat/metadata.h"
#include "readers/dat/pieces.h"
#include "readers/ftrace/printer.h"
#include "readers/text/reader.h"

#define MAX_PLACES_LISTED 8

typedef struct {
    WlDatSource *source;
    WlPageContext pages;
    WlRange *extents; /* By stream. */
    GArray *pieces;
    gboolean symbols_damaged;
} Loading;

gboolean wl_dat_recognise(const guint8 *head, gsize size)
{
    static const char magic[] = "\x17\x08\x44tracing";
    return size >= 3 && memcmp(head, magic, MIN(size, sizeof magic - 1)) == 0;
}

static int compare_offsets(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE((*(WlDatStream *const *)a)->extent.data.offset,
                      (*(WlDatStream *const *)b)->extent.data.offset);
}

/* With a damaged size, a CPU would run on into the next one's pages and take them as its own. */
static void trim_overlaps(WlDatSource *source)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < source->n_streams; i++)
        if (source->streams[i].extent.data.size > 0)
            g_ptr_array_add(sorted, &source->streams[i]);
    g_ptr_array_sort(sorted, compare_offsets);
    for (guint i = 0; i + 1 < sorted->len; i++) {
        WlDatExtent *extent = &((WlDatStream *)sorted->pdata[i])->extent;
        guint64 room =
            ((WlDatStream *)sorted->pdata[i + 1])->extent.data.offset - extent->data.offset;
        if (extent->data.size > room) {
            extent->data.size = room;
            extent->incomplete |= room == 0;
            source->layout.index_damaged = TRUE;
        }
    }
}

static gboolean add_streams(WlDatSource *source, WlBuilder *builder, GError **error)
{
    const WlDatFile *layout = &source->layout;
    source->streams = g_new0(WlDatStream, layout->extents->len);
    for (guint i = 0; i < layout->extents->len; i++) {
        WlDatExtent extent = g_array_index(layout->extents, WlDatExtent, i);
        if (extent.data.size == 0 && !extent.incomplete)
            continue;
        WlDatStream *stream = &source->streams[source->n_streams++];
        stream->extent = extent;
        stream->intake = wl_builder_add_stream(builder, extent.buffer, extent.cpu, stream, error);
        if (!stream->intake)
            return FALSE;
    }
    trim_overlaps(source);
    wl_job_begin_stage(builder->job, WL_READING_SHARE, layout->file->size);
    return TRUE;
}

static void index_stream(guint index, gpointer data)
{
    Loading *loading = data;
    WlDatStream *stream = &loading->source->streams[index];
    wl_chunks_init(&stream->chunks, &loading->source->layout, stream->extent.data,
                   stream->extent.page_size);
    loading->extents[index] = wl_dat_stream_extent(stream);
}

static void index_streams(Loading *loading, WlBuilder *builder)
{
    wl_parallel_for(loading->source->n_streams, index_stream, loading);
    WlRange whole = {WL_TIME_MAX, 0};
    for (guint i = 0; i < loading->source->n_streams; i++) {
        WlRange part = loading->extents[i];
        if (part.to > 0)
            whole = (WlRange){MIN(whole.from, part.from), MAX(whole.to, part.to)};
    }
    if (whole.to > 0)
        wl_builder_set_extent(builder, whole);
}

static void end_stream(WlDatStream *stream)
{
    stream->extent.incomplete |= stream->chunks.is_cut;
    if (stream->extent.incomplete)
        wl_intake_add_hole(stream->intake);
}

/* Symbols are parsed only when needed, which is too late for a warning. */
static void read_piece_or_check_symbols(guint index, gpointer data)
{
    Loading *loading = data;
    const WlDatFile *layout = &loading->source->layout;
    if (index < loading->pieces->len) {
        wl_dat_walk_pages(&g_array_index(loading->pieces, WlDatPiece, index), &loading->pages);
    } else if (layout->parts[WL_DAT_PART_KALLSYMS].compressed) {
        gsize size;
        g_autofree guint8 *text = wl_dat_load(layout, layout->parts[WL_DAT_PART_KALLSYMS], &size);
        loading->symbols_damaged = !text;
    }
}

static gboolean read_streams(WlDatSource *source, WlBuilder *builder, gboolean *has_whole_symbols,
                             GError **error)
{
    g_autofree WlRange *extents = g_new(WlRange, source->n_streams);
    Loading loading = {
        .source = source,
        .pages = {source->ftrace, source->unknown_type, builder->job, builder->kept},
        .extents = extents,
    };
    index_streams(&loading, builder);
    guint64 unpacked = 0;
    for (guint i = 0; i < source->n_streams; i++)
        unpacked += source->streams[i].chunks.size;
    if (!wl_check_expansion(source->layout.file->size, unpacked, error))
        return FALSE;
    g_autoptr(GArray) pieces =
        wl_dat_cut_streams(source->streams, source->n_streams, builder->kept);
    loading.pieces = pieces;
    wl_parallel_for(pieces->len + 1, read_piece_or_check_symbols, &loading);
    wl_dat_join_pieces(pieces, &loading.pages);
    for (guint i = 0; i < source->n_streams; i++)
        end_stream(&source->streams[i]);
    *has_whole_symbols = !loading.symbols_damaged;
    return wl_job_check(builder->job, error);
}

/* Pages do not mark all losses: not those of a ring that drops new events when it is full. */
static void add_unmarked_losses(const WlDatSource *source)
{
    g_autoptr(GHashTable) streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < source->n_streams; i++) {
        const WlDatExtent *extent = &source->streams[i].extent;
        g_hash_table_insert(streams, g_strdup_printf("%u %s", extent->cpu, extent->buffer),
                            &source->streams[i]);
    }
    for (guint i = 0; i < source->layout.stats->len; i++) {
        const WlDatStats *stats = &g_array_index(source->layout.stats, WlDatStats, i);
        g_autofree char *key = g_strdup_printf("%u %s", stats->cpu, stats->buffer);
        const WlDatStream *stream = g_hash_table_lookup(streams, key);
        g_hash_table_remove(streams, key);
        if (!stream || stream->extent.incomplete || stream->damaged_pages > 0)
            continue;
        if (stats->overwritten > 0 && !stream->marks_losses)
            wl_intake_mark_wrapped(stream->intake, MIN(stats->overwritten, G_MAXUINT32));
        else
            wl_intake_count_losses(stream->intake, MIN(stats->overwritten, G_MAXUINT32));
        if (stats->dropped > 0)
            wl_intake_add_loss(stream->intake, MIN(stats->dropped, G_MAXUINT32));
    }
}

static void list_place(GString *list, guint *count, const WlDatStream *stream, gboolean with_time)
{
    if (++*count > MAX_PLACES_LISTED) {
        g_string_append(list, *count == MAX_PLACES_LISTED + 1 ? ", …" : "");
        return;
    }
    const WlStream *events = wl_intake_stream(stream->intake);
    g_string_append(list, *count > 1 ? ", " : "");
    g_string_append_printf(list, _("CPU %d"), events->cpu);
    if (*events->buffer)
        g_string_append_printf(list, " (%s)", events->buffer);
    if (with_time && events->length > 0)
        g_string_append_printf(
            list, _(" after %s s"),
            wl_format_seconds(wl_stream_time(events, events->length - 1), 6).text);
}

static void warn_of_damage(const WlDatSource *source, WlBuilder *builder)
{
    const WlDatFile *layout = &source->layout;
    g_autoptr(GString) cut = g_string_new(NULL);
    g_autoptr(GString) damaged = g_string_new(NULL);
    guint n_cut = 0, n_damaged = 0;
    guint64 pages = 0;
    for (guint i = 0; i < source->n_streams; i++) {
        const WlDatStream *stream = &source->streams[i];
        if (stream->extent.incomplete && !wl_intake_is_done(stream->intake))
            list_place(cut, &n_cut, stream, TRUE);
        if (stream->damaged_pages > 0)
            list_place(damaged, &n_damaged, stream, FALSE);
        pages += stream->damaged_pages;
    }

    if (n_cut > 0)
        wl_builder_warn(builder, _("The file is cut off or damaged. Missing are the events of %s."),
                        cut->str);
    if (n_damaged > 0)
        wl_builder_warn(builder, _("Damaged pages were skipped on %s. Pages: %s."), damaged->str,
                        wl_format_count(pages).text);
    if (layout->salvaged)
        wl_builder_warn(builder, _("The file’s index is cut off or damaged. Events were found by "
                                   "searching, their CPU numbers are inferred, and any later "
                                   "buffer is missing."));
    else if (layout->index_damaged)
        wl_builder_warn(builder, _("The file’s index is cut off or damaged, so a buffer or a time "
                                   "correction may be missing."));
    else if (layout->end_missing && n_cut == 0)
        wl_builder_warn(builder, _("The end of the file is cut off or damaged, but no events are "
                                   "missing."));
    if (wl_builder_has_events_of(builder, source->unknown_type->id))
        wl_builder_warn(builder, _("Some events have no format in the file, and are listed as "
                                   "“unknown”."));
}

/* A latency tracer's report is stored as the kernel printed it. */
static gboolean read_text_buffer(WlBuilder *builder, const WlDatFile *layout, WlDatPart part,
                                 GError **error)
{
    g_autoptr(WlFile) text = wl_file_new_temporary(error);
    if (!text)
        return FALSE;
    g_auto(WlChunks) chunks = {0};
    g_auto(WlChunkReader) reader = {0};
    g_auto(WlChunkView) view = {0};
    wl_chunks_init(&chunks, layout, part, layout->page_size);
    if (!wl_check_expansion(layout->file->size, chunks.size, error))
        return FALSE;
    for (guint i = 0; i < chunks.chunks->len; i++) {
        const WlChunk *chunk = &g_array_index(chunks.chunks, WlChunk, i);
        const guint8 *bytes =
            wl_chunks_read(&chunks, &reader, &view, chunk->position, chunk->size, TRUE);
        if (!wl_file_append(text, chunk->damaged ? "\n" : (const char *)bytes,
                            chunk->damaged ? 1 : chunk->size, error))
            return FALSE;
    }
    g_autoptr(GError) failure = NULL;
    if (!wl_text_read(builder, text, &failure) &&
        !g_error_matches(failure, WL_ERROR, WL_ERROR_NOT_A_TRACE)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (failure || chunks.is_cut || chunks.has_damage)
        wl_builder_warn(builder, _("The tracer’s report in the file is cut off or damaged."));
    return TRUE;
}

gboolean wl_dat_read(WlBuilder *builder, GError **error)
{
    WlDatSource *source = g_new0(WlDatSource, 1);
    g_array_append_vals(builder->trace->sources, &(WlSource){&wl_dat_source_class, source}, 1);
    if (!wl_dat_layout_read(&source->layout, builder->trace->file, error))
        return FALSE;
    wl_dat_read_metadata(source, builder);
    if (!add_streams(source, builder, error))
        return FALSE;

    gboolean has_whole_symbols;
    if (!read_streams(source, builder, &has_whole_symbols, error))
        return FALSE;
    add_unmarked_losses(source);
    warn_of_damage(source, builder);
    if (!has_whole_symbols)
        wl_builder_warn(builder, _("The file’s kernel symbols are damaged, so functions are shown "
                                   "as addresses."));
    wl_blk_settle_format(source->ftrace, builder);
    wl_ftrace_vet(source->ftrace, builder);
    const GArray *texts = source->layout.text_buffers;
    for (guint i = 0; i < texts->len; i++)
        if (!read_text_buffer(builder, &source->layout, g_array_index(texts, WlDatPart, i), error))
            return FALSE;
    return TRUE;
}
