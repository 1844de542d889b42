#include "figures/figures.h"

#include <glib/gi18n.h>

#include "choosers.h"
#include "figure.h"
#include "picture.h"

static void write_figure(gpointer window, const char *path)
{
    g_autoptr(WlScene) scene = wl_scene_copy(wl_document_scene(wl_window_document(window)));
    g_autoptr(GError) error = NULL;
    WlFigure figure = {1920, 0, wl_current_theme()};
    wl_window_toast(window, wl_figure_write_png(&figure, scene, path, &error) ? _("Figure saved")
                                                                              : error->message);
}

static void export(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_save(window, _("Export the View"), "timeline.png", write_figure, window);
}

static void enable(GSimpleAction *action)
{
    g_simple_action_set_enabled(action, TRUE);
}

void wl_figures_install(WlWindow *window)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new("export", NULL);
    g_simple_action_set_enabled(action, FALSE);
    g_signal_connect(action, "activate", G_CALLBACK(export), window);
    g_signal_connect_object(window, "document-changed", G_CALLBACK(enable), action,
                            G_CONNECT_SWAPPED);
    g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
}
