#include "events/saving.h"

#include <glib/gi18n.h>

#include "background.h"
#include "choosers.h"
#include "events/event-view.h"
#include "events/filters.h"
#include "excerpt/event-lines.h"
#include "excerpt/excerpt.h"
#include "menus.h"

#define MOST_COPIED 20000

typedef struct {
    WlExcerpt excerpt;
    WlExcerptWriter writer;
    char *path;
    GError *error;
} Request;

/* Lives as long as the window. */
typedef struct {
    WlBackground *running;
} Saving;

static void free_saving(gpointer data)
{
    Saving *saving = data;
    wl_background_cancel(&saving->running);
    g_free(saving);
}

static void free_request(gpointer data)
{
    Request *request = data;
    if (request->excerpt.events)
        wl_event_set_unref((WlEventSet *)request->excerpt.events);
    wl_trace_unref((WlTrace *)request->excerpt.trace);
    g_clear_error(&request->error);
    g_free(request->path);
    g_free(request);
}

static gpointer save(gpointer input, WlJob *job)
{
    Request *request = input;
    wl_excerpt_save(&request->excerpt, request->writer, request->path, job, &request->error);
    return request;
}

static void report(gpointer window, gpointer result)
{
    const Request *request = result;
    guint64 count = wl_excerpt_count(&request->excerpt);
    g_autofree char *name = g_filename_display_basename(request->path);
    g_autofree char *text =
        request->error
            ? g_strdup_printf(_("Cannot save %s: %s"), name, request->error->message)
            : g_strdup_printf(ngettext("Saved %s event to %s", "Saved %s events to %s", count),
                              wl_format_count(count).text, name);
    wl_window_toast(window, text);
}

/* The selection; without one, the view. */
static WlRange range_to_cut(WlWindow *window)
{
    const WlScene *scene = wl_document_scene(wl_window_document(window));
    return scene->selection.from != WL_NO_TIME ? scene->selection : scene->view;
}

static Saving *saving_of(gpointer window)
{
    return g_object_get_data(window, "saving");
}

static void start(WlWindow *window, const char *path, WlExcerptWriter writer)
{
    static const WlWork work = {save, report, free_request, NULL};
    if (!saving_of(window))
        return;
    if (saving_of(window)->running) {
        wl_window_toast(window, _("Another file is still being saved"));
        return;
    }
    WlDocument *document = wl_window_document(window);
    gboolean is_list = writer == wl_excerpt_write_csv;
    const WlEventSet *listed = is_list ? wl_filters_listed(wl_filters_of(document)) : NULL;
    Request request = {{wl_trace_ref(wl_document_trace(document)),
                        is_list ? WL_ALL_TIME : range_to_cut(window),
                        listed ? wl_event_set_ref(listed) : NULL},
                       writer,
                       g_strdup(path),
                       NULL};
    wl_background_start(&saving_of(window)->running, &work, g_memdup2(&request, sizeof request),
                        window);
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
    g_autofree char *stem =
        g_filename_display_basename(wl_document_trace(wl_window_document(window))->path);
    char *dot = strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, ending, NULL);
    wl_choose_file_to_save(GTK_WINDOW(window), title, name, chosen, window);
}

static void cut(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlScene *scene = wl_document_scene(wl_window_document(window));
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
    const WlTrace *trace = wl_document_trace(document);
    guint64 first = 0,
            count = wl_event_view_selection(
                g_object_get_data(G_OBJECT(wl_window_workspace(window)), "event-view"), &first);
    if (count == 0 || count > MOST_COPIED) {
        wl_window_toast(window, count ? _("That is too much to copy. Save the list as CSV instead.")
                                      : _("Select events in the list first"));
        return;
    }
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlCursor) cursor =
        wl_cursor_new_in(trace, wl_filters_listed(wl_filters_of(document)), first);
    g_autoptr(GString) text = g_string_new(NULL);
    WlEventRef ref;
    for (guint64 i = 0; i < count && wl_cursor_next(cursor, &ref); i++) {
        WlEventLine line;
        wl_event_line_read(&line, trace, decoder, ref);
        wl_line_format_find("text")->append(text, &line);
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
        {.name = "copy-events", .activate = copy_events},
    };
    static const WlKey keys[] = {
        {"<Control><Shift>x", "win.cut", N_("Save the selection as a trace")},
        {"<Control><Shift>l", "win.save-list", N_("Save the list as CSV")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Events"), keys, G_N_ELEMENTS(keys));
    g_object_set_data_full(G_OBJECT(window), "saving", g_new0(Saving, 1), free_saving);
    g_signal_connect(window, "unrealize", G_CALLBACK(stop), NULL);

    GMenu *section = wl_menu_add_section(wl_window_menu(window, WL_MENU_FILE));
    g_menu_append(section, _("Save Selection as _Trace…"), "win.cut");
    g_menu_append(section, _("Save Selection as Chrome _JSON…"), "win.save-chrome");
    g_menu_append(section, _("Save Event List as CS_V…"), "win.save-list");
    g_menu_append(wl_menu_add_section(wl_window_menu(window, WL_MENU_EDIT)), _("_Copy Events"),
                  "win.copy-events");
}
