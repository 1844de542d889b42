#include "client/remote.h"

#include "client/catches.h"
#include "client/output.h"
#include "common/channel.h"

#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define SHELL_CANNOT_RUN 126
#define SHELL_NOT_FOUND 127
#define MAX_LINE (1024 * 1024)

static void add_word(GString *line, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(line, " %s", quoted);
}

/* ssh hands one string to the remote shell, so every word is quoted. */
static char *remote_command(const WlSetup *setup, GStrv command)
{
    GString *line =
        g_string_new(setup->remote_recorder ? setup->remote_recorder : "wakeline-record");
    /* Presets are spelled out already, so the default one must not come on top. */
    g_string_append(line, setup->extract ? " record" : " record --watch-stdin --preset=none");
    for (guint i = 0; i < setup->assignments->len; i++) {
        const WlAssignment *given = &g_array_index(setup->assignments, WlAssignment, i);
        const WlSetting *setting = given->setting;
        if (setting->local || setting->letter == 'o')
            continue;
        g_autofree char *option = g_strconcat("--", setting->key, NULL);
        if (setting->type != WL_SETTING_FLAG) {
            g_autofree char *assignment = g_strconcat(option, "=", given->value, NULL);
            add_word(line, assignment);
        } else if (G_STRUCT_MEMBER(gboolean, setup, setting->offset)) {
            add_word(line, option);
        }
    }
    g_string_append(line, " --output=- --");
    for (; *command; command++)
        add_word(line, *command);
    return g_string_free(line, FALSE);
}

static GStrv ssh_arguments(const WlSetup *setup, const char *remote, GError **error)
{
    g_auto(GStrv) ssh = NULL;
    if (!g_shell_parse_argv(setup->ssh_command ? setup->ssh_command : "ssh", NULL, &ssh, error))
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)ssh);
    g_strv_builder_add_many(words, "-T", "--", setup->ssh_host, remote, NULL);
    return g_strv_builder_end(words);
}

/* Ctrl+C reaches ssh too, which has to live on to bring the trace. */
static void shield_from_interrupt(gpointer unused)
{
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    wl_signals_reset();
}

static void relay_line(const WlReport *report, const char *line)
{
    if (!report->json || g_str_has_prefix(line, "{\"type\":")) {
        wl_report_line(report, "%s", line);
        wl_report_flush(report, WL_MILLISECOND);
    } else {
        wl_report_line(&(WlReport){.out = STDERR_FILENO}, "%s", line);
    }
}

/* Returns FALSE at the end of the messages. */
static gboolean relay(const WlReport *report, int messages, GString *pending)
{
    char bytes[4096];
    ssize_t size = read(messages, bytes, sizeof bytes);
    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] != '\n' && bytes[i] != '\r')
            g_string_append_c(pending, bytes[i]);
        if (bytes[i] == '\n' || pending->len >= MAX_LINE) {
            relay_line(report, pending->str);
            g_string_truncate(pending, 0);
        }
    }
    if (size <= 0 && pending->len > 0)
        relay_line(report, pending->str);
    return size > 0;
}

static void supervise(const WlSetup *setup, const WlReport *report, int signals, GPid ssh,
                      WlFd *control, int messages, WlCatches *catches)
{
    enum {
        MESSAGES,
        SIGNALS,
        INPUT,
        CATCHES,
        N_SOURCES
    };
    g_autoptr(GString) pending = g_string_new(NULL);
    struct pollfd sources[N_SOURCES] = {
        [MESSAGES] = {messages, POLLIN, 0},
        [SIGNALS] = {signals, POLLIN, 0},
        [INPUT] = {setup->watch_stdin ? STDIN_FILENO : -1, POLLIN, 0},
    };
    for (;;) {
        char discarded[1024];
        if (wl_catches_poll(catches, sources, N_SOURCES) < 0)
            continue;
        /* A second signal gives up on a machine that does not answer. */
        if (sources[SIGNALS].revents && read(signals, discarded, sizeof discarded) > 0 &&
            *control < 0)
            kill(ssh, SIGTERM);
        if (sources[SIGNALS].revents || sources[INPUT].revents) {
            sources[INPUT].fd = -1;
            wl_close(control);
        }
        if (sources[MESSAGES].revents && !relay(report, messages, pending))
            return;
    }
}

