#include "events/saving.h"

#include <glib/gi18n.h>

#include "background.h"
#include "document.h"
#include "events/event-view.h"
#include "report/excerpt/excerpt.h"
#include "widgets/choosers.h"
#include "widgets/menus.h"

#define MOST_COPIED 20000
#define PROGRESS_INTERVAL_MS 200

typedef struct {
    WlExcerpt excerpt;
    WlExcerptWriter writer;
    char *path;
    GError *error;
} Request;

/* Lives as long as the window. */
typedef struct {
    WlWindow *window;
    WlBackground *running;
    guint timer;
    AdwToast *toast; /* Only once saving takes a while. */
    GtkProgressBar *progress;
} Saving;

static void stop_saving(Saving *saving)
{
    wl_background_cancel(&saving->running);
    g_clear_handle_id(&saving->timer, g_source_remove);
    g_autoptr(AdwToast) toast = g_steal_pointer(&saving->toast);
    if (toast) {
        g_signal_handlers_disconnect_by_data(toast, saving);
        adw_toast_dismiss(toast);
    }
}

/* With its close button, which hides the progress, while the work goes on. */
static void on_dismissed(Saving *saving)
{
    g_clear_handle_id(&saving->timer, g_source_remove);
    g_signal_handlers_disconnect_by_data(saving->toast, saving);
    g_clear_object(&saving->toast);
}

static void open_toast(Saving *saving)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    saving->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
    gtk_box_append(GTK_BOX(box), gtk_label_new(_("Saving…")));
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(saving->progress));
    saving->toast =
        g_object_ref(wl_window_offer(saving->window, "", _("_Cancel"), "win.stop-saving"));
    adw_toast_set_timeout(saving->toast, 0);
    adw_toast_set_custom_title(saving->toast, box);
    g_signal_connect_swapped(saving->toast, "dismissed", G_CALLBACK(on_dismissed), saving);
}

static gboolean show_progress(gpointer data)
{
    Saving *saving = data;
    if (!saving->toast)
        open_toast(saving);
    gtk_progress_bar_set_fraction(saving->progress, wl_background_progress(saving->running));
    return G_SOURCE_CONTINUE;
}

static void free_saving(gpointer saving)
{
    stop_saving(saving);
    g_free(saving);
}

static void free_request(gpointer data)
{
    Request *request = data;
    if (request->excerpt.listing)
        wl_listing_free((WlListing *)request->excerpt.listing);
    wl_trace_unref((WlTrace *)request->excerpt.trace);
    g_clear_error(&request->error);
    g_free(request->path);
    g_free(request);
    g_application_release(g_application_get_default());
}

static gpointer save(gpointer input, WlJob *job)
{
    Request *request = input;
    wl_excerpt_save(&request->excerpt, request->writer, request->path, WL_REPLACE_ALL_BUT_INPUT,
                    job, &request->error);
    return request;
}

static void report(gpointer owner, gpointer result)
{
    Saving *saving = owner;
    const Request *request = result;
    guint64 count = wl_excerpt_count(&request->excerpt);
    g_autofree char *name = g_filename_display_basename(request->path);
    g_autofree char *text =
        request->error
            ? g_strdup_printf(_("Cannot save %s: %s"), name, request->error->message)
            : g_strdup_printf(ngettext("Saved %s event to %s", "Saved %s events to %s", count),
                              wl_format_count(count).text, name);
    stop_saving(saving);
    wl_window_toast(saving->window, text);
}

/* The selection; without one, the view. */
static WlRange range_to_cut(WlWindow *window)
{
    const WlScene *scene = wl_window_scene(window);
    return scene->selection.from != WL_NO_TIME ? scene->selection : scene->view;
}

static Saving *saving_of(gpointer window)
{
    return g_object_get_data(window, "saving");
}

static void start(WlWindow *window, const char *path, WlExcerptWriter writer)
{
    static const WlWork work = {save, report, free_request, NULL};
    Saving *saving = saving_of(window);
    if (!saving)
        return;
    WlDocument *document = wl_window_document(window);
    WlListing listed = wl_document_listed(document);
    Request request = {{wl_trace_ref(wl_document_trace(document)), range_to_cut(window),
                        writer == wl_excerpt_write_csv ? wl_listing_copy(&listed) : NULL},
                       writer,
                       g_strdup(path),
                       NULL};
    /* If the window closes meanwhile, the unfinished file still has to be removed. */
    g_application_hold(g_application_get_default());
    wl_background_start(&saving->running, &work, g_memdup2(&request, sizeof request), saving);
    saving->timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, saving);
}

static void cancel(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    if (!saving_of(window)->running)
        return;
    stop_saving(saving_of(window));
    wl_window_toast(window, _("Saving was cancelled"));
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
    if (saving_of(window)->running) {
        wl_window_offer(window, _("Another file is still being saved"), _("_Cancel"),
                        "win.stop-saving");
        return;
    }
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

static void stop(GObject *window)
{
    g_object_set_data(window, "saving", NULL);
}

void wl_saving_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "cut", .activate = cut},
        {.name = "save-chrome", .activate = cut},
        {.name = "save-list", .activate = save_list},
        {.name = "stop-saving", .activate = cancel},
        {.name = "copy-events", .activate = copy_events},
    };
    static const WlKey keys[] = {
        {"<Control><Shift>x", "win.cut", N_("Save the selection as a trace")},
        {"<Control><Shift>l", "win.save-list", N_("Save the list as CSV")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Events"), keys, G_N_ELEMENTS(keys));
    g_object_set_data_full(G_OBJECT(window), "saving",
                           g_memdup2(&(Saving){.window = window}, sizeof(Saving)), free_saving);
    g_signal_connect(window, "unrealize", G_CALLBACK(stop), NULL);

    GMenu *section = wl_menu_add_section(wl_window_menu(window, WL_MENU_FILE));
    g_menu_append(section, _("Save Selection as _Trace…"), "win.cut");
    g_menu_append(section, _("Save Selection as Chrome _JSON…"), "win.save-chrome");
    g_menu_append(section, _("Save Event List as CS_V…"), "win.save-list");
    g_menu_append(wl_menu_add_section(wl_window_menu(window, WL_MENU_EDIT)), _("_Copy Events"),
                  "win.copy-events");
}
