/* The parent's end of the process that decodes CTF. */
#pragma once

#include "base/job.h"
#include "readers/common/scratch.h"
#include "readers/ctf/wire.h"

typedef struct {
    GPid pid;
    int fd;
    WlScratchFolder *scratch;
    GByteArray *received;
    gsize at;
} WlCtfChild;

/* For the traces in and under `folder`. */
gboolean wl_ctf_child_start(WlCtfChild *child, const char *folder, GError **error);
/* The next message's bytes, valid until the next call. NULL if the child died or got stuck. */
const guint8 *wl_ctf_child_receive(WlCtfChild *child, WlJob *job, WlCtfMessage *message);
void wl_ctf_child_clear(WlCtfChild *child);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlCtfChild, wl_ctf_child_clear)