/* As `uname -m` says there; empty if it does not. */
static char *ask_architecture(const WlSetup *setup)
{
    g_auto(GStrv) argv = ssh_arguments(setup, "uname -m", NULL);
    g_autofree char *answer = NULL;
    g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                 (GSpawnChildSetupFunc)(void (*)(void))wl_signals_reset, NULL, &answer, NULL, NULL,
                 NULL);
    gboolean is_name = answer && g_regex_match_simple("^\\w{1,16}$", answer, G_REGEX_RAW, 0);
    return g_strchomp(g_strdup(is_name ? answer : ""));
}

static void say_what_to_copy(const WlSetup *setup, GError **error)
{
    g_autofree char *machine = ask_architecture(setup);
    g_autofree char *other = g_strdup_printf("CC=%s-linux-gnu-gcc capture/build-static", machine);
    const char *build = !*machine || g_str_equal(machine, WL_CPU_FAMILY) ? "capture/build-static"
                        : g_str_equal(machine, "aarch64")                ? "tools/build-arm64"
                                                                         : other;
    wl_fail_run(error,
                _("%s (%s) has no wakeline-record that it can run. It needs that one file, the "
                  "static build. In Wakeline's source folder:\n"
                  "    %s wakeline-record\n"
                  "    scp wakeline-record %s:\n"
                  "Then add --remote-recorder ./wakeline-record, or 'sudo ./wakeline-record'"),
                setup->ssh_host, *machine ? machine : _("architecture unknown"), build,
                setup->ssh_host);
}

WlExit wl_remote_record(const WlSetup *setup, GStrv command, const WlReport *report)
{
    g_autoptr(GError) error = NULL;
    g_auto(WlOutput) output = WL_OUTPUT_INIT;
    g_auto(WlFd) signals = wl_stop_signals_open();
    g_auto(WlFd) control = -1;
    g_auto(WlFd) messages = -1;
    g_autofree char *remote = remote_command(setup, command);
    g_auto(GStrv) argv = ssh_arguments(setup, remote, &error);
    g_autoptr(WlCatches) catches = NULL;
    GPid ssh;
    if (argv && setup->n_catches && !wl_setup_trace_takes_stdout(setup) &&
        (catches = wl_catches_new(setup, report, &error)))
        output.fd = wl_catches_open_stream(catches);
    if (error || (!catches && !wl_output_open_trace(&output, setup, report, &error)) ||
        !g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)argv, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                          shield_from_interrupt, NULL, -1, output.fd, -1, NULL,
                                          NULL, 0, &ssh, &control, NULL, &messages, &error))
        return wl_report_error(report, error);

    int status = 0;
    if (catches)
        wl_close(&output.fd);
    supervise(setup, report, signals, ssh, &control, messages, catches);
    if (catches)
        wl_catches_drain(catches);
    waitpid(ssh, &status, 0);
    if (catches && !wl_catches_finish(catches, status == 0, signals, &error))
        return wl_report_error(report, error);
    struct stat file;
    gboolean is_empty = output.partial && fstat(output.fd, &file) == 0 && file.st_size == 0;
    if (status == 0 && !is_empty)
        return wl_output_commit(&output, report, &error) ? WL_EXIT_DONE
                                                         : wl_report_error(report, error);
    wl_output_keep_partial(&output, report);
    if (WIFEXITED(status) &&
        (WEXITSTATUS(status) == SHELL_NOT_FOUND || WEXITSTATUS(status) == SHELL_CANNOT_RUN))
        say_what_to_copy(setup, &error);
    else
        wl_fail_run(&error, _("recording on %s failed"), setup->ssh_host);
    return wl_report_error(report, error);
}
