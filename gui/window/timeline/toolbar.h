/* The bar above the timeline: what the plot shows, the markers, and zooming. */
#pragma once

#include <adwaita.h>

#include "document.h"

#define WL_TYPE_TOOLBAR (wl_toolbar_get_type())
G_DECLARE_FINAL_TYPE(WlToolbar, wl_toolbar, WL, TOOLBAR, AdwBin)

void wl_toolbar_set_document(WlToolbar *self, WlDocument *document);
void wl_toolbar_show_row_picker(WlToolbar *self);
