/* Wrappings around a whole trace: gzip, xz, zstd, atrace's zlib, and marked UTF-16. */
#pragma once

#include "base/file.h"
#include "base/job.h"

/* Replaces `*file` by a temporary copy without its wrappings. What precedes damage is kept. */
gboolean wl_unwrap(WlFile **file, GPtrArray *warnings, WlJob *job, GError **error);
/* Fails if no trace would unpack to so many bytes from so few. */
gboolean wl_check_expansion(guint64 packed, guint64 unpacked, GError **error);
