/* Markers with times of our choosing, which trace_marker cannot give. */
#pragma once

#include "server/trace-file.h"

typedef struct WlMarkerPages WlMarkerPages;

/* `name` names both the buffer and the task. NULL if the kernel has no format for markers. */
WlMarkerPages *wl_marker_pages_new(WlTraceFile *file, const char *name, int pid);

/* In time order. Text beyond a page is cut off. */
void wl_marker_pages_add(WlMarkerPages *pages, guint64 time_ns, const char *text);

/* Hands the last page to the file. */
void wl_marker_pages_free(WlMarkerPages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlMarkerPages, wl_marker_pages_free)
