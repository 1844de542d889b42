#include "readers/dat/chunks.h"

#include "base/limits.h"

#define PLAIN_CHUNK_SIZE (32u << 10)
#define HEADER_SIZE 8
#define HEAD_SIZE (HEADER_SIZE + 18) /* With the longest zstd frame header. */
#define SEARCH_SIZE (1 << 20)

static void add_chunk(WlChunks *chunks, guint64 offset, guint32 stored_size, guint32 size)
{
    WlChunk chunk = {chunks->size, offset, stored_size, size, stored_size == 0};
    g_array_append_val(chunks->chunks, chunk);
    chunks->size += size;
    if (stored_size == 0)
        chunks->has_damage = TRUE;
}

static gboolean parse_header(const WlChunks *chunks, const guint8 *head, gsize head_size,
                             guint32 *stored_size, guint32 *size)
{
    if (head_size <= HEADER_SIZE)
        return FALSE;
    *stored_size = wl_load32(head, chunks->layout->swap);
    *size = wl_load32(head + 4, chunks->layout->swap);
    return *size > 0 && *size <= WL_MAX_BLOCK_SIZE && *stored_size > 0 &&
           *stored_size <= *size + *size / 8 + 1024 &&
           wl_codec_starts_block(chunks->layout->codec, head + HEADER_SIZE, head_size - HEADER_SIZE,
                                 *size);
}

/* The offset of the next chunk after a damaged one, or `limit`. */
static guint64 search_header(const WlChunks *chunks, guint64 from, guint64 limit)
{
    g_autofree guint8 *bytes = g_malloc(SEARCH_SIZE);
    gsize size = wl_file_read(chunks->layout->file, from, bytes, MIN(SEARCH_SIZE, limit - from));
    guint32 stored_size, plain_size;
    for (gsize at = 0; at < size; at++)
        if (parse_header(chunks, bytes + at, MIN(size - at, HEAD_SIZE), &stored_size,
                         &plain_size) &&
            plain_size % 256 == 0)
            return from + at;
    return limit;
}

static void index_compressed(WlChunks *chunks, guint64 start, guint64 limit, guint32 page_size)
{
    WlDatWalk walk = {chunks->layout, start, FALSE};
    guint64 count = wl_dat_walk_number(&walk, 4), offset = walk.offset, previous = offset;
    guint32 usual_size = 10 * page_size;
    /* A recorder that died never came back to fill in the count. */
    while (!walk.overrun && offset < limit && (count == 0 || chunks->chunks->len < count)) {
        guint8 head[HEAD_SIZE];
        guint32 stored_size, size;
        gsize got = wl_file_read(chunks->layout->file, offset, head, sizeof head);
        if (parse_header(chunks, head, got, &stored_size, &size) &&
            HEADER_SIZE + stored_size <= limit - offset) {
            add_chunk(chunks, offset + HEADER_SIZE, stored_size, size);
            usual_size = size;
            previous = offset;
            offset += HEADER_SIZE + stored_size;
            continue;
        }
        /* The fault may be the stored size of the chunk before. */
        guint64 next = count ? search_header(chunks, previous + 1, limit) : limit;
        if (next == offset)
            next = search_header(chunks, offset + 1, limit);
        if (next == limit)
            break;
        if (next > offset)
            add_chunk(chunks, 0, 0, usual_size);
        previous = offset = next;
    }
    chunks->end = offset;
    chunks->is_cut |= walk.overrun || chunks->chunks->len < count;
}

void wl_chunks_init(WlChunks *chunks, const WlDatFile *layout, WlDatPart data, guint32 page_size)
{
    *chunks = (WlChunks){.layout = layout,
                         .compressed = data.compressed,
                         .chunks = g_array_new(FALSE, FALSE, sizeof(WlChunk)),
                         .end = data.offset};
    if (data.size == 0)
        return;
    guint64 available = layout->file->size - MIN(data.offset, layout->file->size);
    guint64 size = MIN(data.size, available);
    chunks->is_cut = size < data.size;
    if (data.compressed) {
        /* trace-cmd leaves the count out of the size. */
        index_compressed(chunks, data.offset, data.offset + MIN(size + 4, available), page_size);
        return;
    }
    while (chunks->size < size) {
        guint32 step = MIN(size - chunks->size, MAX(PLAIN_CHUNK_SIZE, page_size));
        add_chunk(chunks, data.offset + chunks->size, step, step);
    }
    chunks->end += size;
}

void wl_chunks_clear(WlChunks *chunks)
{
    g_clear_pointer(&chunks->chunks, g_array_unref);
}

static WlChunk *find_chunk(const WlChunks *chunks, guint64 position)
{
    WlChunk *low = (WlChunk *)chunks->chunks->data;
    for (guint count = chunks->chunks->len; count > 1; count -= count / 2)
        if (low[count / 2].position <= position)
            low += count / 2;
    return low;
}

gboolean wl_chunks_are_damaged(const WlChunks *chunks, guint64 position, guint64 size)
{
    if (!chunks->has_damage)
        return FALSE;
    const WlChunk *last = find_chunk(chunks, position + size - 1);
    for (const WlChunk *chunk = find_chunk(chunks, position); chunk <= last; chunk++)
        if (chunk->damaged)
            return TRUE;
    return FALSE;
}

void wl_chunk_reader_clear(WlChunkReader *reader)
{
    wl_unpacker_clear(&reader->unpacker);
    g_free(reader->stored);
}

void wl_chunk_view_clear(WlChunkView *view)
{
    g_free(view->bytes);
    *view = (WlChunkView){0};
}

static void reserve(guint8 **bytes, gsize *capacity, gsize size)
{
    if (size > *capacity) {
        *bytes = g_realloc(*bytes, size);
        *capacity = size;
    }
}

static gboolean read_chunk(const WlChunks *chunks, WlChunkReader *reader, const WlChunk *chunk,
                           guint8 *plain)
{
    const WlFile *file = chunks->layout->file;
    if (chunk->damaged)
        return FALSE;
    if (!chunks->compressed)
        return wl_file_read(file, chunk->offset, plain, chunk->size) == chunk->size;
    reserve(&reader->stored, &reader->capacity, chunk->stored_size);
    reader->unpacker.codec = chunks->layout->codec;
    return wl_file_read(file, chunk->offset, reader->stored, chunk->stored_size) ==
               chunk->stored_size &&
           wl_unpack(&reader->unpacker, reader->stored, chunk->stored_size, plain, chunk->size);
}

const guint8 *wl_chunks_read(WlChunks *chunks, WlChunkReader *reader, WlChunkView *view,
                             guint64 position, gsize size, gboolean note_damage)
{
    if (position >= view->from && position + size <= view->to)
        return view->bytes + (position - view->from);

    /* A page may straddle two chunks, so keep the part that is here already. */
    if (position >= view->from && position < view->to) {
        memmove(view->bytes, view->bytes + (position - view->from), view->to - position);
        view->from = position;
    } else {
        view->from = view->to = find_chunk(chunks, position)->position;
    }
    for (WlChunk *chunk = find_chunk(chunks, view->to); view->to < position + size; chunk++) {
        gsize used = view->to - view->from;
        reserve(&view->bytes, &view->capacity, used + chunk->size);
        if (!read_chunk(chunks, reader, chunk, view->bytes + used)) {
            memset(view->bytes + used, 0, chunk->size);
            if (note_damage)
                chunk->damaged = chunks->has_damage = TRUE;
        }
        view->to += chunk->size;
    }
    return view->bytes + (position - view->from);
}
