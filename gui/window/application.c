#include "application.h"

#include <glib/gi18n.h>

#include "base/cpu-list.h"
#include "base/error.h"
#include "base/program.h"
#include "base/text.h"
#include "window.h"

#define EXIT_USAGE 2

typedef struct {
    GStrv files, tasks;
    char *cpu_list, *at_text;
    GArray *cpus;
    WlTime at;
} Arguments;

static void clear_arguments(Arguments *arguments)
{
    g_strfreev(arguments->files);
    g_strfreev(arguments->tasks);
    g_free(arguments->cpu_list);
    g_free(arguments->at_text);
    g_array_unref(arguments->cpus);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static gboolean parse_arguments(char **argv, Arguments *arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->tasks,
         N_("Add a row for this name or thread id; may be repeated"), "T"},
        {"cpu", 0, 0, G_OPTION_ARG_STRING, &arguments->cpu_list,
         N_("Show only these CPUs, such as 1,4-7"), "LIST"},
        {"at", 0, 0, G_OPTION_ARG_STRING, &arguments->at_text, N_("Start at this time"), "SECONDS"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->files, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(_("[FILE…]"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    g_auto(GStrv) copy = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &copy, error))
        return FALSE;
    if (arguments->cpu_list && !wl_parse_cpu_list(arguments->cpu_list, arguments->cpus))
        return wl_fail(error, WL_ERROR_INVALID, _("“%s” is not a list of CPUs, such as 1,4-7"),
                       arguments->cpu_list);
    if (arguments->at_text && !wl_parse_seconds(arguments->at_text, &arguments->at))
        return wl_fail(error, WL_ERROR_INVALID, _("“%s” is not a time in seconds"),
                       arguments->at_text);
    return TRUE;
}

static void show_about(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    adw_show_about_window(
        gtk_application_get_active_window(application), "application-name", "Wakeline",
        "application-icon", WL_APP_ID, "version", WL_VERSION, "comments",
        _("Record Linux kernel traces, and see when and why a thread was late."), NULL);
}

static void quit(GSimpleAction *action, GVariant *parameter, gpointer application)
{
    g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
    for (GList *window = windows; window; window = window->next)
        gtk_window_close(window->data);
}

static void change_style(GSimpleAction *action, GVariant *value, gpointer application)
{
    const char *style = g_variant_get_string(value, NULL);
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       g_str_equal(style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                       : g_str_equal(style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                     : ADW_COLOR_SCHEME_DEFAULT);
    g_simple_action_set_state(action, value);
}

static void on_startup(GtkApplication *application)
{
    static const GActionEntry entries[] = {
        {.name = "about", .activate = show_about},
        {.name = "quit", .activate = quit},
        {.name = "style", .parameter_type = "s", .state = "'system'", .change_state = change_style},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(application), entries, G_N_ELEMENTS(entries),
                                    application);
    gtk_window_set_default_icon_name(WL_APP_ID);
}

static void on_activate(GtkApplication *application, const Arguments *arguments)
{
    if (!arguments->files)
        gtk_window_present(GTK_WINDOW(wl_window_new(application)));
    for (GStrv file = arguments->files; file && *file; file++) {
        WlOpening *opening = wl_opening_new(*file);
        opening->tasks = g_strdupv(arguments->tasks);
        opening->cpus = g_array_ref(arguments->cpus);
        opening->at = arguments->at;
        WlWindow *window = wl_window_new(application);
        wl_window_open(window, opening);
        gtk_window_present(GTK_WINDOW(window));
    }
}

int wl_application_run(int argc, char **argv)
{
    wl_program_init();
    g_set_prgname("wakeline");
    g_set_application_name("Wakeline");
    g_auto(Arguments) arguments = {.cpus = g_array_new(FALSE, FALSE, sizeof(guint32)),
                                   .at = WL_NO_TIME};
    g_autoptr(GError) error = NULL;
    if (!parse_arguments(argv, &arguments, &error)) {
        g_autofree char *message = wl_printable(error->message);
        g_printerr(_("wakeline: %s\nTry “wakeline --help”.\n"), message);
        return EXIT_USAGE;
    }
    if (!gtk_init_check()) {
        g_printerr(_("wakeline: There is no display for the window. “wakeline --help” lists the "
                     "commands that need none.\n"));
        return EXIT_FAILURE;
    }

    /* Each trace has a process of its own, so that closing a large one gives its memory back. */
    g_autoptr(AdwApplication) application =
        adw_application_new(WL_APP_ID, G_APPLICATION_NON_UNIQUE);
    g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), &arguments);
    return g_application_run(G_APPLICATION(application), MIN(argc, 1), argv);
}
