/* An explanation's parts as a bar and a table. A click on one goes to its longest piece. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_PARTS_VIEW (wl_parts_view_get_type())
G_DECLARE_FINAL_TYPE(WlPartsView, wl_parts_view, WL, PARTS_VIEW, GtkBox)

/* Shows the document's focus, which is not NULL. The document outlives the view. */
void wl_parts_view_show(WlPartsView *self, WlDocument *document);
