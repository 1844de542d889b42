/*
 * The kernel's ring-buffer pages: a u64 time, a word with the length and two loss flags, and
 * records. A record's header is a 5-bit type or length and a 27-bit time delta.
 */
#pragma once

#include "readers/common/intake.h"
#include "readers/dat/chunks.h"
#include "readers/ftrace/formats.h"

typedef struct {
    WlDatExtent extent;
    WlChunks chunks;
    WlIntake *intake; /* While loading. */
    guint64 damaged_pages;
    gboolean marks_losses;
} WlDatStream;

typedef struct {
    const WlFtrace *ftrace;
    const WlEventType *unknown_type;
    WlJob *job;
    WlRange kept;
} WlPageContext;

/* Pages that one thread walks. */
typedef struct {
    WlDatStream *stream;
    WlIntake *intake;
    guint64 first_page, end_page;
    guint64 progress; /* Its share of the file's bytes. */

    guint64 last_stamp;    /* Of the event before it, or 0; then of its own last. */
    guint64 opening_stamp; /* The least that was compared with that before its first event. */
    guint64 damaged_pages;
    gboolean marks_losses;
} WlDatPiece;

/* The times of the first and the last page; empty if they cannot be read. */
WlRange wl_dat_stream_extent(WlDatStream *stream);
/* All of the stream. */
WlDatPiece wl_dat_whole_piece(WlDatStream *stream);
/* Adds the piece's events to its intake. An event's location is its header's position. */
void wl_dat_walk_pages(WlDatPiece *piece, const WlPageContext *context);
/* The payload of the record whose header is at `at`, with `left` bytes after it; or NULL. */
const guint8 *wl_dat_record_at(const WlFtrace *ftrace, const guint8 *at, gsize left, guint32 *size);
