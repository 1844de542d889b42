/* wakeline-record: what `wakeline record` and `wakeline check` execute. common/channel.h explains
 * its two halves. */
#include "client/arguments.h"
#include "client/client.h"
#include "client/presets.h"
#include "client/remote.h"
#include "common/language.h"
#include "server/boundary.h"
#include "server/server.h"

#include <fcntl.h>

static const char usage[] = "Usage: wakeline record [OPTION...] [-- COMMAND...]\n"
                            "       wakeline check [OPTION...] [PATTERN]\n"
                            "Each takes --help.\n";

static WlExit run(char **argv)
{
    g_autofree char *name = g_strconcat("wakeline ", argv[0], NULL);
    g_set_prgname(name);

    g_autoptr(GError) error = NULL;
    g_autoptr(WlSetup) setup = wl_setup_new();
    g_auto(GStrv) command = NULL;
    gboolean parsed = wl_arguments_parse(argv, setup, &command, &error);
    gboolean is_check = g_str_equal(argv[0], "check");
    /* From another machine, even the lines of --print are messages. */
    int out = setup->ssh_host && !setup->json ? STDERR_FILENO : wl_setup_report_fd(setup);
    g_auto(WlReport) report = wl_report_new(setup->json, out, is_check);
    if (!parsed)
        return wl_report_error(&report, error);

    if (setup->list_presets) {
        wl_presets_list(&report);
        return WL_EXIT_DONE;
    }
    if (setup->save_preset)
        return wl_preset_save(setup->save_preset, setup, &report, &error)
                   ? WL_EXIT_DONE
                   : wl_report_error(&report, error);
    if (is_check)
        return wl_client_check(setup, &report);
    return (setup->ssh_host ? wl_remote_record : wl_client_record)(setup, command, &report);
}

/* Fills closed standard descriptors, lest the next file opened take one and get our messages. */
static void fill_standard_descriptors(void)
{
    WlFd spare;
    do
        spare = open("/dev/null", O_RDWR);
    while (spare >= 0 && spare <= STDERR_FILENO);
    wl_close(&spare);
}

int main(int argc, char **argv)
{
    const char *verb = argc > 1 ? argv[1] : "";
    gboolean serves = g_str_equal(verb, "serve") && argc == 2;
    fill_standard_descriptors();
    if (serves)
        wl_boundary_forget_caller();
    wl_language_init();
    if (g_str_equal(verb, "record") || g_str_equal(verb, "check"))
        return run(argv + 1);
    if (serves)
        return wl_server_run(STDIN_FILENO);
    if (g_str_equal(verb, "--version")) {
        puts("wakeline-record " WL_VERSION);
        return WL_EXIT_DONE;
    }
    gboolean asked = g_str_equal(verb, "--help") || g_str_equal(verb, "-h");
    fputs(usage, asked ? stdout : stderr);
    return asked ? WL_EXIT_DONE : WL_EXIT_USAGE;
}
