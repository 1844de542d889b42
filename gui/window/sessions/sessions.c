/* Saving and opening session files. */
#include <glib/gi18n.h>

#include "readers/archive/path.h"
#include "session/places.h"
#include "shell/features.h"
#include "widgets/choosers.h"
#include "widgets/menus.h"
#include "widgets/recent.h"

static void write_session(gpointer window, const char *path)
{
    g_autoptr(WlSession) session = wl_session_of_scene(wl_window_scene(window));
    g_autoptr(GError) error = NULL;
    if (wl_session_write(session, path, &error))
        wl_recent_add(path);
    wl_window_toast(window, error ? error->message : _("Session saved"));
}

static void save(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *path = wl_document_trace(wl_window_document(window))->path;
    if (!wl_path_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)) {
        wl_window_toast(window, _("A session needs a trace that is in a file"));
        return;
    }
    g_autofree char *name = wl_name_after(path, WL_SESSION_SUFFIX);
    wl_choose_file_to_save(window, _("Save the Session"), name, write_session, window);
}

static WlOpening *new_opening_of_session(const char *path)
{
    WlOpening *opening = wl_opening_new(path);
    opening->session_path = g_strdup(path);
    return opening;
}

static void open_chosen(gpointer window, const char *path)
{
    wl_window_open(window, new_opening_of_session(path));
}

static void open_session(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_open(window, _("Open a Session"), open_chosen, window);
}

static void open_last(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autofree char *path = wl_place_of_last_session();
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        wl_window_toast(window, _("There is no last session yet"));
        return;
    }
    WlOpening *opening = new_opening_of_session(path);
    opening->hides_path = TRUE;
    wl_window_open(window, opening);
}

static void apply_chosen(gpointer window, const char *path)
{
    WlOpening *opening = wl_opening_new_again(wl_window_scene(window));
    opening->session_path = g_strdup(path);
    wl_window_open(window, opening);
}

static void apply_layout(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_open(window, _("Apply a Session’s Layout"), apply_chosen, window);
}

static void reset_view(GSimpleAction *action, GVariant *parameter, gpointer window)
{

    wl_window_open(window, wl_opening_new_again(wl_window_scene(window)));
}

void wl_sessions_install(WlWindow *window)
{
    static const GActionEntry always[] = {
        {.name = "open-session", .activate = open_session},
        {.name = "open-last-session", .activate = open_last},
    };
    static const GActionEntry entries[] = {
        {.name = "save-session", .activate = save},
        {.name = "apply-layout", .activate = apply_layout},
        {.name = "reset-view", .activate = reset_view},
    };
    static const WlKey keys[] = {
        {"<Control>s", "win.save-session", N_("Save the session")},
        {"<Control><Shift>o", "win.open-session", N_("Open a session")},
        {"<Control>0", "win.reset-view", N_("Reset the rows, view and filters")},
    };
    static const WlMenuItem file_items[] = {
        {N_("_Open Session…"), "win.open-session"},
        {N_("Restore _Last Session"), "win.open-last-session"},
        {N_("_Save Session…"), "win.save-session"},
        {N_("Apply a Session’s La_yout…"), "win.apply-layout"},
    };
    static const WlMenuItem view_items[] = {{N_("_Reset View"), "win.reset-view"}};
    g_action_map_add_action_entries(G_ACTION_MAP(window), always, G_N_ELEMENTS(always), window);
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Notes and Sessions"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_FILE), file_items, G_N_ELEMENTS(file_items));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_VIEW), view_items, G_N_ELEMENTS(view_items));
}
