#include "parts.h"

#include <glib/gi18n.h>

#include "choosers.h"
#include "figures/figure.h"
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

void wl_figures_install(WlWindow *window)
{
    static const GActionEntry entries[] = {{.name = "export", .activate = export}};
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
}
