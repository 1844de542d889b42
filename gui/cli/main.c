#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#include "base/program.h"
#include "commands.h"
#include "events/later-symbols.h"

static WlExit hand_over(const char *program, char **arguments)
{
    g_autofree char *path = wl_program_path(program);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    execv(path, argv);
    return wl_command_fail(_("Cannot run %s: %s"), path, g_strerror(errno));
}

static WlExit capture_command(char **argv)
{
    return hand_over("wakeline-record", argv);
}

static const struct {
    const char *name, *operands, *summary;
    WlExit (*run)(char **argv);
} commands[] = {
    {"info", N_("FILE"), N_("Say what a trace holds"), wl_info_command},
    {"events", N_("FILE"), N_("List its events"), wl_events_command},
    {"latency", N_("FILE"), N_("List each task’s scheduling latency"), wl_latency_command},
    {"problems", N_("FILE…"), N_("Say what made threads late, and what to change"),
     wl_problems_command},
    {"incidents", N_("FILE"), N_("List the times when a thread was late"), wl_incidents_command},
    {"explain", N_("FILE"), N_("Say why a thread was late"), wl_explain_command},
    {"stats", N_("FILE"), N_("Add up time by task, CPU, marker and more"), wl_stats_command},
    {"compare", N_("BEFORE AFTER"), N_("Say what changed between two traces"), wl_compare_command},
    {"query", N_("FILE SQL"), N_("Ask a question in SQL"), wl_query_command},
    {"export", N_("FILE -o OUT"), N_("Draw a figure"), wl_export_command},
    {"cut", N_("FILE -o OUT.dat"), N_("Save a range as a trace, or as Chrome JSON"),
     wl_cut_command},
    {"record", N_("[-- COMMAND…]"), N_("Record a trace"), capture_command},
    {"check", NULL, N_("Say what this kernel can trace"), capture_command},
};

static void print_help(void)
{
    printf("%s\n\n", _("Record and show Linux kernel traces."));
    printf("  wakeline %s\n%37s%s\n", _("[FILE…] [--task T] [--cpu LIST] [--at SECONDS]"), "",
           _("Open the window"));
    printf("%37s%s\n", "", _("It also takes --from, --to, --pid, -a FILE, -s SESSION and -l"));
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *operands = commands[i].operands ? _(commands[i].operands) : NULL;
        g_autofree char *usage = g_strjoin(" ", commands[i].name, operands, NULL);
        printf("  wakeline %s%*s%s\n", usage, MAX(26 - (int)g_utf8_strlen(usage, -1), 1), "",
               _(commands[i].summary));
    }
    printf("\n%s\n", _("“wakeline COMMAND --help” lists a command’s options. FILE may be “-”, for "
                       "standard input.\nExit status: 0 done, 1 failed, 2 wrong usage, 3 over the "
                       "--fail-over limit, or worse."));
}

/* Where to find symbols goes by the environment, which must be set before the window has threads.
 */
static WlExit open_window(char **argv)
{
    g_auto(GStrv) rest = g_strdupv(argv);
    g_auto(GStrv) folders = NULL;
    gboolean debuginfod = FALSE;
    const GOptionEntry entries[] = {
        {"symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, "", NULL},
        {"debuginfod", 0, 0, G_OPTION_ARG_NONE, &debuginfod, "", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_parse_strv(context, &rest, NULL);
    wl_choose_symbols(folders, debuginfod);
    return hand_over("wakeline-window", (folders || debuginfod ? rest : argv) + 1);
}

static WlExit run(char **arguments)
{
    const char *first = arguments[0] ? arguments[0] : "";
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(first, commands[i].name))
            return commands[i].run(arguments);
    if (g_str_equal(first, "--version")) {
        puts("wakeline " WL_VERSION);
        return WL_EXIT_DONE;
    }
    if (g_str_equal(first, "--help") || g_str_equal(first, "-h") || g_str_equal(first, "help")) {
        print_help();
        return WL_EXIT_DONE;
    }
    if (*first && first[0] != '-' && !strpbrk(first, "./") &&
        !g_file_test(first, G_FILE_TEST_EXISTS))
        return wl_command_misuse("", _("“%s” is neither a command nor a file"), first);
    g_autofree char *window = wl_program_path("wakeline-window");
    if (!g_file_test(window, G_FILE_TEST_EXISTS))
        return wl_command_fail(_("The window is not installed: it is in the package “wakeline”. "
                                 "“wakeline --help” lists the commands that work without it."));
    return open_window(arguments - 1);
}

int main(int argc, char **argv)
{
    wl_program_init();
    WlExit status = argc > 0 ? run(argv + 1) : WL_EXIT_USAGE;
    if (fflush(stdout) != 0 || ferror(stdout))
        return wl_command_fail(_("Cannot write the output: %s"), g_strerror(errno));
    return status;
}
