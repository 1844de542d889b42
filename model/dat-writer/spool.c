#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

gboolean wl_spool_fail(GError **error, int code)
{
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
    return FALSE;
}

static gboolean punch_hole(const WlSpool *spool, guint64 offset, guint64 size)
{
    return fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
}

static guint64 free_space(const WlSpool *spool)
{
    struct statvfs disk;
    if (fstatvfs(spool->fd, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXUINT64;
    return (guint64)disk.f_bavail * disk.f_frsize;
}

void wl_spool_init(WlSpool *spool, int fd)
{
    *spool = (WlSpool){.fd = fd};
    g_mutex_init(&spool->lock);
    spool->frees_blocks = fd >= 0 && punch_hole(spool, 0, WL_SPOOL_BLOCK_SIZE);
}

void wl_spool_clear(WlSpool *spool)
{
    g_mutex_clear(&spool->lock);
}

void wl_spool_reserve(WlSpool *spool, guint64 bytes)
{
    bytes = MIN(bytes, free_space(spool) / 2);
    spool->end = spool->reserved = bytes - bytes % WL_SPOOL_BLOCK_SIZE;
    if (spool->frees_blocks && spool->reserved > 0)
        spool->frees_blocks = fallocate(spool->fd, 0, 0, spool->reserved) == 0;
}

void wl_spool_release_reserve(WlSpool *spool)
{
    if (spool->reserved > 0)
        punch_hole(spool, 0, spool->reserved);
}

gboolean wl_spool_put(WlSpool *spool, const guint8 *block, guint64 *offset, GError **error)
{
    g_mutex_lock(&spool->lock);
    *offset = spool->end;
    spool->end += WL_SPOOL_BLOCK_SIZE;
    g_mutex_unlock(&spool->lock);

    /* Without holes, the spool and the finished trace must fit side by side. */
    if (!spool->frees_blocks && free_space(spool) < *offset + 2 * WL_SPOOL_BLOCK_SIZE)
        return wl_spool_fail(error, ENOSPC);

    for (gsize done = 0; done < WL_SPOOL_BLOCK_SIZE;) {
        ssize_t n = pwrite(spool->fd, block + done, WL_SPOOL_BLOCK_SIZE - done, *offset + done);
        if (n < 0 && errno != EINTR)
            return wl_spool_fail(error, errno);
        done += MAX(n, 0);
    }
    return TRUE;
}

gboolean wl_spool_take(WlSpool *spool, guint64 offset, guint8 *block, GError **error)
{
    for (gsize done = 0; done < WL_SPOOL_BLOCK_SIZE;) {
        ssize_t n = pread(spool->fd, block + done, WL_SPOOL_BLOCK_SIZE - done, offset + done);
        if (n == 0 || (n < 0 && errno != EINTR))
            return wl_spool_fail(error, n == 0 ? EIO : errno);
        done += MAX(n, 0);
    }
    if (spool->frees_blocks)
        punch_hole(spool, offset, WL_SPOOL_BLOCK_SIZE);
    return TRUE;
}
