/* A scratch file of equal blocks, each written once and read back once. */
#pragma once

#include <glib.h>

#define WL_SPOOL_BLOCK_SIZE ((gsize)128 * 1024)

typedef struct {
    int fd;
    GMutex lock;
    guint64 reserved; /* bytes at the start of the file that only hold room */
    guint64 end;
    gboolean frees_blocks; /* the file system gives a block's room back once it is taken out */
} WlSpool;

void wl_spool_init(WlSpool *spool, int fd);
void wl_spool_clear(WlSpool *spool);
void wl_spool_reserve(WlSpool *spool, guint64 bytes);
void wl_spool_release_reserve(WlSpool *spool);
gboolean wl_spool_put(WlSpool *spool, const guint8 *block, guint64 *offset, GError **error);
gboolean wl_spool_take(WlSpool *spool, guint64 offset, guint8 *block, GError **error);

/* Sets a G_FILE_ERROR whose message is the system's text for `code`, and returns FALSE. */
gboolean wl_spool_fail(GError **error, int code);
