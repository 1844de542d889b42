#include "record/probe-list.h"

#include <glib/gi18n.h>

#include "widgets/widgets.h"

static const struct {
    const char *option, *label, *example;
} kinds[] = {
    {"--kprobe", N_("Kernel Function"), "do_sys_openat2 path=+0(%si):ustring"},
    {"--kretprobe", N_("Kernel Function Return"), "vfs_read $retval"},
    {"--uprobe", N_("Program Function"), "./server:request id=%di"},
    {"--uretprobe", N_("Program Function Return"), "libc.so.6:malloc $retval"},
    {"--usdt", N_("USDT Probe"), "./server:provider:name"},
};

struct _WlProbeList {
    AdwPreferencesGroup parent;
    GPtrArray *rows; /* AdwEntryRow */
};

G_DEFINE_FINAL_TYPE(WlProbeList, wl_probe_list, ADW_TYPE_PREFERENCES_GROUP)

GMenuModel *wl_probe_list_menu_new(const char *action)
{
    GMenu *menu = g_menu_new();
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GMenuItem) item = g_menu_item_new(_(kinds[i].label), NULL);
        g_menu_item_set_action_and_target(item, action, "s", kinds[i].option);
        g_menu_append_item(menu, item);
    }
    return G_MENU_MODEL(menu);
}

static void announce(WlProbeList *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self), self->rows->len > 0);
    g_signal_emit_by_name(self, "changed");
}

static void remove_row(GtkWidget *row)
{
    WlProbeList *self = WL_PROBE_LIST(gtk_widget_get_ancestor(row, WL_TYPE_PROBE_LIST));
    g_ptr_array_remove(self->rows, row);
    adw_preferences_group_remove(ADW_PREFERENCES_GROUP(self), row);
    announce(self);
}

void wl_probe_list_add(WlProbeList *self, const char *option)
{
    gsize kind = 0;
    while (kind < G_N_ELEMENTS(kinds) && !g_str_equal(kinds[kind].option, option))
        kind++;
    g_return_if_fail(kind < G_N_ELEMENTS(kinds));
    g_autofree char *title =
        g_markup_printf_escaped(_("%s, such as %s"), _(kinds[kind].label), kinds[kind].example);
    GtkWidget *row = g_object_new(ADW_TYPE_ENTRY_ROW, "title", title, NULL);
    GtkWidget *remove =
        g_object_new(GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "tooltip-text",
                     _("Remove Probe"), "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);
    wl_name_by_tooltips(remove);
    adw_entry_row_add_suffix(ADW_ENTRY_ROW(row), remove);
    g_object_set_data(G_OBJECT(row), "option", (gpointer)kinds[kind].option);
    g_signal_connect_swapped(remove, "clicked", G_CALLBACK(remove_row), row);
    g_signal_connect_swapped(row, "changed", G_CALLBACK(announce), self);
    g_ptr_array_add(self->rows, row);
    adw_preferences_group_add(ADW_PREFERENCES_GROUP(self), row);
    announce(self);
    gtk_widget_grab_focus(row);
}

void wl_probe_list_clear(WlProbeList *self)
{
    while (self->rows->len)
        remove_row(self->rows->pdata[0]);
}

void wl_probe_list_add_arguments(WlProbeList *self, GStrvBuilder *arguments)
{
    for (guint i = 0; i < self->rows->len; i++) {
        gpointer row = self->rows->pdata[i];
        g_autofree char *probe = wl_entry_text(row);
        if (*probe)
            g_strv_builder_add_many(arguments, g_object_get_data(row, "option"), probe, NULL);
    }
}

static void wl_probe_list_finalize(GObject *object)
{
    g_ptr_array_unref(WL_PROBE_LIST(object)->rows);
    G_OBJECT_CLASS(wl_probe_list_parent_class)->finalize(object);
}

static void wl_probe_list_class_init(WlProbeListClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_probe_list_finalize;
    wl_class_add_signal(class, "changed");
}

static void wl_probe_list_init(WlProbeList *self)
{
    self->rows = g_ptr_array_new();
    gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}
