/* Making room for the timeline. */
#include <glib/gi18n.h>

#include "shell/features.h"
#include "widgets/menus.h"

static void toggle_pages(GSimpleAction *action, GVariant *at_side, gpointer window)
{
    wl_workspace_toggle_pages(wl_window_workspace(window), g_variant_get_boolean(at_side));
}

static void toggle_fullscreen(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_object_set(window, "fullscreened", !gtk_window_is_fullscreen(window), NULL);
}

void wl_panes_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "toggle-pages", .activate = toggle_pages, .parameter_type = "b"},
    };
    static const WlKey keys[] = {
        {"F9", "win.toggle-pages(true)", N_("Show or hide the side pane")},
        {"<Control>F9", "win.toggle-pages(false)", N_("Show or hide the bottom pane")},
        {"F11", "win.fullscreen", N_("Full screen")},
    };
    static const WlMenuItem items[] = {
        {N_("Show or Hide the Si_de Pane"), "win.toggle-pages(true)"},
        {N_("Show or Hide the _Bottom Pane"), "win.toggle-pages(false)"},
        {N_("_Full Screen"), "win.fullscreen"},
    };
    static const GActionEntry fullscreen = {.name = "fullscreen", .activate = toggle_fullscreen};
    g_action_map_add_action_entries(G_ACTION_MAP(window), &fullscreen, 1, window);
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("General"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_VIEW), items, G_N_ELEMENTS(items));
}
