/* The flame graph of the selection or else the whole trace, for all tasks or for one. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_FLAME_PAGE (wl_flame_page_get_type())
G_DECLARE_FINAL_TYPE(WlFlamePage, wl_flame_page, WL, FLAME_PAGE, GtkBox)

/* NULL if the trace has nothing to make one of. */
GtkWidget *wl_flame_page_new(WlDocument *document);
/* WL_NO_TASK for all. */
void wl_flame_page_set_task(WlFlamePage *self, guint32 task);
