/* The window's contents while a trace is open: the timeline, with pages beside and below it. */
#pragma once

#include <adwaita.h>

#include "timeline/timeline.h"

#define WL_TYPE_WORKSPACE (wl_workspace_get_type())
G_DECLARE_FINAL_TYPE(WlWorkspace, wl_workspace, WL, WORKSPACE, AdwBin)

WlWorkspace *wl_workspace_new(WlDocument *document);
WlTimeline *wl_workspace_timeline(WlWorkspace *self);
/* Brings the page of this name to the front, beside or below the timeline. */
void wl_workspace_show_page(WlWorkspace *self, const char *name);
