/* A small square in a colour of the timeline, which follows the theme. */
#pragma once

#include <gtk/gtk.h>

#include "theme.h"

#define WL_TYPE_SWATCH (wl_swatch_get_type())
G_DECLARE_FINAL_TYPE(WlSwatch, wl_swatch, WL, SWATCH, GtkWidget)

GtkWidget *wl_swatch_new(void);
void wl_swatch_set_colors(WlSwatch *self, WlColor light, WlColor dark);
void wl_swatch_set_task(WlSwatch *self, const WlTask *task);
