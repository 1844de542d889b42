#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

#define COPY_SIZE (1 << 20)

const char *wl_temporary_folder(void)
{
    /* /tmp is often held in memory, which these files are there to spare. */
    return !g_getenv("TMPDIR") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : g_get_tmp_dir();
}

WlFile *wl_file_new_temporary(GError **error)
{
    int fd = open(wl_temporary_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0) {
        g_autofree char *path = NULL;
        fd = g_file_open_tmp("wakeline-XXXXXX", &path, error);
        if (fd < 0)
            return NULL;
        unlink(path);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    WlFile *file = g_new0(WlFile, 1);
    file->fd = fd;
    return file;
}

gboolean wl_write_all(int fd, const void *bytes, gsize size, GError **error)
{
    for (gsize done = 0; done < size;) {
        gssize count = write(fd, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return wl_fail_with_errno(error);
        done += MAX(count, 0);
    }
    return TRUE;
}

gboolean wl_file_append(WlFile *file, const void *bytes, gsize size, GError **error)
{
    if (!wl_write_all(file->fd, bytes, size, error)) {
        g_prefix_error_literal(error, _("Cannot write a temporary copy: "));
        return FALSE;
    }
    file->size += size;
    return TRUE;
}

static WlFile *copy_stream(int fd, GError **error)
{
    g_autoptr(WlFile) copy = wl_file_new_temporary(error);
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    while (copy) {
        gssize count = read(fd, buffer, COPY_SIZE);
        if (count == 0)
            return g_steal_pointer(&copy);
        if (count < 0 && errno != EINTR) {
            wl_fail_with_errno(error);
            break;
        }
        if (count > 0 && !wl_file_append(copy, buffer, count, error))
            break;
    }
    return NULL;
}

WlFile *wl_file_open(const char *path, GError **error)
{
    g_autoptr(WlFile) file = g_new0(WlFile, 1);
    file->fd = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0) {
        wl_fail_with_errno(error);
        return NULL;
    }
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return copy_stream(file->fd, error);
    if (!S_ISREG(status.st_mode)) {
        wl_fail(error, WL_ERROR_NOT_A_TRACE,
                S_ISDIR(status.st_mode) ? _("This is a folder, not a trace")
                                        : _("This is a device, not a trace"));
        return NULL;
    }
    file->size = status.st_size;
    return g_steal_pointer(&file);
}

void wl_file_free(WlFile *file)
{
    if (file->fd >= 0)
        close(file->fd);
    g_free(file);
}

gsize wl_file_read(const WlFile *file, guint64 offset, void *buffer, gsize size)
{
    gsize done = 0;
    while (offset < file->size && done < size) {
        gssize count = pread(file->fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            break;
        done += MAX(count, 0);
    }
    return done;
}
