/* The latest wake-up latencies of a running recording: a dot for each, in its task's colour. */
#pragma once

#include <gtk/gtk.h>

#include "base/units.h"

#define WL_TYPE_LIVE_PLOT (wl_live_plot_get_type())
G_DECLARE_FINAL_TYPE(WlLivePlot, wl_live_plot, WL, LIVE_PLOT, GtkWidget)

/* Forgets all waits. `threshold` is drawn as a line, unless it is 0. */
void wl_live_plot_reset(WlLivePlot *self, WlTime threshold);
/* Times count from the start of the recording. */
void wl_live_plot_add(WlLivePlot *self, WlTime start, WlTime duration, const char *task);
void wl_live_plot_advance(WlLivePlot *self, WlTime now);
