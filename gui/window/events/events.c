#include <glib/gi18n.h>

#include "events/event-view.h"
#include "parts.h"

static void add_page(WlWindow *window)
{
    wl_workspace_add_page(wl_window_workspace(window), WL_PAGE_EVENTS, "events", _("Events"),
                          wl_event_list_new(wl_window_document(window)));
}

void wl_events_install(WlWindow *window)
{
    g_signal_connect(window, "document-changed", G_CALLBACK(add_page), NULL);
}
