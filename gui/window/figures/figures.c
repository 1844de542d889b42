#include "shell/features.h"

#include <glib/gi18n.h>

#include "figures/export-dialog.h"
#include "figures/figure-files.h"
#include "figures/incident.h"
#include "figures/presentation.h"
#include "widgets/appearance.h"
#include "widgets/choosers.h"

static gboolean looks_at_incident(WlWindow *window)
{
    const WlScene *scene = wl_window_scene(window);
    return wl_incident_fills_view(scene) && scene->focus->subject.start >= scene->view.from &&
           scene->focus->subject.end <= scene->view.to;
}

static WlFigure *figure_of_view(WlWindow *window)
{
    WlFigure *figure = wl_window_figure(window);
    if (looks_at_incident(window))
        wl_figure_show_incident(figure, figure->scene->focus);
    return figure;
}

static void export(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_export_dialog_open(window, looks_at_incident(window) ? WL_EXPORT_INCIDENT : WL_EXPORT_VIEW);
}

static void export_chart(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_export_dialog_open(window, WL_EXPORT_CHART);
}

static void copy(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_deliver_to_clipboard(window, figure_of_view(window));
}

/* A report is of the whole trace, and for paper. */
static void write_report(gpointer window, const char *path)
{
    WlFigure *figure = wl_window_figure(window);
    figure->scene->view = wl_scene_whole(figure->scene);
    if (figure->paper != WL_PAPER_GREYSCALE)
        figure->paper = WL_PAPER_LIGHT;
    wl_deliver_report(window, figure, path);
}

static void export_report(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autoptr(WlFigure) figure = wl_window_figure(window);
    g_autofree char *name = wl_suggest_file_name(figure, _("report"), WL_FORMAT_PDF);
    wl_choose_file_to_save(window, _("Save the Report"), name, write_report, window);
}

static WlFigure *for_screen(WlFigure *figure)
{
    wl_paper_parse(wl_current_theme()->name, &figure->paper);
    return figure;
}

static void present(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_presentation_open(window, for_screen(figure_of_view(window)),
                         for_screen(wl_window_figure(window)));
}

void wl_figures_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "export", .activate = export},
        {.name = "export-chart", .activate = export_chart},
        {.name = "export-report", .activate = export_report},
        {.name = "copy-figure", .activate = copy},
        {.name = "present", .activate = present},
    };
    static const WlKey keys[] = {
        {"<Control><Shift>c", "win.copy-figure", N_("Copy as a figure")},
        {"F5", "win.present", N_("Present")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Figures"), keys, G_N_ELEMENTS(keys));
    wl_presentation_list_keys();
    g_menu_append(wl_window_menu(window, WL_MENU_FILE), _("Export Report…"), "win.export-report");
    g_menu_append(wl_window_menu(window, WL_MENU_EDIT), _("Copy as Figure"), "win.copy-figure");
    g_menu_append(wl_window_menu(window, WL_MENU_VIEW), _("Present"), "win.present");
}
