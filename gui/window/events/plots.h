/* Plots that a user defines: the dialog that adds one, and the page with its distribution. */
#pragma once

#include "shell/window.h"

#define WL_TYPE_PLOT_DIALOG (wl_plot_dialog_get_type())
G_DECLARE_FINAL_TYPE(WlPlotDialog, wl_plot_dialog, WL, PLOT_DIALOG, AdwWindow)
#define WL_TYPE_PLOTS_PAGE (wl_plots_page_get_type())
G_DECLARE_FINAL_TYPE(WlPlotsPage, wl_plots_page, WL, PLOTS_PAGE, AdwBin)

/* It starts out with the selected event. */
void wl_plot_dialog_show(WlWindow *window);
/* The page also has the plots' points worked out in the background, for the timeline. */
GtkWidget *wl_plots_page_new(WlDocument *document);
