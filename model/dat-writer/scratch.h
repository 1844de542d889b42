/* A scratch file of equal blocks, each written once and read back once. */
#pragma once

#include <glib.h>

#define WL_DAT_SCRATCH_BLOCK_SIZE ((gsize)128 * 1024)

typedef struct {
    int fd;
    GMutex lock;
    guint64 reserved; /* bytes at the start of the file that only hold room */
    guint64 end;
    gboolean frees_blocks; /* the file system gives a block's room back once it is taken out */
} WlDatScratch;

void wl_dat_scratch_init(WlDatScratch *scratch, int fd);
void wl_dat_scratch_clear(WlDatScratch *scratch);
void wl_dat_scratch_reserve(WlDatScratch *scratch, guint64 bytes);
void wl_dat_scratch_release_reserve(WlDatScratch *scratch);
gboolean wl_dat_scratch_put(WlDatScratch *scratch, const guint8 *block, guint64 *offset,
                            GError **error);
gboolean wl_dat_scratch_take(WlDatScratch *scratch, guint64 offset, guint8 *block, GError **error);
