/*
 * libarchive unpacks xz and zstd. GIO inflates, since libarchive has no bare zlib, ignores gzip's
 * checksum, and drops the last 64 KiB that a cut file would give.
 */
#include "readers/common/unwrap.h"

#include <archive.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"

#define BUFFER_SIZE (64 << 10)
/* GIO drops the output of a call that meets damage, so each call makes only this much. */
#define PIECE_SIZE 4096
#define MAX_WRAPPINGS 4
#define HEAD_SIZE 256
#define UNWRAPPING_SHARE 0.2

typedef struct {
    const WlFile *file;
    guint64 offset;
    WlFile *copy;
    WlJob *job;
    GError *error;
    guint8 in[BUFFER_SIZE], out[BUFFER_SIZE];
} Unwrapping;

gboolean wl_check_expansion(guint64 packed, guint64 unpacked, GError **error)
{
    return unpacked <= WL_MAX_BLOCK_SIZE + WL_MAX_EXPANSION * packed ||
           wl_fail(error, WL_ERROR_LIMIT, _("It unpacks to more than %d times its size"),
                   WL_MAX_EXPANSION);
}

static void advance(Unwrapping *self, gsize size)
{
    self->offset += size;
    wl_job_advance(self->job, self->copy ? size : 0);
}

static gboolean keep(Unwrapping *self, const void *bytes, gsize size)
{
    return wl_check_expansion(self->offset, self->copy->size, &self->error) &&
           wl_job_check(self->job, &self->error) &&
           wl_file_append(self->copy, bytes, size, &self->error);
}

/* This and the next return whether the data was whole. gzip files may have been joined. */
static gboolean convert(Unwrapping *self, GConverter *converter, gboolean has_one_stream)
{
    gsize filled = 0;
    for (GConverterResult result = G_CONVERTER_CONVERTED;;) {
        gsize size = wl_file_read(self->file, self->offset, self->in, PIECE_SIZE);
        gboolean is_whole = result == G_CONVERTER_FINISHED && (size == 0 || has_one_stream);
        if (is_whole || result == G_CONVERTER_ERROR)
            return keep(self, self->out, filled) && is_whole;
        if (result == G_CONVERTER_FINISHED)
            g_converter_reset(converter);
        if (filled + PIECE_SIZE > BUFFER_SIZE) {
            if (!keep(self, self->out, filled))
                return FALSE;
            filled = 0;
        }
        gsize taken = 0, made = 0;
        result = g_converter_convert(converter, self->in, size, self->out + filled, PIECE_SIZE,
                                     size ? G_CONVERTER_NO_FLAGS : G_CONVERTER_INPUT_AT_END, &taken,
                                     &made, NULL);
        advance(self, taken);
        filled += made;
    }
}

static gboolean extract(Unwrapping *self, struct archive *archive)
{
    struct archive_entry *entry;
    const void *bytes;
    size_t size;
    int status = archive_read_next_header(archive, &entry);
    while (status == ARCHIVE_OK && (status = archive_read_data_block(
                                        archive, &bytes, &size, &(la_int64_t){0})) == ARCHIVE_OK)
        if (!keep(self, bytes, size))
            return FALSE;
    return status == ARCHIVE_EOF;
}

static la_ssize_t read_packed(struct archive *archive, void *data, const void **bytes)
{
    Unwrapping *self = data;
    gsize size = wl_file_read(self->file, self->offset, self->in, BUFFER_SIZE);
    advance(self, size);
    *bytes = self->in;
    return (la_ssize_t)size;
}

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

/* A filter that is not built in would run a program. */
static Archive *new_archive(void)
{
    Archive *archive = archive_read_new();
    if (archive_liblzma_version())
        archive_read_support_filter_xz(archive);
    if (archive_libzstd_version())
        archive_read_support_filter_zstd(archive);
    if (archive_bzlib_version())
        archive_read_support_filter_bzip2(archive);
    if (archive_liblz4_version())
        archive_read_support_filter_lz4(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

/* NULL if GIO has nothing to do. */
static GConverter *new_converter(Unwrapping *self)
{
    guint8 head[HEAD_SIZE + 8] = {0};
    gsize size = wl_file_read(self->file, 0, head, HEAD_SIZE);
    if (memcmp(head, "\x1f\x8b\x08", 3) == 0)
        return G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    const guint8 *atrace = memmem(head, size, "TRACE:\n\x78", 8);
    if (atrace && (0x7800 | atrace[8]) % 31 == 0 && !g_ascii_isprint(atrace[8])) {
        self->offset = atrace + 7 - head;
        return G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB));
    }
    if (memcmp(head, "\xff\xfe", 2) != 0 && memcmp(head, "\xfe\xff", 2) != 0)
        return NULL;
    return G_CONVERTER(g_charset_converter_new("UTF-8", "UTF-16", NULL));
}

/* Takes off the outer wrappings, and returns how many; 0 if there is none, or on failure. */
static guint unwrap_outer(Unwrapping *self, GPtrArray *warnings)
{
    g_autoptr(GConverter) converter = new_converter(self);
    g_autoptr(Archive) archive = converter ? NULL : new_archive();
    gboolean opened = !archive || archive_read_open(archive, self, NULL, read_packed, NULL) == 0;
    guint count = archive && opened ? archive_filter_count(archive) - 1 : 1;
    if (count == 0 || !(self->copy = wl_file_new_temporary(&self->error)))
        return 0;
    wl_job_begin_stage(self->job, UNWRAPPING_SHARE, self->file->size);
    wl_job_advance(self->job, self->offset);
    gboolean is_whole =
        opened && (archive ? extract(self, archive) : convert(self, converter, self->offset > 0));
    if (!is_whole && !self->error && self->copy->size == 0)
        wl_fail(&self->error, WL_ERROR_DAMAGED, _("The compressed data is cut off or damaged"));
    else if (!is_whole && G_IS_CHARSET_CONVERTER(converter))
        g_ptr_array_add(warnings, g_strdup(_("The UTF-16 text is cut off or damaged. What precedes "
                                             "that place is shown.")));
    else if (!is_whole)
        g_ptr_array_add(warnings,
                        g_strdup(_("The compressed data is cut off or damaged. What could be "
                                   "unpacked is shown, and its end may be wrong.")));
    return count;
}

gsize wl_unwrap_head(const WlFile *file, guint8 *head, gsize size)
{
    g_autofree Unwrapping *self = g_new0(Unwrapping, 1);
    self->file = file;
    g_autoptr(Archive) archive = new_archive();
    if (archive_zlib_version())
        archive_read_support_filter_gzip(archive);
    struct archive_entry *entry;
    if (archive_read_open(archive, self, NULL, read_packed, NULL) != ARCHIVE_OK ||
        archive_read_next_header(archive, &entry) != ARCHIVE_OK)
        return 0;
    la_ssize_t count = archive_read_data(archive, head, size);
    return MAX(count, 0);
}

gboolean wl_unwrap(WlFile **file, GPtrArray *warnings, WlJob *job, GError **error)
{
    for (guint total = 0; total <= MAX_WRAPPINGS;) {
        g_autofree Unwrapping *self = g_new0(Unwrapping, 1);
        self->file = *file;
        self->job = job;
        guint count = unwrap_outer(self, warnings);
        if (self->copy) {
            wl_file_free(*file);
            *file = self->copy;
        }
        if (self->error) {
            g_propagate_error(error, self->error);
            return FALSE;
        }
        if (count == 0)
            return TRUE;
        total += count;
    }
    return wl_fail(error, WL_ERROR_LIMIT, _("It is compressed more than %d times over"),
                   MAX_WRAPPINGS);
}
