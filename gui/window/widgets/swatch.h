/* A small square in a colour of the timeline, which follows the theme. */
#pragma once

#include <gtk/gtk.h>

#include "explain/explain.h"
#include "scene.h"

#define WL_TYPE_SWATCH (wl_swatch_get_type())
G_DECLARE_FINAL_TYPE(WlSwatch, wl_swatch, WL, SWATCH, GtkWidget)

GtkWidget *wl_swatch_new(void);
void wl_swatch_set_task(WlSwatch *self, const WlScene *scene, guint32 task);
void wl_swatch_set_part(WlSwatch *self, const WlScene *scene, const WlPart *part);
