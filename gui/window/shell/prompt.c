#include "shell/prompt.h"

#include <glib/gi18n.h>

#include "widgets/widgets.h"

#define LONGEST_TEXT 500

typedef struct {
    WlWindow *window;
    const WlPrompt *prompt;
    gpointer data;
} Question;

static void free_question(gpointer question)
{
    g_free(((Question *)question)->data);
    g_free(question);
}

static gboolean take(AdwMessageDialog *dialog, gboolean for_real)
{
    const Question *question = g_object_get_data(G_OBJECT(dialog), "question");
    GtkEditable *entry = GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog));
    g_autofree char *text = wl_entry_text(entry);
    return question->prompt->take(question->window, text, question->data, for_real);
}

static void check(AdwMessageDialog *dialog)
{
    adw_message_dialog_set_response_enabled(dialog, "accept", take(dialog, FALSE));
}

static void on_accept(AdwMessageDialog *dialog)
{
    take(dialog, TRUE);
}

void wl_prompt(WlWindow *window, const WlPrompt *prompt, const char *body, const char *text,
               gpointer data)
{
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(window), _(prompt->heading), body));
    g_object_set_data_full(G_OBJECT(dialog), "question",
                           g_memdup2(&(Question){window, prompt, data}, sizeof(Question)),
                           free_question);
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", text, "activates-default", TRUE,
                                    "max-length", LONGEST_TEXT, "width-chars", 30, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _(prompt->heading), -1);
    adw_message_dialog_set_extra_child(dialog, entry);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "accept", _(prompt->accept),
                                     NULL);
    adw_message_dialog_set_response_appearance(dialog, "accept", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "accept");
    check(dialog);
    g_signal_connect_object(entry, "changed", G_CALLBACK(check), dialog, G_CONNECT_SWAPPED);
    g_signal_connect(dialog, "response::accept", G_CALLBACK(on_accept), NULL);
    g_signal_connect_object(window, "document-changed", G_CALLBACK(gtk_window_close), dialog,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(entry);
}
