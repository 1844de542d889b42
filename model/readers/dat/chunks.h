/* One CPU's data as a run of plain bytes, whether or not it is stored in compressed chunks. */
#pragma once

#include "readers/dat/layout.h"

typedef struct {
    guint64 position; /* In the plain bytes. */
    guint64 offset;   /* In the file. */
    guint32 stored_size, size;
    _Atomic gboolean damaged;
} WlChunk;

typedef struct {
    const WlDatFile *layout;
    gboolean compressed;
    GArray *chunks;
    guint64 size;    /* Of the plain bytes. */
    guint64 end;     /* In the file. */
    gboolean is_cut; /* The file holds less than was promised. */
    _Atomic gboolean has_damage;
} WlChunks;

/* Compressed data is a u32 count of chunks, each a u32 stored size, a u32 size and bytes. */
void wl_chunks_init(WlChunks *chunks, const WlDatFile *layout, WlDatPart data, guint32 page_size);
void wl_chunks_clear(WlChunks *chunks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlChunks, wl_chunks_clear)
gboolean wl_chunks_are_damaged(const WlChunks *chunks, guint64 position, guint64 size);

/* What one thread needs to read chunks. Starts zeroed. */
typedef struct {
    WlUnpacker unpacker;
    guint8 *stored;
    gsize capacity;
} WlChunkReader;

/* The chunks last read from one WlChunks. Starts zeroed. */
typedef struct {
    guint8 *bytes;
    gsize capacity;
    guint64 from, to;
} WlChunkView;

void wl_chunk_reader_clear(WlChunkReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlChunkReader, wl_chunk_reader_clear)
void wl_chunk_view_clear(WlChunkView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlChunkView, wl_chunk_view_clear)

/*
 * The plain bytes from `position`, which with `size` must lie inside the data. Valid until the
 * view's next use. A bad chunk reads as zeros, and with `note_damage` is marked in `chunks`.
 */
const guint8 *wl_chunks_read(WlChunks *chunks, WlChunkReader *reader, WlChunkView *view,
                             guint64 position, gsize size, gboolean note_damage);
