#include <glib/gi18n.h>

#include "flame-graph/flame-page.h"

#include "shell/features.h"

static void offer_flame_graph(WlTimeline *timeline, GMenu *menu, const WlHit *hit, const WlRow *row)
{
    guint32 task = row && row->kind->scope == WL_SCOPE_TASK ? row->id : hit->task;
    if (task == WL_NO_TASK || (row && row->source))
        return;
    g_autoptr(GMenu) section = g_menu_new();
    g_autoptr(GMenuItem) item = g_menu_item_new(_("_Flame Graph of This Task"), NULL);
    g_menu_item_set_action_and_target(item, "win.flame-graph", "u", task);
    g_menu_append_item(section, item);
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
}

static void show_flame_graph(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    WlFlamePage *page = WL_FLAME_PAGE(wl_workspace_page(workspace, WL_PAGE_FLAME_GRAPH));
    guint32 task = g_variant_get_uint32(parameter);
    if (!page || task >= wl_document_trace(wl_window_document(window))->tasks->len)
        return;
    wl_flame_page_set_task(page, task);
    wl_workspace_show_page(workspace, WL_PAGE_FLAME_GRAPH);
}

static void attach(WlWindow *window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    WlDocument *document = wl_window_document(window);

    GtkWidget *page = wl_flame_page_new(document);
    if (!page)
        return;
    wl_workspace_add_page(workspace, WL_PAGE_FLAME_GRAPH, _("Flame Graph"), page);

    g_signal_connect(wl_workspace_timeline(workspace), "populate-menu",
                     G_CALLBACK(offer_flame_graph), NULL);
}

void wl_flame_graph_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "flame-graph", .activate = show_flame_graph, .parameter_type = "u"},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    g_signal_connect(window, "document-changed", G_CALLBACK(attach), NULL);
}
