/* A flame graph. A click zooms to a frame, and Escape zooms out. */
#pragma once

#include <gtk/gtk.h>

#include "totals/flame.h"

#define WL_TYPE_FLAME_VIEW (wl_flame_view_get_type())
G_DECLARE_FINAL_TYPE(WlFlameView, wl_flame_view, WL, FLAME_VIEW, GtkWidget)

/* Takes `flame`. */
void wl_flame_view_take(WlFlameView *self, WlFlame *flame);
/* NULL until there is one. */
const WlFlame *wl_flame_view_flame(WlFlameView *self);
guint32 wl_flame_view_zoomed(WlFlameView *self);
