#include "widgets/choosers.h"

char *wl_name_after(const char *path, const char *ending)
{
    g_autofree char *stem = g_filename_display_basename(path);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    return g_strconcat(stem, ending, NULL);
}

static void on_response(GtkNativeDialog *dialog, int response, gpointer owner)
{
    const WlChosenFunc *chosen = g_object_get_data(G_OBJECT(dialog), "chosen");
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;
    g_autofree char *path = file ? g_file_get_path(file) : NULL;
    if (path)
        (*chosen)(owner, path);
}

static void show(GtkFileChooserNative *dialog, WlChosenFunc chosen, gpointer owner)
{
    g_object_set_data_full(G_OBJECT(dialog), "chosen", g_memdup2(&chosen, sizeof chosen), g_free);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), owner, 0);
    g_signal_connect_after(dialog, "response", G_CALLBACK(g_object_unref), NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

void wl_choose_file_to_open(GtkWindow *parent, const char *title, WlChosenFunc chosen,
                            gpointer owner)
{
    show(gtk_file_chooser_native_new(title, parent, GTK_FILE_CHOOSER_ACTION_OPEN, NULL, NULL),
         chosen, owner);
}

void wl_choose_folder(GtkWindow *parent, const char *title, WlChosenFunc chosen, gpointer owner)
{
    show(gtk_file_chooser_native_new(title, parent, GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                                     NULL),
         chosen, owner);
}

void wl_choose_file_to_save(GtkWindow *parent, const char *title, const char *suggested_name,
                            WlChosenFunc chosen, gpointer owner)
{
    GtkFileChooserNative *dialog =
        gtk_file_chooser_native_new(title, parent, GTK_FILE_CHOOSER_ACTION_SAVE, NULL, NULL);
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), suggested_name);
    show(dialog, chosen, owner);
}
