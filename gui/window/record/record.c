#include "parts.h"
#include "record/dialog.h"

static void load_style(GdkDisplay *display)
{
    if (g_object_get_data(G_OBJECT(display), "record-style"))
        return;
    GtkCssProvider *provider = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(provider, WL_RESOURCES "/record/style.css");
    gtk_style_context_add_provider_for_display(display, GTK_STYLE_PROVIDER(provider),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    g_object_set_data_full(G_OBJECT(display), "record-style", provider, g_object_unref);
}

/* The dialog lives as long as its window, and so keeps its settings for the next recording. */
static void record(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlRecordDialog *dialog = g_object_get_data(window, "record-dialog");
    if (!dialog) {
        load_style(gtk_widget_get_display(window));
        dialog = wl_record_dialog_new(window);
        g_object_set_data(window, "record-dialog", dialog);
    }
    wl_record_dialog_present(dialog);
}

void wl_record_install(WlWindow *window)
{
    static const GActionEntry entries[] = {{.name = "record", .activate = record}};
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
}
