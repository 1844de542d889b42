#include "client/arguments.h"

#include "client/presets.h"
#include "common/language.h"

#include <string.h>

/* It must fit into one message to the server, and into one word of a remote command line. */
#define MAX_SCRIPT_SIZE 100000

static const WlSetting *find_option(const char *option)
{
    if (option[1] == '-')
        return wl_setting_find(option + 2);
    const WlSetting *setting = wl_settings;
    while (setting->letter != option[1])
        setting++;
    return setting;
}

static gboolean on_setting(const char *option, const char *value, gpointer setup, GError **error)
{
    return wl_setup_set(setup, find_option(option)->key, value ? value : "true", error);
}

static gboolean on_event_detail(const char *option, const char *value, gpointer data,
                                GError **error)
{
    WlSetup *setup = data;
    if (setup->events->len == 0)
        return wl_fail_usage(error, _("%s applies to the -e before it"), option);
    g_autofree char *detail =
        g_strconcat(setup->events->pdata[setup->events->len - 1], "=", value, NULL);
    gboolean is_filter = g_str_equal(option, "-f") || g_str_equal(option, "--filter");
    return wl_setup_set(setup, is_filter ? "event-filter" : "event-trigger", detail, error);
}

static void add_option(GOptionGroup *group, const char *name, char letter, GOptionArgFunc handler,
                       const char *help, const char *argument)
{
    /* FILENAME leaves the bytes alone, whatever the locale. */
    int flags = argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
    const GOptionEntry entries[] = {{name, letter, flags | (help ? 0 : G_OPTION_FLAG_HIDDEN),
                                     G_OPTION_ARG_CALLBACK, handler, help ? _(help) : NULL,
                                     argument ? _(argument) : NULL},
                                    G_OPTION_ENTRY_NULL};
    g_option_group_add_entries(group, entries);
}

static GOptionContext *new_context(gboolean is_check, WlSetup *setup)
{
    GOptionContext *context =
        g_option_context_new(is_check ? _("[PATTERN]") : _("[-- COMMAND...]"));
    g_option_context_set_summary(
        context, is_check ? _("Say what this kernel can trace, and what would let it trace more.")
                          : _("Record a kernel trace until the duration is over, the command ends "
                              "or Ctrl+C is pressed."));
    g_option_context_set_strict_posix(context, !is_check);

    GOptionGroup *main_group = g_option_group_new(NULL, NULL, NULL, setup, NULL);
    GOptionGroup *what = main_group;
    g_option_context_set_main_group(context, main_group);
    if (is_check) {
        what = g_option_group_new("trace", _("The set-up for --overhead:"),
                                  _("Show the options that describe a set-up"), setup, NULL);
        g_option_context_add_group(context, what);
    }
    for (const WlSetting *setting = wl_settings; setting->key; setting++) {
        if (setting->group != WL_GROUP_WHAT && setting->group != WL_GROUP_BOTH &&
            is_check != (setting->group == WL_GROUP_CHECK))
            continue;
        add_option(setting->group == WL_GROUP_WHAT ? what : main_group, setting->key,
                   setting->letter, on_setting, setting->help, setting->argument);
        if (setting->letter == 'e') {
            add_option(what, "filter", 'f', on_event_detail,
                       N_("A kernel filter for the -e before it: 'prev_prio < 100'"), N_("FILTER"));
            add_option(what, "trigger", 'R', on_event_detail,
                       N_("A kernel trigger for the -e before it: 'traceoff if irq == 9'"),
                       N_("TRIGGER"));
        }
    }
    return context;
}

static gboolean read_bpftrace_script(WlSetup *setup, GError **error)
{
    g_autofree char *program = NULL;
    gsize size;
    if (!g_file_get_contents(setup->bpftrace_file, &program, &size, error))
        return FALSE;
    if (size == 0 || size > MAX_SCRIPT_SIZE || strlen(program) != size)
        return wl_fail_run(error, _("%s is not a bpftrace script of up to %d bytes"),
                           setup->bpftrace_file, MAX_SCRIPT_SIZE);
    return wl_setup_set(setup, "bpftrace-program", program, error);
}

/* Presets go first, wherever they stand, so that the command line overrides them. */
static gboolean combine(const WlSetup *typed, gboolean traces, WlSetup *setup, GError **error)
{
    for (guint i = 0; i < typed->presets->len; i++)
        if (!wl_preset_load(typed->presets->pdata[i], setup, error))
            return FALSE;
    if (traces && !typed->presets->len && !typed->events->len && !typed->tracer &&
        !wl_preset_load("latency", setup, error))
        return FALSE;
    for (guint i = 0; i < typed->assignments->len; i++) {
        const WlAssignment *given = &g_array_index(typed->assignments, WlAssignment, i);
        if (!wl_setup_set(setup, given->setting->key, given->value, error))
            return FALSE;
    }
    return !setup->bpftrace_file || read_bpftrace_script(setup, error);
}

static gboolean finish_check(WlSetup *setup, GStrv words, GError **error)
{
    gboolean searches = setup->list_events || setup->list_fields || setup->list_functions;
    if (g_strv_length(words) > (searches ? 1 : 0))
        return wl_fail_usage(error, _("only --events, --fields and --functions take a pattern"));
    if (setup->overhead && (setup->counters->len || setup->bpftrace_program || setup->only_command))
        return wl_fail_usage(error, _("--overhead does not measure --counters, --bpftrace or -F"));
    return !*words || wl_setup_set(setup, "search", *words, error);
}

static gboolean finish_record(WlSetup *setup, GStrv command, GError **error)
{
    if (*command && setup->attach)
        return wl_fail_usage(error, _("--attach takes the place of a command"));
    if (!*command && !setup->save_preset &&
        ((setup->only_command && !setup->attach) || setup->user || setup->marker_fd))
        return wl_fail_usage(error, _("-F, --user and --marker-fd need a command"));
    if (*command && (setup->extract || setup->save_preset))
        return wl_fail_usage(error, _("--extract and --save-preset run no command"));
    return setup->output ||
           wl_setup_set(setup, "output", setup->n_catches ? "catches" : "trace.dat", error);
}

gboolean wl_arguments_parse(char **argv, WlSetup *setup, GStrv *command, GError **error)
{
    gboolean is_check = g_str_equal(argv[0], "check");
    g_autoptr(WlSetup) typed = wl_setup_new();
    g_autoptr(GOptionContext) context = new_context(is_check, typed);
    g_auto(GStrv) words = g_strdupv(argv);
    gboolean parsed = g_option_context_parse_strv(context, &words, error);
    if (typed->supervised) {
        wl_setup_set(typed, "json", "true", NULL);
        typed->pkexec = typed->watch_stdin = TRUE;
    }
    /* Known early, so that even a usage error is reported in the form that was asked for. */
    setup->json = typed->json;
    setup->pkexec = typed->pkexec;
    setup->watch_stdin = typed->watch_stdin;
    /* If parsing failed before the language was known, it is repeated for a translated error. */
    if (wl_language_settle(typed) && !parsed) {
        g_clear_error(error);
        return wl_arguments_parse(argv, setup, command, error);
    }
    if (!parsed)
        return FALSE;

    *command = g_strdupv(words + (g_strcmp0(words[1], "--") == 0 ? 2 : 1));
    return combine(typed, is_check ? typed->overhead : !typed->extract, setup, error) &&
           (is_check ? finish_check : finish_record)(setup, *command, error) &&
           wl_setup_validate(setup, error);
}
