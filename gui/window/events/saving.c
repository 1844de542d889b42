#include "events/saving.h"

#include <glib/gi18n.h>

#include "events/event-view.h"
#include "report/excerpt/excerpt.h"
#include "widgets/choosers.h"
#include "widgets/delivery.h"
#include "widgets/menus.h"

#define MOST_COPIED 20000

typedef struct {
    WlExcerpt excerpt;
    WlExcerptWriter writer;
} Order;

static void free_order(gpointer data)
{
    Order *order = data;
    if (order->excerpt.listing)
        wl_listing_free((WlListing *)order->excerpt.listing);
    wl_trace_unref((WlTrace *)order->excerpt.trace);
    g_free(order);
}

static char *save(gconstpointer data, const char *path, WlJob *job, GError **error)
{
    const Order *order = data;
    if (!wl_excerpt_save(&order->excerpt, order->writer, path, WL_REPLACE_ALL_BUT_INPUT, job,
                         error))
        return NULL;
    guint64 count = wl_excerpt_count(&order->excerpt);
    g_autofree char *name = g_filename_display_basename(path);
    return g_strdup_printf(ngettext("Saved %s event to %s", "Saved %s events to %s", count),
                           wl_format_count(count).text, name);
}

/* The selection; without one, the view. */
static WlRange range_to_cut(WlWindow *window)
{
    const WlScene *scene = wl_window_scene(window);
    return scene->selection.from != WL_NO_TIME ? scene->selection : scene->view;
}

static void start(WlWindow *window, const char *path, WlExcerptWriter writer)
{
    WlDocument *document = wl_window_document(window);
    if (!document)
        return;
    WlListing listed = wl_document_listed(document);
    Order order = {{wl_trace_ref(wl_document_trace(document)), range_to_cut(window),
                    writer == wl_excerpt_write_csv ? wl_listing_copy(&listed) : NULL},
                   writer};
    wl_deliver(GTK_WIDGET(wl_window_workspace(window)),
               (WlMaking){.stream = save, .free = free_order}, g_memdup2(&order, sizeof order),
               path);
}

static void save_dat(gpointer window, const char *path)
{
    start(window, path, wl_excerpt_write_dat);
}

static void save_chrome(gpointer window, const char *path)
{
    start(window, path, wl_excerpt_write_chrome);
}

static void save_csv(gpointer window, const char *path)
{
    start(window, path, wl_excerpt_write_csv);
}

static void ask(WlWindow *window, const char *title, const char *ending, WlChosenFunc chosen)
{
    g_autofree char *name = wl_name_after(wl_window_scene(window)->trace->path, ending);
    wl_choose_file_to_save(GTK_WINDOW(window), title, name, chosen, window);
}

static void cut(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlScene *scene = wl_window_scene(window);
    gboolean is_dat = g_str_equal(g_action_get_name(G_ACTION(action)), "cut");
    const char *title =
        scene->selection.from != WL_NO_TIME ? _("Save the Selection") : _("Save What Is in View");
    g_autoptr(GError) error = NULL;
    if (is_dat && !wl_excerpt_check_dat(scene->trace, &error))
        wl_window_toast(window, error->message);
    else if (wl_excerpt_count(&(WlExcerpt){scene->trace, range_to_cut(window), NULL}) == 0)
        wl_window_toast(window, _("There are no events in this range"));
    else
        ask(window, title, is_dat ? "-cut.dat" : ".json", is_dat ? save_dat : save_chrome);
}

static void save_list(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    ask(window, _("Save the Event List"), "-events.csv", save_csv);
}

static void copy_events(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlDocument *document = wl_window_document(window);
    guint64 first = 0, count = wl_event_view_selection(
                           WL_EVENT_VIEW(gtk_widget_get_first_child(
                               wl_workspace_page(wl_window_workspace(window), WL_PAGE_EVENTS))),
                           &first);
    if (count == 0 || count > MOST_COPIED) {
        wl_window_toast(window, count ? _("That is too much to copy. Save the list as CSV instead.")
                                      : _("Select events in the list first"));
        return;
    }
    WlListing listed = wl_document_listed(document);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (!wl_excerpt_list(&listed, first, count, "text", text, -1, NULL, &error)) {
        wl_window_toast(window, error->message);
        return;
    }
    gdk_clipboard_set_text(gtk_widget_get_clipboard(window), text->str);
    g_autofree char *notice = g_strdup_printf(
        ngettext("Copied %s event", "Copied %s events", count), wl_format_count(count).text);
    wl_window_toast(window, notice);
}

void wl_saving_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "cut", .activate = cut},
        {.name = "save-chrome", .activate = cut},
        {.name = "save-list", .activate = save_list},
        {.name = "copy-events", .activate = copy_events},
    };
    static const WlKey keys[] = {
        {"<Control><Shift>x", "win.cut", N_("Save the selection as a trace")},
        {"<Control><Shift>l", "win.save-list", N_("Save the list as CSV")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Events"), keys, G_N_ELEMENTS(keys));

    GMenu *section = wl_menu_add_section(wl_window_menu(window, WL_MENU_FILE));
    g_menu_append(section, _("Save Selection as _Trace…"), "win.cut");
    g_menu_append(section, _("Save Selection as Chrome _JSON…"), "win.save-chrome");
    g_menu_append(section, _("Save Event List as CS_V…"), "win.save-list");
    g_menu_append(wl_menu_add_section(wl_window_menu(window, WL_MENU_EDIT)), _("_Copy Events"),
                  "win.copy-events");
}
