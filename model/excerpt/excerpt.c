#include "excerpt/excerpt.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/error.h"
#include "excerpt/event-lines.h"

static gboolean fail_with_errno(GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
    return FALSE;
}

gboolean wl_excerpt_fail_changed(GError **error)
{
    return wl_fail(error, WL_ERROR_DAMAGED, _("The trace’s file has changed since it was opened"));
}

gboolean wl_excerpt_flush(int fd, GString *text, gsize least, WlJob *job, GError **error)
{
    if (text->len < least)
        return TRUE;
    for (gsize done = 0; done < text->len;) {
        ssize_t count = write(fd, text->str + done, text->len - done);
        if (count < 0 && errno != EINTR)
            return fail_with_errno(error);
        done += MAX(count, 0);
    }
    g_string_truncate(text, 0);
    return wl_job_check(job, error);
}

guint64 wl_excerpt_count(const WlExcerpt *excerpt)
{
    return wl_order_count_before_in(excerpt->trace, excerpt->events, excerpt->range.to + 1) -
           wl_order_count_before_in(excerpt->trace, excerpt->events, excerpt->range.from);
}

gboolean wl_excerpt_write_csv(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error)
{
    const WlTrace *trace = excerpt->trace;
    const WlLineFormat *format = wl_line_format_find("csv");
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlCursor) cursor =
        wl_cursor_new_in(trace, excerpt->events,
                         wl_order_count_before_in(trace, excerpt->events, excerpt->range.from));
    g_autoptr(GString) out = g_string_new(format->header);
    WlEventRef ref;
    for (guint64 left = wl_excerpt_count(excerpt); left > 0 && wl_cursor_next(cursor, &ref);
         left--) {
        WlEventLine line;
        if (!wl_event_line_read(&line, trace, decoder, ref))
            return wl_excerpt_fail_changed(error);
        format->append(out, &line);
        if (!wl_excerpt_flush(fd, out, WL_FLUSH_SIZE, job, error))
            return FALSE;
    }
    return wl_excerpt_flush(fd, out, 0, job, error);
}

static gboolean is_own_file(const WlTrace *trace, const struct stat *target)
{
    struct stat own;
    return stat(trace->path, &own) == 0 && own.st_dev == target->st_dev &&
           own.st_ino == target->st_ino;
}

gboolean wl_excerpt_save(const WlExcerpt *excerpt, WlExcerptWriter writer, const char *path,
                         WlJob *job, GError **error)
{
    struct stat target;
    gboolean exists = stat(path, &target) == 0;
    if (exists && is_own_file(excerpt->trace, &target))
        return wl_fail(error, WL_ERROR_INVALID, _("This is the trace itself; choose another name"));
    /* A pipe or a device cannot be replaced, and a link should lead to the new file. */
    g_autofree char *resolved = exists ? realpath(path, NULL) : NULL;
    const char *final = resolved ? resolved : path;
    g_autofree char *draft =
        exists && !S_ISREG(target.st_mode) ? NULL : g_strconcat(final, ".XXXXXX", NULL);
    int fd = draft ? g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC,
                                    exists ? (int)(target.st_mode & 0777) : 0666)
                   : open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_with_errno(error);
    gboolean saved = writer(excerpt, fd, job, error);
    if (saved && draft && (fsync(fd) != 0 || g_rename(draft, final) != 0))
        saved = fail_with_errno(error);
    close(fd);
    if (!saved && draft)
        g_unlink(draft);
    return saved;
}
