/* A scratch file of equal blocks, each written once and read back once. */
#pragma once

#include <glib.h>

#define WL_DAT_SPOOL_BLOCK_SIZE ((gsize)128 * 1024)

typedef struct {
    int fd;
    GMutex lock;
    guint64 reserved; /* bytes at the start of the file that only hold room */
    guint64 end;
    gboolean frees_blocks; /* the file system gives a block's room back once it is taken out */
} WlDatSpool;

void wl_dat_spool_init(WlDatSpool *spool, int fd);
void wl_dat_spool_clear(WlDatSpool *spool);
void wl_dat_spool_reserve(WlDatSpool *spool, guint64 bytes);
void wl_dat_spool_release_reserve(WlDatSpool *spool);
gboolean wl_dat_spool_put(WlDatSpool *spool, const guint8 *block, guint64 *offset, GError **error);
gboolean wl_dat_spool_take(WlDatSpool *spool, guint64 offset, guint8 *block, GError **error);

/* Sets a G_FILE_ERROR whose message is the system's text for `code`, and returns FALSE. */
gboolean wl_dat_spool_fail(GError **error, int code);
