/* The view on the full screen with large text, and then a slide for each bookmark. */
#pragma once

#include <gtk/gtk.h>

#include "figures/figure.h"

#define WL_TYPE_PRESENTATION (wl_presentation_get_type())
G_DECLARE_FINAL_TYPE(WlPresentation, wl_presentation, WL, PRESENTATION, GtkWindow)

/* Takes both: the first slide, and the figure whose rows and style the bookmarks get. */
void wl_presentation_open(GtkWindow *parent, WlFigure *opening, WlFigure *timeline);
void wl_presentation_list_keys(void);
