#include "readers/dat/pages.h"

#define TYPE_PADDING 29
#define TYPE_TIME_EXTEND 30
#define TYPE_TIME_STAMP 31
#define DELTA_BITS 27
#define LOW_BITS(count) (((guint64)1 << (count)) - 1)
#define STAMP_BITS 59
#define EVENTS_LOST (1u << 31)
#define LOST_COUNT_STORED (1u << 30)
/* Clocks do step back a little; a time further out of line than this is damage. */
#define TOLERANCE ((guint64)WL_SECOND)
#define PAGES_PER_REPORT 64

typedef struct {
    WlDatPiece piece;
    const WlPageContext *context;
} Walk;

typedef struct {
    const guint8 *bytes;
    gsize at, end;
    guint64 position;      /* Of `bytes` in the stream. */
    guint64 stamp, latest; /* So far, and the most that is credible. */
} Page;

static inline guint header_type(const WlFtrace *ftrace, guint32 header)
{
    return ftrace->big_endian ? header >> DELTA_BITS : header & 31;
}

static inline guint32 header_delta(const WlFtrace *ftrace, guint32 header)
{
    return ftrace->big_endian ? header & LOW_BITS(DELTA_BITS) : header >> 5;
}

static inline const guint8 *find_payload(const WlFtrace *ftrace, guint type, const guint8 *at,
                                         gsize left, guint32 *size)
{
    gsize header_size = type ? 4 : 8;
    if (left < header_size + WL_FTRACE_COMMON_SIZE)
        return NULL;
    *size = type ? type * 4 : (wl_load32(at + 4, ftrace->swap) - 1) & ~3u;
    return *size >= WL_FTRACE_COMMON_SIZE && *size <= left - header_size ? at + header_size : NULL;
}

const guint8 *wl_dat_record_at(const WlFtrace *ftrace, const guint8 *at, gsize left, guint32 *size)
{
    guint type = left < 4 ? TYPE_PADDING : header_type(ftrace, wl_load32(at, ftrace->swap));
    return type < TYPE_PADDING ? find_payload(ftrace, type, at, left, size) : NULL;
}

static guint64 absolute_stamp(guint64 previous, guint64 low_bits)
{
    guint64 stamp = (previous & ~LOW_BITS(STAMP_BITS)) | low_bits;
    return previous >> STAMP_BITS && stamp < previous ? stamp + ((guint64)1 << STAMP_BITS) : stamp;
}

static gboolean add_record(Walk *walk, Page *page, guint type, guint32 delta)
{
    const WlFtrace *ftrace = walk->context->ftrace;
    guint32 size = 0;
    const guint8 *record =
        find_payload(ftrace, type, page->bytes + page->at, page->end - page->at, &size);
    page->stamp += delta;
    WlEvent event = {.cpu = (int)walk->piece.stream->extent.cpu};
    event.time = (WlTime)wl_dat_clock_convert(&walk->piece.stream->chunks.layout->clock, event.cpu,
                                              page->stamp);
    if (!record || page->stamp > page->latest || (guint64)event.time > WL_TIME_MAX)
        return FALSE;
    wl_ftrace_read_record(ftrace, record, size, &event);
    if (!event.type)
        event.type = walk->context->unknown_type;
    wl_intake_add(walk->piece.intake, &event, page->position + page->at);
    walk->piece.last_stamp = page->stamp;
    page->at = record + size - page->bytes;
    return TRUE;
}

/* Padding, or a time too long for a header. */
static gboolean pass_filler(const WlFtrace *ftrace, Page *page, guint type, guint32 delta)
{
    gsize left = page->end - page->at;
    if (type == TYPE_PADDING && delta == 0) {
        page->at = page->end;
        return TRUE;
    }
    if (left < 8)
        return FALSE;
    guint64 word = wl_load32(page->bytes + page->at + 4, ftrace->swap);
    if (type == TYPE_PADDING && (word < 4 || word > left - 4))
        return FALSE;
    if (type == TYPE_TIME_STAMP)
        page->stamp = absolute_stamp(page->stamp, word << DELTA_BITS | delta);
    else
        page->stamp += type == TYPE_TIME_EXTEND ? word << DELTA_BITS | delta : delta;
    page->at += type == TYPE_PADDING ? 4 + word : 8;
    return TRUE;
}

/* Returns FALSE at the first record that cannot be right. */
static gboolean walk_records(Walk *walk, Page *page)
{
    const WlFtrace *ftrace = walk->context->ftrace;
    while (page->end - page->at >= 4) {
        guint32 header = wl_load32(page->bytes + page->at, ftrace->swap);
        guint32 type = header_type(ftrace, header), delta = header_delta(ftrace, header);
        if (type < TYPE_PADDING ? !add_record(walk, page, type, delta)
                                : !pass_filler(ftrace, page, type, delta))
            return FALSE;
    }
    return TRUE;
}

