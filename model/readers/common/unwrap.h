/* Wrappings around a whole trace: gzip, xz, zstd, bzip2, LZ4, atrace's zlib, and marked UTF-16. */
#pragma once

#include "base/file.h"
#include "base/job.h"

/* Replaces `*file` by a temporary copy without its wrappings. What precedes damage is kept. */
gboolean wl_unwrap(WlFile **file, GPtrArray *warnings, WlJob *job, GError **error);
/* Reads the start of what a file holds, compressed or not, and returns how many bytes. */
gsize wl_unwrap_head(const WlFile *file, guint8 *head, gsize size);
/* Fails if no trace would unpack to so many bytes from so few. */
gboolean wl_check_expansion(guint64 packed, guint64 unpacked, GError **error);
