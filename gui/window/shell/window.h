/* The application's window: its header bar, and a welcome, progress, an error or a workspace. */
#pragma once

#include <adwaita.h>

#include "shell/opening.h"
#include "shell/workspace.h"
#include "widgets/keys.h"

#define WL_TYPE_WINDOW (wl_window_get_type())
G_DECLARE_FINAL_TYPE(WlWindow, wl_window, WL, WINDOW, AdwApplicationWindow)

WlWindow *wl_window_new(GtkApplication *application);
/* Takes `opening`. The trace that is open stays until the new one has loaded. */
void wl_window_open(WlWindow *self, WlOpening *opening);
/*
 * Both are NULL while no trace is open. The window emits "document-changed" when they change.
 * "document-leaving" comes before that, and before the window closes: the last chance to save.
 * Between the two, "opened" (const WlOpening *) tells where the new document came from.
 */
WlDocument *wl_window_document(WlWindow *self);
WlWorkspace *wl_window_workspace(WlWindow *self);
/* A trace must be open. */
const WlScene *wl_window_scene(WlWindow *self);

/* The chart that an export would be of: the one last shown or exported from. May be NULL. */
void wl_window_set_chart_view(WlWindow *self, GtkWidget *view);
GtkWidget *wl_window_chart_view(WlWindow *self);
/* Plain text. */
void wl_window_toast(WlWindow *self, const char *text);
/* With a button for `action`. The window holds the toast until it is dismissed. */
AdwToast *wl_window_offer(WlWindow *self, const char *text, const char *button, const char *action);

/* Sections of the main menu, for the window's features to add to. */
typedef enum {
    WL_MENU_FILE,
    WL_MENU_EDIT,
    WL_MENU_GO,
    WL_MENU_VIEW,
    WL_N_MENUS,
} WlMenuId;

GMenu *wl_window_menu(WlWindow *self, WlMenuId id);
/* Adds "win" actions, whose data is the window, and which are enabled while a trace is open. */
void wl_window_add_document_actions(WlWindow *self, const GActionEntry *entries, gsize count);
/* Binds the keys in the whole window, and lists them. */
void wl_window_add_keys(WlWindow *self, const char *group, const WlKey *keys, gsize count);
void wl_window_add_header_button(WlWindow *self, GtkWidget *button);
