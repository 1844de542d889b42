/* The application's window: its header bar, and a welcome, progress, an error or a workspace. */
#pragma once

#include <adwaita.h>

#include "opening.h"
#include "workspace.h"

#define WL_TYPE_WINDOW (wl_window_get_type())
G_DECLARE_FINAL_TYPE(WlWindow, wl_window, WL, WINDOW, AdwApplicationWindow)

WlWindow *wl_window_new(GtkApplication *application);
/* Takes `opening`. The trace that is open stays until the new one has loaded. */
void wl_window_open(WlWindow *self, WlOpening *opening);
/* Both are NULL while no trace is open. The window emits "document-changed" when they change. */
WlDocument *wl_window_document(WlWindow *self);
WlWorkspace *wl_window_workspace(WlWindow *self);
/* Plain text. */
void wl_window_toast(WlWindow *self, const char *text);
