/* Builds ring-buffer pages of events that the kernel did not write, as a buffer of their own in the
 * file. */
#pragma once

#include "server/trace-file.h"

typedef struct WlEventPages WlEventPages;

WlEventPages *wl_event_pages_new(WlTraceFile *file, const char *name);
/* The largest record that fits a page. */
guint wl_event_pages_room(const WlEventPages *pages);
/* In time order for each CPU. Returns the zeroed record, with its type and task filled in. */
guint8 *wl_event_pages_add(WlEventPages *pages, guint cpu, guint64 time_ns, guint16 type, int pid,
                           guint size);

/* Hands the last pages to the file. */
void wl_event_pages_free(WlEventPages *pages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlEventPages, wl_event_pages_free)
