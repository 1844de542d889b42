#include "widgets/menus.h"

#include <glib/gi18n.h>

GMenu *wl_menu_add_section(GMenu *menu)
{
    GMenu *section = g_menu_new();
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
    g_object_unref(section);
    return section;
}

void wl_menu_add_items(GMenu *menu, const WlMenuItem *items, gsize count)
{
    GMenu *section = wl_menu_add_section(menu);
    for (gsize i = 0; i < count; i++)
        g_menu_append(section, _(items[i].label), items[i].action);
}

void wl_menu_add_literal(GMenu *menu, const char *label, const char *action, GVariant *target)
{
    g_autoptr(GString) escaped = g_string_new(label);
    g_string_replace(escaped, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(escaped->str, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

/*
 * For a click, call this at the release. If a button comes up while a menu is being mapped, as in a
 * touchpad's tap, GTK loses the next click.
 */
void wl_menu_pop_up(GtkWidget *parent, GMenu *menu, double x, double y)
{
    GtkWidget *popover = g_object_get_data(G_OBJECT(parent), "context-menu");
    if (popover)
        gtk_widget_unparent(popover);
    popover = gtk_popover_menu_new_from_model_full(G_MENU_MODEL(menu), GTK_POPOVER_MENU_NESTED);
    g_object_set_data(G_OBJECT(parent), "context-menu", popover);
    gtk_widget_set_parent(popover, parent);
    gtk_widget_set_halign(popover, GTK_ALIGN_START);
    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    gtk_popover_set_pointing_to(GTK_POPOVER(popover), &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(popover));
}
