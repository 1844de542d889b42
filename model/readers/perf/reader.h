/* perf.data, as a file, from a pipe, or as the folder of `perf record --threads`. */
#pragma once

#include "readers/common/builder.h"

gboolean wl_perf_recognise(const guint8 *head, gsize size);
gboolean wl_perf_read(WlBuilder *builder, GError **error);
gboolean wl_perf_recognise_folder(const char *path);
gboolean wl_perf_read_folder(WlBuilder *builder, GError **error);
