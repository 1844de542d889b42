#pragma once

#include "readers/text/reading.h"

/* Looks at the first events of the file. Returns FALSE if it is no trace. */
gboolean wl_dialect_find(const WlFile *file, WlDialect *found);
