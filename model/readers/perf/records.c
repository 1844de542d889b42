#include "readers/perf/records.h"

#include <glib/gstdio.h>
#include <linux/perf_event.h>
#include <zstd.h>

#include "base/limits.h"
#include "readers/common/unwrap.h"

#define HEADER_SIZE 8
#define BUFFER_SIZE (512 << 10)
/* Higher record types count as damage. This leaves room for those that perf will add. */
#define MAX_TYPE 160

typedef struct {
    const WlPerfWalk *walk;
    gboolean stopped, lost_track;
    /* All compressed records are one zstd stream, and a record inside may straddle two. */
    ZSTD_DCtx *zstd;
    guint8 *plain;
    gsize plain_size;
    guint64 packed, unpacked;
    gboolean zstd_failed;
} Walker;

guint8 *wl_perf_load(const WlFile *file, guint64 offset, guint64 size, gboolean swap,
                     WlScanner *scanner)
{
    *scanner = (WlScanner){.swap = swap, .overrun = TRUE};
    if (size > WL_MAX_BLOCK_SIZE || offset > file->size || size > file->size - offset)
        return NULL;
    guint8 *bytes = g_malloc(size + 1);
    if (wl_file_read(file, offset, bytes, size) == size)
        *scanner = (WlScanner){bytes, size, swap, FALSE};
    return bytes;
}

static void deliver(Walker *walker, const WlPerfRecord *record)
{
    if (!walker->stopped)
        walker->stopped = !walker->walk->take(walker->walk->data, record);
}

static void report_damage(Walker *walker)
{
    deliver(walker, &(WlPerfRecord){.type = WL_PERF_RECORD_DAMAGE});
}

/* The size of the record at `at`, or 0 if its header makes no sense. */
static gsize size_of_record(const guint8 *at, gboolean swap)
{
    guint32 type = wl_load32(at, swap);
    gsize size = wl_load16(at + 6, swap);
    return type > 0 && type < MAX_TYPE && size >= HEADER_SIZE &&
                   (type >= WL_PERF_RECORD_ATTR || size % 8 == 0)
               ? size
               : 0;
}

/* After damage, only a sample with another record behind it is believed. */
static gboolean regains_track(const guint8 *at, gsize size, gsize left, gboolean swap)
{
    return wl_load32(at, swap) == PERF_RECORD_SAMPLE && size > 2 * HEADER_SIZE &&
           size + HEADER_SIZE <= left && size_of_record(at + size, swap);
}

/* Moves past one record and returns TRUE, or else past the damage up to where more is needed. */
static gboolean next_record(Walker *walker, WlScanner *bytes, WlPerfRecord *record)
{
    for (; bytes->left >= HEADER_SIZE; wl_scan_bytes(bytes, 1)) {
        const guint8 *at = bytes->at;
        gsize size = size_of_record(at, bytes->swap);
        if (size && (!walker->lost_track || regains_track(at, size, bytes->left, bytes->swap))) {
            if (size > bytes->left)
                return FALSE;
            walker->lost_track = FALSE;
            *record = (WlPerfRecord){wl_load32(at, bytes->swap),
                                     wl_load16(at + 4, bytes->swap),
                                     {at + HEADER_SIZE, size - HEADER_SIZE, bytes->swap, FALSE}};
            wl_scan_bytes(bytes, size);
            return TRUE;
        }
        if (!walker->lost_track)
            report_damage(walker);
        walker->lost_track = TRUE;
    }
    return FALSE;
}

