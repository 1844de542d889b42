#include "widgets/widgets.h"

#include "figures/paragraph.h"

#define ROWS_WITH_WIDGETS 210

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

void wl_set_css_class(GtkWidget *widget, const char *name, gboolean is_set)
{
    if (is_set)
        gtk_widget_add_css_class(widget, name);
    else
        gtk_widget_remove_css_class(widget, name);
}

void wl_label_hold_together(GtkLabel *label)
{
    g_autoptr(PangoAttrList) attributes = wl_hold_together(gtk_label_get_text(label));
    gtk_label_set_attributes(label, attributes);
}

void wl_label_set_prose(GtkLabel *label, const char *text)
{
    gtk_label_set_text(label, text);
    wl_label_hold_together(label);
}

void wl_box_clear(GtkBox *box)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(box)));)
        gtk_box_remove(box, child);
}

void wl_list_box_clear(GtkListBox *list)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

guint wl_list_next_count(guint count, guint per_frame, guint total)
{
    return count + per_frame < ROWS_WITH_WIDGETS ? MIN(count + per_frame, total) : total;
}

char *wl_entry_text(GtkEditable *entry)
{
    return g_strstrip(g_strdup(gtk_editable_get_text(entry)));
}

AdwToast *wl_toast_new(const char *text)
{
    g_autofree char *markup = g_markup_escape_text(text, -1);
    return adw_toast_new(markup);
}

void wl_class_add_signal(gpointer class, const char *name)
{
    g_signal_new(name, G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}
