/* Attaches the list, its details, search and filters to the window. */
#include <glib/gi18n.h>

#include "events/chips.h"
#include "events/details.h"
#include "events/event-menu.h"
#include "events/event-view.h"

#include "events/plots.h"
#include "events/pointer-line.h"
#include "events/saving.h"
#include "events/search-bar.h"
#include "shell/features.h"
#include "widgets/menus.h"

static WlSearchBar *search_bar_of(gpointer window)
{
    return wl_workspace_bar(wl_window_workspace(window), WL_TYPE_SEARCH_BAR);
}

static void add_filter(GSimpleAction *action, GVariant *expression, gpointer window)
{
    wl_document_add_filter(wl_window_document(window), "both",
                           g_variant_get_string(expression, NULL));
}

static void edit_filter(GSimpleAction *action, GVariant *index, gpointer window)
{
    wl_search_bar_edit_filter(search_bar_of(window), g_variant_get_uint32(index));
}

static void clear_filters(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_document_clear_filters(wl_window_document(window));
}

static void pick_filter(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_search_bar_open_picker(search_bar_of(window));
}

static void find(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_search_bar_open(search_bar_of(window));
}

static void find_again(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_search_bar_step(search_bar_of(window),
                       g_str_equal(g_action_get_name(G_ACTION(action)), "find-next"));
    wl_workspace_show_page(wl_window_workspace(window), WL_PAGE_EVENTS);
}

static void show_details(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_workspace_show_page(wl_window_workspace(window), WL_PAGE_DETAILS);
}

static void new_plot(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_plot_dialog_show(window);
}

static void populate_menu(WlTimeline *timeline, GMenu *menu, const WlHit *hit, const WlRow *row)
{
    wl_event_menu_extend_timeline(menu, wl_document_scene(wl_timeline_document(timeline)), hit,
                                  row);
}

static void attach(WlWindow *window, GtkToggleButton *toggle)
{
    WlDocument *document = wl_window_document(window);
    WlWorkspace *workspace = wl_window_workspace(window);
    WlTimeline *timeline = wl_workspace_timeline(workspace);
    g_autoptr(WlSearch) search = wl_search_new(document);
    WlSearchBar *bar = wl_search_bar_new(document, search, toggle, GTK_WIDGET(timeline));

    gtk_widget_set_sensitive(GTK_WIDGET(toggle), TRUE);
    wl_workspace_add_bar(workspace, GTK_WIDGET(bar));
    wl_workspace_add_bar(workspace, wl_chips_new(document));
    GtkWidget *list = wl_event_list_new(document, search);

    wl_workspace_add_page(workspace, WL_PAGE_PLOTS, _("Plots"), wl_plots_page_new(document));
    wl_workspace_add_page(workspace, WL_PAGE_EVENTS, _("Events"), list);
    wl_workspace_add_page(workspace, WL_PAGE_DETAILS, _("Details"), wl_details_new(document));
    wl_timeline_add_pointer_line(timeline, wl_workspace_pointer_line(workspace));
    g_signal_connect(timeline, "populate-menu", G_CALLBACK(populate_menu), NULL);
}

static void fill_menu(GMenu *menu)
{
    GMenu *section = wl_menu_add_section(menu);
    g_menu_append(section, _("_Search or Filter…"), "win.find");
    g_menu_append(section, _("_Next Match"), "win.find-next");
    g_menu_append(section, _("_Previous Match"), "win.find-previous");
    section = wl_menu_add_section(menu);
    g_menu_append(section, _("C_hoose Events, Tasks or CPUs…"), "win.pick-filter");
    g_menu_append(section, _("C_lear Filters"), "win.clear-filters");
}

void wl_events_install(WlWindow *window)
{
    static const GActionEntry entries[] = {

        {.name = "add-filter", .activate = add_filter, .parameter_type = "s"},
        {.name = "edit-filter", .activate = edit_filter, .parameter_type = "u"},
        {.name = "clear-filters", .activate = clear_filters},
        {.name = "pick-filter", .activate = pick_filter},
        {.name = "find", .activate = find},
        {.name = "find-next", .activate = find_again},
        {.name = "find-previous", .activate = find_again},
        {.name = "new-plot", .activate = new_plot},
        {.name = "show-details", .activate = show_details},
    };
    static const WlKey keys[] = {
        {"<Control>f", "win.find", N_("Search or filter")},
        {"<Control>g F3", "win.find-next", N_("Next match")},
        {"<Control><Shift>g <Shift>F3", "win.find-previous", N_("Previous match")},
        {"<Control><Shift>f", "win.pick-filter", N_("Choose events, tasks or CPUs")},
        {"<Control><Shift>k", "win.clear-filters", N_("Clear the filters")},
        {"<Control><Shift>n", "win.new-plot", N_("New plot")},
        {"<Alt>Return", "win.show-details", N_("Details of the selected event")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Events"), keys, G_N_ELEMENTS(keys));
    wl_search_bar_list_keys();
    wl_event_view_list_keys();
    fill_menu(wl_window_menu(window, WL_MENU_EDIT));
    GMenu *section = wl_menu_add_section(wl_window_menu(window, WL_MENU_VIEW));
    g_menu_append(section, _("Event _Details"), "win.show-details");
    g_menu_append(section, _("New _Plot…"), "win.new-plot");
    wl_saving_install(window);

    GtkWidget *toggle =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "icon-name", "system-search-symbolic", "tooltip-text",
                     _("Search or filter"), "sensitive", FALSE, NULL);

    wl_window_add_header_button(window, toggle);
    g_signal_connect(window, "document-changed", G_CALLBACK(attach), toggle);
}