static void unpack(Walker *walker, WlPerfRecord *packed)
{
    if (!walker->zstd) {
        walker->zstd = ZSTD_createDCtx();
        walker->plain = g_malloc(BUFFER_SIZE);
    }
    guint64 size = packed->body.left;
    if (packed->type == WL_PERF_RECORD_COMPRESSED2)
        size = wl_scan_number(&packed->body, 8);
    ZSTD_inBuffer in = {packed->body.at, MIN(size, packed->body.left), 0};
    walker->packed += in.size;
    for (gboolean was_full = TRUE;
         !walker->zstd_failed && !walker->stopped && (was_full || in.pos < in.size);) {
        ZSTD_outBuffer out = {walker->plain, BUFFER_SIZE, walker->plain_size};
        walker->zstd_failed = ZSTD_isError(ZSTD_decompressStream(walker->zstd, &out, &in));
        was_full = out.pos == out.size;
        walker->unpacked += out.pos - walker->plain_size;
        walker->stopped =
            !wl_check_expansion(walker->packed, walker->unpacked, walker->walk->error) ||
            !wl_job_advance(walker->walk->job, 0);
        WlScanner bytes = {walker->plain, out.pos, packed->body.swap, FALSE};
        for (WlPerfRecord record; next_record(walker, &bytes, &record);)
            deliver(walker, &record);
        memmove(walker->plain, bytes.at, walker->plain_size = bytes.left);
    }
    walker->lost_track = FALSE;
    if (walker->zstd_failed)
        report_damage(walker);
}

/* Returns how many bytes after the record belong to it. */
static guint64 take_record(Walker *walker, WlPerfRecord *record, guint64 end_offset)
{
    WlScanner body = record->body;
    if (record->type == WL_PERF_RECORD_COMPRESSED || record->type == WL_PERF_RECORD_COMPRESSED2) {
        unpack(walker, record);
    } else if (record->type == WL_PERF_RECORD_TRACING_DATA) {
        guint64 size = wl_scan_number(&body, 4);
        G_GNUC_UNUSED g_autofree guint8 *bytes =
            wl_perf_load(walker->walk->file, end_offset, size, body.swap, &record->body);
        deliver(walker, record);
        return size;
    } else {
        deliver(walker, record);
    }
    return record->type == WL_PERF_RECORD_AUXTRACE ? wl_scan_number(&body, 8) : 0;
}

gboolean wl_perf_walk(const WlPerfWalk *walk)
{
    Walker walker = {.walk = walk};
    g_autofree guint8 *buffer = g_malloc(BUFFER_SIZE);
    guint64 offset = walk->offset;
    while (offset < walk->end && !walker.stopped) {
        gsize size = wl_file_read(walk->file, offset, buffer, MIN(walk->end - offset, BUFFER_SIZE));
        WlScanner bytes = {buffer, size, walk->swap, FALSE};
        guint64 attached = 0;
        for (WlPerfRecord record; !attached && next_record(&walker, &bytes, &record);)
            attached = take_record(&walker, &record, offset + size - bytes.left);
        guint64 step = size - bytes.left + MIN(attached, walk->file->size);
        if (step == 0)
            break;
        offset += step;
        walker.stopped |= !wl_job_advance(walk->job, step);
    }
    ZSTD_freeDCtx(walker.zstd);
    g_free(walker.plain);
    return offset == walk->end && walker.plain_size == 0;
}

static char *path_of_threads_file(const char *folder, guint number)
{
    return g_strdup_printf("%s/data.%u", folder, number);
}

guint64 wl_perf_size_of_threads_files(const char *folder)
{
    for (guint64 size = 0, i = 0;; i++) {
        g_autofree char *path = path_of_threads_file(folder, i);
        GStatBuf status;
        if (g_stat(path, &status) != 0)
            return size;
        size += status.st_size;
    }
}

gboolean wl_perf_walk_threads_files(WlPerfWalk walk, const char *folder)
{
    gboolean are_whole = TRUE;
    for (guint i = 0; !walk.error || !*walk.error; i++) {
        g_autofree char *path = path_of_threads_file(folder, i);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            break;
        g_autoptr(WlFile) file = wl_file_open(path, NULL);
        walk.file = file;
        walk.offset = 0;
        walk.end = file ? file->size : 0;
        are_whole &= file && wl_perf_walk(&walk);
    }
    return are_whole;
}
