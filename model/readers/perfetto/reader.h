/* Perfetto's protobuf traces. */
#pragma once

#include "readers/common/builder.h"

gboolean wl_perfetto_recognise(const guint8 *head, gsize size);
gboolean wl_perfetto_read(WlBuilder *builder, GError **error);
