/* An explanation's parts as a bar and a table. A click on one goes to its longest piece. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_PARTS_VIEW (wl_parts_view_get_type())
G_DECLARE_FINAL_TYPE(WlPartsView, wl_parts_view, WL, PARTS_VIEW, GtkBox)

/* The document outlives the view, and `focus` lasts until the next call. */
void wl_parts_view_show(WlPartsView *self, WlDocument *document, const WlExplanation *focus);
