#include "readers/archive/entries.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "readers/common/unwrap.h"

#define BUFFER_SIZE (64 << 10)
#define TAR_MAGIC_OFFSET 257
#define MAX_NAME 1024
#define UNPACKING_SHARE 0.3

struct WlEntries {
    const WlFile *file;
    WlJob *job;
    struct archive *archive;
    struct archive_entry *entry;
    guint64 offset, packed_size, unpacked_size;
    guint n_entries;
    char *name, *damage;
    gboolean has_ended;
    GError *error;
    guint8 in[BUFFER_SIZE], out[BUFFER_SIZE];
};

gboolean wl_entries_recognise(const guint8 *head, gsize size)
{
    return (size >= 4 && (memcmp(head, "PK\3\4", 4) == 0 || memcmp(head, "PK\5\6", 4) == 0)) ||
           (size >= TAR_MAGIC_OFFSET + 8 && (memcmp(head + TAR_MAGIC_OFFSET, "ustar", 6) == 0 ||
                                             memcmp(head + TAR_MAGIC_OFFSET, "ustar  ", 8) == 0));
}

static la_ssize_t read_bytes(struct archive *archive, void *data, const void **bytes)
{
    WlEntries *self = data;
    gsize size = wl_file_read(self->file, self->offset, self->in, BUFFER_SIZE);
    self->offset += size;
    *bytes = self->in;
    return wl_job_advance(self->job, size) ? (la_ssize_t)size : -1;
}

static la_int64_t seek(struct archive *archive, void *data, la_int64_t offset, int whence)
{
    WlEntries *self = data;
    guint64 origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->offset : self->file->size;
    if (origin + (guint64)offset > self->file->size)
        return ARCHIVE_FATAL;
    return (la_int64_t)(self->offset = origin + (guint64)offset);
}

static void note_damage(WlEntries *self)
{
    const char *reason = archive_error_string(self->archive);
    if (!self->damage)
        self->damage = g_strchomp(wl_printable(reason ? reason : "?"));
}

WlEntries *wl_entries_new(const WlFile *archive, guint64 packed_size, WlJob *job)
{
    WlEntries *self = g_new0(WlEntries, 1);
    self->file = archive;
    self->job = job;
    self->packed_size = packed_size;
    self->archive = archive_read_new();
    archive_read_support_format_tar(self->archive);
    archive_read_support_format_zip(self->archive);
    archive_read_set_read_callback(self->archive, read_bytes);
    archive_read_set_seek_callback(self->archive, seek);
    archive_read_set_callback_data(self->archive, self);
    wl_job_begin_stage(job, UNPACKING_SHARE, archive->size);
    self->has_ended = archive_read_open1(self->archive) != ARCHIVE_OK;
    if (self->has_ended)
        note_damage(self);
    return self;
}

void wl_entries_free(WlEntries *self)
{
    archive_read_free(self->archive);
    g_clear_error(&self->error);
    g_free(self->name);
    g_free(self->damage);
    g_free(self);
}

/* Whatever the archive calls it, it stays beneath the top. */
static char *tidy_name(struct archive_entry *entry)
{
    const char *raw = archive_entry_pathname(entry);
    raw = raw ? raw : archive_entry_pathname_utf8(entry);
    if (!raw || strlen(raw) > MAX_NAME)
        return NULL;
    g_autofree char *path = g_canonicalize_filename(raw + strspn(raw, "/"), "/");
    return path[1] ? g_strdup(path + 1) : NULL;
}

const char *wl_entries_next(WlEntries *self)
{
    g_clear_pointer(&self->name, g_free);
    while (!self->name && !self->has_ended && !self->error) {
        int status = archive_read_next_header(self->archive, &self->entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF)
            note_damage(self);
        self->has_ended = status == ARCHIVE_EOF || status == ARCHIVE_FATAL;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            continue;
        if (++self->n_entries > WL_MAX_ARCHIVE_ENTRIES)
            wl_fail(&self->error, WL_ERROR_LIMIT, _("The archive has more than %d entries"),
                    WL_MAX_ARCHIVE_ENTRIES);
        else if (archive_entry_is_encrypted(self->entry))
            wl_fail(&self->error, WL_ERROR_UNSUPPORTED,
                    _("The archive is encrypted. Unpack it with “unzip” and open the trace"));
        else if (archive_entry_filetype(self->entry) == AE_IFREG &&
                 !archive_entry_hardlink(self->entry))
            self->name = tidy_name(self->entry);
    }
    return self->name;
}

guint64 wl_entries_size(const WlEntries *self)
{
    return MAX(archive_entry_size(self->entry), 0);
}

void wl_entries_charge(WlEntries *self, guint64 size)
{
    if (!self->error &&
        wl_check_expansion(self->packed_size, self->unpacked_size += size, &self->error))
        wl_job_check(self->job, &self->error);
}

gsize wl_entries_read(WlEntries *self, void *buffer, gsize size)
{
    la_ssize_t count = self->error ? 0 : archive_read_data(self->archive, buffer, size);
    if (count < 0)
        note_damage(self);
    wl_entries_charge(self, MAX(count, 0));
    return self->error ? 0 : MAX(count, 0);
}

void wl_entries_copy(WlEntries *self, WlFile *copy)
{
    /* libarchive drops the output of a call that meets damage. */
    const gsize piece = 4096;
    for (gsize count = 1; count > 0 && !self->error;) {
        gsize filled = 0;
        while (filled + piece <= BUFFER_SIZE &&
               (count = wl_entries_read(self, self->out + filled, piece)))
            filled += count;
        if (!self->error)
            wl_file_append(copy, self->out, filled, &self->error);
    }
}

void wl_entries_fail(WlEntries *self, GError *error)
{
    if (self->error)
        g_error_free(error);
    else
        self->error = error;
}

const char *wl_entries_damage(const WlEntries *self)
{
    return self->damage;
}

gboolean wl_entries_check(WlEntries *self, GError **error)
{
    if (!self->error)
        return wl_job_check(self->job, error);
    g_propagate_error(error, g_steal_pointer(&self->error));
    return FALSE;
}
