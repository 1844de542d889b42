#include "widgets/keys.h"

#include <glib/gi18n.h>

typedef struct {
    const char *group;
    const WlKey *keys;
    gsize count;
} Table;

GtkEventController *wl_keys_bind(GtkWidget *widget, const WlKey *keys, gsize count)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (gsize i = 0; i < count; i++) {
        g_autofree char *name = NULL;
        g_autoptr(GVariant) target = NULL;
        g_auto(GStrv) triggers = g_strsplit(keys[i].keys, " ", -1);
        g_action_parse_detailed_name(keys[i].action, &name, &target, NULL);
        for (GStrv trigger = triggers; *trigger; trigger++) {
            GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*trigger),
                                                     gtk_named_action_new(name));
            gtk_shortcut_set_arguments(shortcut, target);
            gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
        }
    }
    gtk_widget_add_controller(widget, controller);
    return controller;
}

static GArray *listed_tables(void)
{
    GObject *application = G_OBJECT(g_application_get_default());
    if (!g_object_get_data(application, "keys"))
        g_object_set_data_full(application, "keys", g_array_new(FALSE, FALSE, sizeof(Table)),
                               (GDestroyNotify)g_array_unref);
    return g_object_get_data(application, "keys");
}

void wl_keys_list(const char *group, const WlKey *keys, gsize count)
{
    GArray *tables = listed_tables();
    guint place = tables->len;
    for (guint i = 0; i < tables->len; i++) {
        if (g_array_index(tables, Table, i).keys == keys)
            return;
        if (g_str_equal(g_array_index(tables, Table, i).group, group))
            place = i + 1;
    }
    g_array_insert_vals(tables, place, &(Table){group, keys, count}, 1);
}

static void append_key(GString *xml, const WlKey *key)
{
    g_auto(GStrv) triggers = g_strsplit(key->keys, " ", 3);
    g_autofree char *shown = g_strjoin(" ", triggers[0], triggers[1], NULL);
    g_autofree char *text = g_markup_printf_escaped(
        "<child><object class='GtkShortcutsShortcut'><property name='title'>%s</property>"
        "<property name='accelerator'>%s</property></object></child>",
        _(key->title), shown);
    g_string_append(xml, text);
}

/* Before GTK 4.14, a shortcuts window can only be filled by a builder. */
void wl_keys_show_window(GtkWindow *parent)
{
    g_autoptr(GString) xml = g_string_new("<interface><object class='GtkShortcutsWindow' id='keys'>"
                                          "<child><object class='GtkShortcutsSection'>");
    const GArray *tables = listed_tables();
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        if (i == 0 || !g_str_equal(table->group, table[-1].group)) {
            g_autofree char *start = g_markup_printf_escaped(
                "<child><object class='GtkShortcutsGroup'><property name='title'>%s</property>",
                _(table->group));
            g_string_append(xml, start);
        }
        for (gsize k = 0; k < table->count; k++)
            if (table->keys[k].title)
                append_key(xml, &table->keys[k]);
        if (i + 1 == tables->len || !g_str_equal(table->group, table[1].group))
            g_string_append(xml, "</object></child>");
    }
    g_string_append(xml, "</object></child></object></interface>");
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_string(xml->str, -1);
    GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "keys"));
    gtk_window_set_transient_for(window, parent);
    gtk_window_set_modal(window, TRUE);
    gtk_window_present(window);
}
