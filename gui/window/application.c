#include "application.h"

#include <glib/gi18n.h>

#include "arguments.h"
#include "base/out-of-memory.h"
#include "base/program.h"
#include "base/text.h"
#include "shell/preferences.h"
#include "shell/window.h"
#include "widgets/settings.h"

#define EXIT_USAGE 2

static void show_about(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    adw_show_about_window(
        gtk_application_get_active_window(application), "application-name", "Wakeline",
        "application-icon", WL_APP_ID, "version", WL_VERSION, "comments",
        _("Record Linux kernel traces, and see when and why a thread was late."), NULL);
}

static void show_help(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autofree char *manual = wl_program_data_path("doc/wakeline/docs");
    g_autofree char *page = g_build_filename(manual, "first-hunt.md", NULL);
    g_autofree char *uri = g_filename_to_uri(page, NULL, NULL);
    gtk_show_uri(gtk_application_get_active_window(application), uri, GDK_CURRENT_TIME);
}

static void show_preferences(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    wl_preferences_open(gtk_application_get_active_window(application));
}

static void quit(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *window = windows; window; window = window->next)
        gtk_window_close(window->data);
}

static void apply_style(GSettings *settings)
{
    g_autofree char *style = g_settings_get_string(settings, "style");
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                       : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                     : ADW_COLOR_SCHEME_DEFAULT);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry entries[] = {
        {.name = "about", .activate = show_about},
        {.name = "help", .activate = show_help},
        {.name = "preferences", .activate = show_preferences},
        {.name = "quit", .activate = quit},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries),
                                    application);
    g_signal_connect(wl_settings(), "changed::style", G_CALLBACK(apply_style), NULL);
    apply_style(wl_settings());
    gtk_window_set_default_icon_name(WL_APP_ID);
}

static void on_activate(GtkApplication *application, GPtrArray *openings)
{
    do {
        WlWindow *window = wl_window_new(application);
        if (openings->len > 0)
            wl_window_open(window, g_ptr_array_steal_index(openings, 0));
        gtk_window_present(GTK_WINDOW(window));
    } while (openings->len > 0);
}

int wl_application_run(int argc, char **argv)
{
    wl_program_init();
    wl_exit_when_out_of_memory();
    g_set_prgname("wakeline");
    g_set_application_name("Wakeline");
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) openings = wl_arguments_parse(argv, &error);
    if (!openings) {
        g_autofree char *message = wl_printable(error->message);
        g_printerr(_("wakeline: %s\nTry “wakeline --help”.\n"), message);
        return EXIT_USAGE;
    }
    g_autoptr(GSettings) settings = wl_settings_load(&error);
    if (!settings) {
        g_printerr("wakeline: %s\n", error->message);
        return EXIT_FAILURE;
    }
    if (!gtk_init_check()) {
        g_printerr(_("wakeline: There is no display for the window. “wakeline --help” lists the "
                     "commands that need none.\n"));
        return EXIT_FAILURE;
    }

    /* Each start is a process of its own, so that closing a large trace frees its memory. */
    g_autoptr(AdwApplication) application =
        adw_application_new(WL_APP_ID, G_APPLICATION_NON_UNIQUE);
    g_object_set_data(G_OBJECT(application), "settings", settings);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), openings);
    return g_application_run(G_APPLICATION(application), MIN(argc, 1), argv);
}
