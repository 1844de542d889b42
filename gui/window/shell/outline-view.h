/* While a trace loads: its extent, and a lane for each CPU that fills as its events are read. */
#pragma once

#include <adwaita.h>

#include "store/outline.h"

#define WL_TYPE_OUTLINE_VIEW (wl_outline_view_get_type())
G_DECLARE_FINAL_TYPE(WlOutlineView, wl_outline_view, WL, OUTLINE_VIEW, GtkWidget)

/* Call again to show how it has grown. Hides the view if there is no extent to show. */
void wl_outline_view_show(WlOutlineView *self, WlOutline *outline);
/* What has been done so far, in words. */
char *wl_outline_describe(const WlOutline *outline);
