/* A source file at one of its lines, or why it cannot be shown. It is hidden while closed. */
#pragma once

#include <gtk/gtk.h>

#define WL_TYPE_SOURCE_PANE (wl_source_pane_get_type())
G_DECLARE_FINAL_TYPE(WlSourcePane, wl_source_pane, WL, SOURCE_PANE, GtkBox)

/* A relative `file` is sought from the folder of the trace. */
void wl_source_pane_open(WlSourcePane *self, const char *trace_path, const char *file, int line);
/* FALSE if it was closed already. */
gboolean wl_source_pane_close(WlSourcePane *self);
