#include "shell/archive-chooser.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "readers/archive/choice.h"

/* A list box makes a widget for each. */
#define MOST_ROWS 500
#define LIST_WIDTH 420
#define LIST_HEIGHT 340

/* The traces before the archive's have been added to the scene by now. */
static void name_member(WlOpening *opening, const char *archive, const char *member)
{
    char **place = &opening->path;
    guint index;
    if (opening->scene &&
        g_ptr_array_find_with_equal_func(opening->appended, archive, g_str_equal, &index)) {
        g_ptr_array_remove_range(opening->appended, 0, index);
        place = (char **)&opening->appended->pdata[0];
    }
    char *path = g_build_filename(archive, member, NULL);
    g_free(*place);
    *place = path;
    if (opening->session)
        g_clear_pointer(&opening->session_path, g_free);
}

static void on_activated(GtkWindow *dialog, GtkListBoxRow *row)
{
    WlWindow *window = WL_WINDOW(gtk_window_get_transient_for(dialog));
    WlOpening *opening = g_object_steal_data(G_OBJECT(dialog), "opening");
    if (!opening)
        return;
    const WlChoices *choices = wl_error_choices(opening->error);
    name_member(opening, choices->archive,
                g_array_index(choices->choices, WlChoice, gtk_list_box_row_get_index(row)).name);
    g_clear_error(&opening->error);
    gtk_window_close(dialog);
    wl_window_open(window, opening);
}

static GtkWidget *new_row(const WlChoice *choice)
{
    g_autofree char *name = wl_printable(choice->name), *size = g_format_size(choice->size);
    g_autofree char *title = g_markup_escape_text(name, -1);
    g_autofree char *facts = g_strjoin(" · ", choice->format, choice->size ? size : NULL, NULL);
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", facts,
                                     "title-lines", 2, "activatable", TRUE, NULL);
    adw_action_row_add_suffix(row, g_object_new(GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION,
                                                NULL));
    return GTK_WIDGET(row);
}

static char *describe(const WlChoices *choices)
{
    g_autofree char *name = g_filename_display_basename(choices->archive);
    WlLabel count = wl_format_count(choices->choices->len);
    if (choices->choices->len <= MOST_ROWS)
        return g_strdup_printf(_("%s holds %s traces."), name, count.text);
    return g_strdup_printf(_("%s holds %s traces. These are the first %d."), name, count.text,
                           MOST_ROWS);
}

gboolean wl_archive_chooser_take(WlWindow *window, WlOpening *opening)
{
    const WlChoices *choices = wl_error_choices(opening->error);
    /* A pipe cannot be read again, and a session names its own traces. */
    if (!choices || !g_file_test(choices->archive, G_FILE_TEST_IS_REGULAR) ||
        (opening->reloads && !opening->scene))
        return FALSE;
    GtkListBox *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                                    "valign", GTK_ALIGN_START, "margin-top", 2, "margin-bottom", 4,
                                    "margin-start", 3, "margin-end", 3, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(list), "boxed-list");
    for (guint i = 0; i < MIN(choices->choices->len, MOST_ROWS); i++)
        gtk_list_box_append(list, new_row(&g_array_index(choices->choices, WlChoice, i)));

    g_autofree char *body = describe(choices);
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(window), _("Choose a Trace"), body));
    adw_message_dialog_set_extra_child(
        dialog, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "hscrollbar-policy",
                             GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                             "max-content-height", LIST_HEIGHT, "width-request", LIST_WIDTH, NULL));
    adw_message_dialog_add_response(dialog, "close", _("_Cancel"));
    g_object_set_data_full(G_OBJECT(dialog), "opening", opening, (GDestroyNotify)wl_opening_free);
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_activated), dialog);
    g_signal_connect_object(window, "document-changed", G_CALLBACK(gtk_window_close), dialog,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(list, 0)));
    return TRUE;
}
