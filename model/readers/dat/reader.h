/* trace-cmd's trace.dat, versions 6 and 7. */
#pragma once

#include "readers/common/builder.h"

gboolean wl_dat_recognise(const guint8 *head, gsize size);
gboolean wl_dat_read(WlBuilder *builder, GError **error);
