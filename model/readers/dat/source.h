/* What stays of a trace.dat after loading, to read its records again. */
#pragma once

#include "readers/dat/pages.h"

typedef struct {
    WlDatFile layout;
    WlFtrace *ftrace;
    const WlEventType *unknown_type;
    WlSymbols *symbols; /* The trace's. */
    WlDatStream *streams;
    guint n_streams;
} WlDatSource;

extern const WlSourceClass wl_dat_source_class;
