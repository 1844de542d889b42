#include "spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

gboolean wl_dat_spool_fail(GError **error, int code)
{
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
    return FALSE;
}

static gboolean punch_hole(const WlDatSpool *spool, guint64 offset, guint64 size)
{
    return fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
}

static guint64 free_space(const WlDatSpool *spool)
{
    struct statvfs disk;
    if (fstatvfs(spool->fd, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXUINT64;
    return (guint64)disk.f_bavail * disk.f_frsize;
}

void wl_dat_spool_init(WlDatSpool *spool, int fd)
{
    *spool = (WlDatSpool){.fd = fd};
    g_mutex_init(&spool->lock);
    spool->frees_blocks = fd >= 0 && punch_hole(spool, 0, WL_DAT_SPOOL_BLOCK_SIZE);
}

void wl_dat_spool_clear(WlDatSpool *spool)
{
    g_mutex_clear(&spool->lock);
}

void wl_dat_spool_reserve(WlDatSpool *spool, guint64 bytes)
{
    bytes = MIN(bytes, free_space(spool) / 2);
    spool->end = spool->reserved = bytes - bytes % WL_DAT_SPOOL_BLOCK_SIZE;
    if (spool->frees_blocks && spool->reserved > 0)
        spool->frees_blocks = fallocate(spool->fd, 0, 0, spool->reserved) == 0;
}

void wl_dat_spool_release_reserve(WlDatSpool *spool)
{
    if (spool->reserved > 0)
        punch_hole(spool, 0, spool->reserved);
}

gboolean wl_dat_spool_put(WlDatSpool *spool, const guint8 *block, guint64 *offset, GError **error)
{
    g_mutex_lock(&spool->lock);
    *offset = spool->end;
    spool->end += WL_DAT_SPOOL_BLOCK_SIZE;
    g_mutex_unlock(&spool->lock);

    /* Without holes, the spool and the finished trace must fit side by side. */
    if (!spool->frees_blocks && free_space(spool) < *offset + 2 * WL_DAT_SPOOL_BLOCK_SIZE)
        return wl_dat_spool_fail(error, ENOSPC);

    for (gsize done = 0; done < WL_DAT_SPOOL_BLOCK_SIZE;) {
        ssize_t n = pwrite(spool->fd, block + done, WL_DAT_SPOOL_BLOCK_SIZE - done, *offset + done);
        if (n < 0 && errno != EINTR)
            return wl_dat_spool_fail(error, errno);
        done += MAX(n, 0);
    }
    return TRUE;
}

gboolean wl_dat_spool_take(WlDatSpool *spool, guint64 offset, guint8 *block, GError **error)
{
    for (gsize done = 0; done < WL_DAT_SPOOL_BLOCK_SIZE;) {
        ssize_t n = pread(spool->fd, block + done, WL_DAT_SPOOL_BLOCK_SIZE - done, offset + done);
        if (n == 0 || (n < 0 && errno != EINTR))
            return wl_dat_spool_fail(error, n == 0 ? EIO : errno);
        done += MAX(n, 0);
    }
    if (spool->frees_blocks)
        punch_hole(spool, offset, WL_DAT_SPOOL_BLOCK_SIZE);
    return TRUE;
}
