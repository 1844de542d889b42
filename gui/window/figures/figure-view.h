/*
 * A figure as large as the widget allows, drawn off the main thread.
 *
 * Signal: "drawn" (const char *status, gboolean succeeded): its size in words, or what went wrong
 */
#pragma once

#include <gtk/gtk.h>

#include "figures/figure.h"

#define WL_TYPE_FIGURE_VIEW (wl_figure_view_get_type())
G_DECLARE_FINAL_TYPE(WlFigureView, wl_figure_view, WL, FIGURE_VIEW, GtkWidget)

/* Takes `figure`. With `fills`, the widget's size replaces the figure's own. */
void wl_figure_view_show(WlFigureView *self, WlFigure *figure, gboolean fills);