/* `size` is less than a page where the file is cut. `next_stamp` is 0 if there is none. */
static gboolean walk_page(Walk *walk, const guint8 *page, gsize size, guint64 position,
                          guint64 next_stamp)
{
    const WlFtrace *ftrace = walk->context->ftrace;
    gsize start = 8 + ftrace->long_size;
    if (size < start)
        return FALSE;
    guint64 stamp = wl_load64(page, ftrace->swap);
    guint64 commit = wl_load(page + 8, ftrace->long_size, ftrace->swap);
    gsize end = start + (commit & LOW_BITS(DELTA_BITS));
    if (end > walk->piece.stream->extent.page_size)
        return FALSE;
    /* The kernel hands out no empty pages, so this is a hole that a crash left in the file. */
    if (end == start && stamp == 0)
        return next_stamp == 0;
    if (wl_intake_stream(walk->piece.intake)->length == 0)
        walk->piece.opening_stamp = MIN(MIN(walk->piece.opening_stamp, stamp), next_stamp);
    if (stamp < walk->piece.last_stamp && walk->piece.last_stamp - stamp > TOLERANCE)
        return FALSE;

    if (commit & EVENTS_LOST) {
        gboolean counted = commit & LOST_COUNT_STORED && end + ftrace->long_size <= size;
        guint64 count = counted ? wl_load(page + end, ftrace->long_size, ftrace->swap) : 0;
        wl_intake_add_loss(walk->piece.intake, count <= LOW_BITS(40) ? count : 0);
        walk->piece.marks_losses = TRUE;
    }
    /* One wrong time would drag all later events along, so the next page has to bear it out. */
    gboolean next_is_usable = next_stamp != 0 && next_stamp >= walk->piece.last_stamp;
    guint64 latest = next_is_usable ? MAX(next_stamp, next_stamp + TOLERANCE) : G_MAXUINT64;
    return walk_records(walk, &(Page){page, start, MIN(end, size), position, stamp, latest}) &&
           end <= size;
}

static guint64 count_pages(const WlDatStream *stream)
{
    return stream->chunks.size / stream->extent.page_size;
}

/* WL_NO_TIME for a page that is damaged or a hole. */
static WlTime time_of_page(WlDatStream *stream, guint64 page)
{
    g_auto(WlChunkReader) reader = {0};
    g_auto(WlChunkView) view = {0};
    const WlDatFile *layout = stream->chunks.layout;
    guint64 stamp = wl_load64(
        wl_chunks_read(&stream->chunks, &reader, &view, page * stream->extent.page_size, 8, FALSE),
        layout->swap);
    guint64 time = wl_dat_clock_convert(&layout->clock, stream->extent.cpu, stamp);
    return stamp == 0 || time > WL_TIME_MAX ? WL_NO_TIME : (WlTime)time;
}

WlRange wl_dat_stream_extent(WlDatStream *stream)
{
    guint64 count = count_pages(stream);
    WlRange extent = {0, 0};
    if (count > 0)
        extent = (WlRange){time_of_page(stream, 0), time_of_page(stream, count - 1)};
    return extent.from == WL_NO_TIME || extent.to < extent.from ? (WlRange){0, 0} : extent;
}

/*
 * A page near `time`, and not after it. One wrong stamp must not hide the pages before it, so the
 * search moves forward only where two pages agree.
 */
static guint64 find_page(WlDatStream *stream, WlTime time)
{
    guint64 low = 0;
    for (guint64 count = count_pages(stream); count > 3; count -= count / 2) {
        guint64 middle = low + count / 2;
        WlTime first = time_of_page(stream, middle), second = time_of_page(stream, middle + 1);
        if (first != WL_NO_TIME && first <= second && second < time)
            low = middle;
    }
    return low;
}

WlDatPiece wl_dat_whole_piece(WlDatStream *stream)
{
    guint64 page_size = stream->extent.page_size;
    return (WlDatPiece){
        stream, stream->intake, .end_page = (stream->chunks.size + page_size - 1) / page_size,
        .progress = stream->chunks.end - stream->extent.data.offset, .opening_stamp = G_MAXUINT64};
}

/* The piece's progress is spread over what is kept. */
static gboolean report_progress(const Walk *walk, double share, guint64 *reported)
{
    guint64 done = MIN(share, 1) * (double)walk->piece.progress;
    guint64 step = done - *reported;
    *reported = done;
    return wl_job_advance(walk->context->job, step);
}

void wl_dat_walk_pages(WlDatPiece *piece, const WlPageContext *context)
{
    g_auto(WlChunkReader) reader = {0};
    g_auto(WlChunkView) view = {0};
    WlDatStream *stream = piece->stream;
    WlChunks *chunks = &stream->chunks;
    Walk walk = {*piece, context};
    WlRange kept = context->kept;
    guint64 page_size = stream->extent.page_size, reported = 0;
    guint64 first = kept.from > 0 ? find_page(stream, kept.from) : piece->first_page;
    guint64 last = kept.to < WL_TIME_MAX ? find_page(stream, kept.to) : piece->end_page;
    for (guint64 number = first; number < piece->end_page && !wl_intake_is_done(piece->intake);
         number++) {
        double share = (double)(number - first) / (double)(MAX(last, first) - first + 1);
        if ((number - first) % PAGES_PER_REPORT == 0 && !report_progress(&walk, share, &reported))
            return;
        guint64 position = number * page_size;
        guint64 left = chunks->size - position, size = MIN(left, page_size);
        gboolean has_next = left >= page_size + 8;
        const guint8 *page =
            wl_chunks_read(chunks, &reader, &view, position, size + (has_next ? 8 : 0), TRUE);
        guint64 next_stamp = has_next ? wl_load64(page + size, context->ftrace->swap) : 0;
        if (wl_chunks_are_damaged(chunks, position, size) ||
            !walk_page(&walk, page, size, position, next_stamp)) {
            walk.piece.damaged_pages +=
                size == page_size || !(chunks->is_cut || stream->extent.incomplete);
            wl_intake_add_hole(piece->intake);
        }
    }
    report_progress(&walk, 1, &reported);
    *piece = walk.piece;
}
