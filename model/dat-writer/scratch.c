#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"

static gboolean punch_hole(const WlDatScratch *scratch, guint64 offset, guint64 size)
{
    return fallocate(scratch->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
}

static guint64 free_space(const WlDatScratch *scratch)
{
    struct statvfs disk;
    if (fstatvfs(scratch->fd, &disk) != 0 || disk.f_blocks == 0)
        return G_MAXUINT64;
    return (guint64)disk.f_bavail * disk.f_frsize;
}

void wl_dat_scratch_init(WlDatScratch *scratch, int fd)
{
    *scratch = (WlDatScratch){.fd = fd};
    g_mutex_init(&scratch->lock);
    scratch->frees_blocks = fd >= 0 && punch_hole(scratch, 0, WL_DAT_SCRATCH_BLOCK_SIZE);
}

void wl_dat_scratch_clear(WlDatScratch *scratch)
{
    g_mutex_clear(&scratch->lock);
}

void wl_dat_scratch_reserve(WlDatScratch *scratch, guint64 bytes)
{
    bytes = MIN(bytes, free_space(scratch) / 2);
    scratch->end = scratch->reserved = bytes - bytes % WL_DAT_SCRATCH_BLOCK_SIZE;
    if (scratch->frees_blocks && scratch->reserved > 0)
        scratch->frees_blocks = fallocate(scratch->fd, 0, 0, scratch->reserved) == 0;
}

void wl_dat_scratch_release_reserve(WlDatScratch *scratch)
{
    if (scratch->reserved > 0)
        punch_hole(scratch, 0, scratch->reserved);
}

gboolean wl_dat_scratch_put(WlDatScratch *scratch, const guint8 *block, guint64 *offset,
                            GError **error)
{
    g_mutex_lock(&scratch->lock);
    *offset = scratch->end;
    scratch->end += WL_DAT_SCRATCH_BLOCK_SIZE;
    g_mutex_unlock(&scratch->lock);

    /* Where holes cannot be punched, the scratch file and the finished trace must both fit. */
    if (!scratch->frees_blocks && free_space(scratch) < *offset + 2 * WL_DAT_SCRATCH_BLOCK_SIZE) {
        errno = ENOSPC;
        return wl_fail_with_errno(error);
    }

    for (gsize done = 0; done < WL_DAT_SCRATCH_BLOCK_SIZE;) {
        ssize_t n =
            pwrite(scratch->fd, block + done, WL_DAT_SCRATCH_BLOCK_SIZE - done, *offset + done);
        if (n < 0 && errno != EINTR) {
            wl_fail_with_errno(error);
            punch_hole(scratch, *offset, WL_DAT_SCRATCH_BLOCK_SIZE); /* The trace needs the room. */
            return FALSE;
        }
        done += MAX(n, 0);
    }
    return TRUE;
}

gboolean wl_dat_scratch_take(WlDatScratch *scratch, guint64 offset, guint8 *block, GError **error)
{
    for (gsize done = 0; done < WL_DAT_SCRATCH_BLOCK_SIZE;) {
        ssize_t n =
            pread(scratch->fd, block + done, WL_DAT_SCRATCH_BLOCK_SIZE - done, offset + done);
        if (n == 0)
            errno = EIO;
        if (n <= 0 && errno != EINTR)
            return wl_fail_with_errno(error);
        done += MAX(n, 0);
    }
    if (scratch->frees_blocks)
        punch_hole(scratch, offset, WL_DAT_SCRATCH_BLOCK_SIZE);
    return TRUE;
}
