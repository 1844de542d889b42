/* The action that opens a source file beside the timeline, and the key that closes it. */
#include "shell/features.h"
#include "source/source-pane.h"

static gboolean on_escape(GtkWidget *workspace, GVariant *arguments, gpointer pane)
{
    return wl_source_pane_close(pane);
}

static GtkWidget *add_pane(WlWorkspace *workspace)
{
    GtkWidget *pane = g_object_new(WL_TYPE_SOURCE_PANE, NULL);
    wl_workspace_set_aside(workspace, pane);
    /* Added last, it is asked before the timeline's Escape, which would clear the explanation. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                         gtk_callback_action_new(on_escape, pane, NULL)));
    gtk_widget_add_controller(GTK_WIDGET(workspace), keys);
    return pane;
}

static void show_source(GSimpleAction *action, GVariant *place, gpointer window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    GtkWidget *pane = wl_workspace_aside(workspace);
    const char *file;
    int line;
    g_variant_get(place, "(&si)", &file, &line);
    wl_source_pane_open(WL_SOURCE_PANE(pane ? pane : add_pane(workspace)),
                        wl_window_scene(window)->trace->path, file, MAX(line, 1));
}

void wl_source_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "show-source", .activate = show_source, .parameter_type = "(si)"},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
}
