#include "parts.h"

#include <glib/gi18n.h>

#define COMMAND "sudo wakeline record -o trace.dat -d 5"

static void on_response(GtkWidget *dialog, const char *response)
{
    if (g_str_equal(response, "copy"))
        gdk_clipboard_set_text(gtk_widget_get_clipboard(dialog), COMMAND);
}

static void record(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, _("Record a Trace"), NULL));
    adw_message_dialog_format_body(dialog, _("Run this in a terminal, then open trace.dat:\n\n%s"),
                                   COMMAND);
    adw_message_dialog_add_responses(dialog, "close", _("_Close"), "copy", _("C_opy"), NULL);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), NULL);
    gtk_window_present(GTK_WINDOW(dialog));
}

void wl_record_install(WlWindow *window)
{
    static const GActionEntry entries[] = {{.name = "record", .activate = record}};
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
}
