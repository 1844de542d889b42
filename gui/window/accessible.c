#include "accessible.h"

static const char *icon_of(GtkWidget *widget)
{
    if (GTK_IS_MENU_BUTTON(widget))
        return gtk_menu_button_get_icon_name(GTK_MENU_BUTTON(widget));
    return GTK_IS_BUTTON(widget) ? gtk_button_get_icon_name(GTK_BUTTON(widget)) : NULL;
}

static void set_name(GtkWidget *widget, const char *name)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

/* GTK 4.8 does not fall back on the tooltip by itself. */
void wl_name_by_tooltips(GtkWidget *root)
{
    const char *tooltip = gtk_widget_get_tooltip_text(root);
    if (tooltip && (icon_of(root) || GTK_IS_DROP_DOWN(root))) {
        set_name(root, tooltip);
        /* These pass the focus on to a button inside. */
        if (!GTK_IS_BUTTON(root))
            set_name(gtk_widget_get_first_child(root), tooltip);
    }
    for (GtkWidget *child = gtk_widget_get_first_child(root); child;
         child = gtk_widget_get_next_sibling(child))
        wl_name_by_tooltips(child);
}
