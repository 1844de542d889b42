/* The window's contents while a trace is open: the timeline, with pages beside and below it. */
#pragma once

#include <adwaita.h>

#include "timeline/timeline.h"

#define WL_TYPE_WORKSPACE (wl_workspace_get_type())
G_DECLARE_FINAL_TYPE(WlWorkspace, wl_workspace, WL, WORKSPACE, AdwBin)

/* In the order of their tabs: beside the timeline, and from WL_PAGE_WHY on below it. */
typedef enum {
    WL_PAGE_PROBLEMS,
    WL_PAGE_TASKS,
    WL_PAGE_NOTES,
    WL_PAGE_DETAILS,
    WL_PAGE_WHY,
    WL_PAGE_EVENTS,
    WL_PAGE_LATENCY,
    WL_PAGE_STATISTICS,
    WL_PAGE_PLOTS,
    WL_PAGE_FLAME_GRAPH,
    WL_PAGE_QUERY,
    WL_N_PAGES,
} WlPage;

WlWorkspace *wl_workspace_new(WlDocument *document);
WlTimeline *wl_workspace_timeline(WlWorkspace *self);
/* Room for a line about what is under the pointer. */
GtkInscription *wl_workspace_pointer_line(WlWorkspace *self);
/* The one that holds the widget. */
WlWorkspace *wl_workspace_of(GtkWidget *widget);
/* The "view" actions, for the main menu, which lies outside the workspace. */
GActionGroup *wl_workspace_actions(WlWorkspace *self);
/* For handlers of "document-changed". The window calls wl_workspace_arrange() after them. */
void wl_workspace_add_page(WlWorkspace *self, WlPage page, const char *title, GtkWidget *widget);
void wl_workspace_arrange(WlWorkspace *self);
/* NULL if the trace has nothing for it. */
GtkWidget *wl_workspace_page(WlWorkspace *self, WlPage page);
/* Brings it to the front, if it is there. */
void wl_workspace_show_page(WlWorkspace *self, WlPage page);
/* Says it in the strip above the timeline, unless that has something to say already. */
void wl_workspace_tell(WlWorkspace *self, const char *text);
/* A strip across the workspace, above the timeline. */
void wl_workspace_add_bar(WlWorkspace *self, GtkWidget *bar);
gpointer wl_workspace_bar(WlWorkspace *self, GType type);
/* A strip above the pages at the side. */
void wl_workspace_add_side_bar(WlWorkspace *self, GtkWidget *bar);
/* A pane that shares the timeline's width. There is one at most; until then, NULL. */
void wl_workspace_set_aside(WlWorkspace *self, GtkWidget *pane);
GtkWidget *wl_workspace_aside(WlWorkspace *self);
/*
 * Gives the timeline the height that its rows need and the pages below the rest, but at least this
 * much if there is room; unless the user has sized them.
 */
void wl_workspace_suggest_height(WlWorkspace *self, int height);
/* Sizes the panes as they are in `earlier`, and brings the same pages to the front if asked to. */
void wl_workspace_copy_panes(WlWorkspace *self, WlWorkspace *earlier, gboolean with_pages);
void wl_workspace_show_row_picker(WlWorkspace *self);
/* Hides or shows the pages at the side, or else those below. */
void wl_workspace_toggle_pages(WlWorkspace *self, gboolean at_side);
