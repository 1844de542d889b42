#pragma once

#include "readers/text/reading.h"

typedef struct {
    WlDialect dialect;
    gboolean has_switch_events; /* Then perf's switch records only repeat them. */
} WlDialectFindings;

/* Looks at the first events of the file. Returns FALSE if it is no trace. */
gboolean wl_dialect_find(const WlFile *file, WlDialectFindings *findings);
