#include "client/client.h"

#include "client/catches.h"
#include "client/output.h"
#include "client/user-probes.h"
#include "client/workload.h"
#include "common/channel.h"
#include "kernel/kernel.h"
#include "server/server.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define PKEXEC_DISMISSED 126

typedef struct {
    const WlSetup *setup;
    const WlReport *report;
    GPtrArray *probes; /* WlUserProbe */
    WlOutput output;
    WlCatches *catches; /* instead of `output` */
    WlWorkload workload;
    WlFd scratch, channel;
    pid_t server;
    gboolean through_pkexec, greeted, stopping, saved;
    GError *error; /* the client's own; the server reports its errors itself */
} Client;

static Client new_client(const WlSetup *setup, const WlReport *report)
{
    return (Client){.setup = setup,
                    .report = report,
                    .output = WL_OUTPUT_INIT,
                    .workload = {.gate = -1},
                    .scratch = -1,
                    .channel = -1};
}

static void clear_client(Client *client)
{
    g_clear_pointer(&client->probes, g_ptr_array_unref);
    wl_output_clear(&client->output);
    g_clear_pointer(&client->catches, wl_catches_free);
    wl_workload_clear(&client->workload);
    wl_close(&client->scratch);
    wl_close(&client->channel);
    g_clear_error(&client->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Client, clear_client)

static gboolean start_server(Client *client)
{
    client->through_pkexec = client->setup->pkexec && geteuid() != 0 && !wl_kernel_may_trace();
    g_autofree char *pkexec = g_find_program_in_path("pkexec");
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (client->through_pkexec && (!pkexec || !self))
        return wl_fail_run(&client->error,
                           _("cannot ask for the rights to trace: install pkexec, or "
                             "run this command with sudo"));
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return wl_fail_errno(&client->error, _("cannot start the recorder"));
    client->channel = ends[0];
    client->server = fork();
    if (client->server == 0) {
        close(ends[0]);
        dup2(ends[1], STDIN_FILENO);
        if (!client->through_pkexec)
            _exit(wl_server_run(STDIN_FILENO));
        wl_signals_reset();
        execl(pkexec, pkexec, self, "serve", NULL);
        _exit(127);
    }
    close(ends[1]);
    return client->server > 0 || wl_fail_errno(&client->error, _("cannot start the recorder"));
}

static void send_request(const Client *client, WlMessageType request)
{
    const GArray *assignments = client->setup->assignments;
    for (guint i = 0; i < assignments->len; i++) {
        const WlAssignment *given = &g_array_index(assignments, WlAssignment, i);
        g_autofree char *text = g_strconcat(given->setting->key, "=", given->value, NULL);
        if (!given->setting->local)
            wl_channel_send(client->channel, WL_MESSAGE_SETTING, text, -1);
    }
    for (guint i = 0; i < client->probes->len; i++) {
        const WlUserProbe *probe = client->probes->pdata[i];
        wl_channel_send(client->channel, WL_MESSAGE_BINARY, probe->definition, probe->binary);
    }
    if (client->catches) {
        /* Only now, or a forked server would hold our end too, and not see us die. */
        g_auto(WlFd) stream = wl_catches_open_stream(client->catches);
        wl_channel_send(client->channel, WL_MESSAGE_OUTPUT, "", stream);
    } else if (request == WL_MESSAGE_RECORD) {
        wl_channel_send(client->channel, WL_MESSAGE_OUTPUT, "", client->output.fd);
        wl_channel_send(client->channel, WL_MESSAGE_SCRATCH, "", client->scratch);
    }
    wl_channel_send(client->channel, request, "", -1);
}

static void stop(Client *client)
{
    client->stopping = TRUE;
    shutdown(client->channel, SHUT_WR);
    /* It may be waiting for a password. Until that is given, pkexec takes our signals. */
    if (!client->greeted && client->through_pkexec)
        kill(client->server, SIGTERM);
}

static void on_message(Client *client, WlMessageType request, const WlMessage *message)
{
    client->greeted = TRUE;
    client->saved |= message->type == WL_MESSAGE_SAVED;
    if (message->type == WL_MESSAGE_STOPPED)
        wl_workload_end(&client->workload, client->report);
    if (client->stopping)
        return;

    if (message->type == WL_MESSAGE_HELLO) {
        send_request(client, request);
    } else if (message->type == WL_MESSAGE_READY) {
        if (!wl_workload_fork(&client->workload, client->setup, message->text, message->fd,
                              &client->error)) {
            stop(client);
            return;
        }
        g_autofree char *pid = g_strdup_printf("%d", client->workload.pid);
        wl_channel_send(client->channel, WL_MESSAGE_START, pid, -1);
    } else if (message->type == WL_MESSAGE_STARTED &&
               !wl_workload_release(&client->workload, &client->error)) {
        stop(client);
    }
}

static WlFd open_child_signal(void)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &child, NULL);
    return signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void converse(Client *client, WlMessageType request, int stop_signals)
{
    enum {
        CHANNEL,
        SIGNALS,
        INPUT,
        CHILDREN,
        CATCHES,
        N_SOURCES
    };
    g_auto(WlFd) children = open_child_signal();
    struct pollfd sources[N_SOURCES] = {
        [CHANNEL] = {client->channel, POLLIN, 0},
        [SIGNALS] = {stop_signals, POLLIN, 0},
        [INPUT] = {client->setup->watch_stdin ? STDIN_FILENO : -1, POLLIN, 0},
        [CHILDREN] = {children, POLLIN, 0},
    };
    for (;;) {
        struct signalfd_siginfo signal_info;
        if (wl_catches_poll(client->catches, sources, N_SOURCES) < 0)
            continue;
        if (sources[SIGNALS].revents || sources[INPUT].revents) {
            sources[SIGNALS].fd = sources[INPUT].fd = -1;
            stop(client);
        }
        if (sources[CHILDREN].revents && read(children, &signal_info, sizeof signal_info) > 0 &&
            wl_workload_reap(&client->workload, client->report))
            stop(client);
        if (sources[CHANNEL].revents) {
            g_auto(WlMessage) message = wl_channel_receive(client->channel);
            if (message.type == WL_MESSAGE_END)
                return;
            on_message(client, request, &message);
        }
    }
}

/* Returns the server's exit status, and sets the client's error if it had no chance to speak. */
static WlExit run_server(Client *client, WlMessageType request, int stop_signals)
{
    int status = 0;
    converse(client, request, stop_signals);
    wl_workload_end(&client->workload, client->report);
    waitpid(client->server, &status, 0);
    if (client->error)
        return WL_EXIT_FAILED;
    if (!client->greeted && client->through_pkexec)
        wl_fail_run(
            &client->error, "%s",
            client->stopping || (WIFEXITED(status) && WEXITSTATUS(status) == PKEXEC_DISMISSED)
                ? _("the request for the rights to trace was cancelled")
                : _("polkit did not grant the rights to trace; an administrator can record with "
                    "sudo"));
    else if (WIFSIGNALED(status))
        wl_fail_run(&client->error,
                    _("the recorder ended: %s. The next recording clears what it left"),
                    g_strsignal(WTERMSIG(status)));
    return WIFEXITED(status) ? WEXITSTATUS(status) : WL_EXIT_FAILED;
}

static gboolean open_output(Client *client)
{
    const WlSetup *setup = client->setup;
    if (setup->n_catches && !wl_setup_trace_takes_stdout(setup))
        return (client->catches = wl_catches_new(setup, client->report, &client->error)) != NULL;
    return wl_output_open_trace(&client->output, setup, client->report, &client->error) &&
           (client->scratch = wl_output_open_scratch(&client->output, &client->error)) >= 0;
}

WlExit wl_client_record(const WlSetup *setup, GStrv command, const WlReport *report)
{
    g_auto(Client) client = new_client(setup, report);
    g_auto(WlFd) stop_signals = wl_stop_signals_open();
    if (!wl_workload_init(&client.workload, command, setup, &client.error) ||
        !(client.probes = wl_user_probes_resolve(setup, report, &client.error)) ||
        !open_output(&client) || !start_server(&client))
        return wl_report_error(report, client.error);

    WlExit status = run_server(&client, WL_MESSAGE_RECORD, stop_signals);
    if (client.catches)
        wl_catches_finish(client.catches, client.saved, stop_signals,
                          client.error ? NULL : &client.error);
    else if (!client.saved)
        wl_output_keep_partial(&client.output, report);
    else if (!client.error)
        wl_output_commit(&client.output, report, &client.error);
    return client.error ? wl_report_error(report, client.error) : status;
}

WlExit wl_client_check(const WlSetup *setup, const WlReport *report)
{
    g_auto(Client) client = new_client(setup, report);
    g_auto(WlFd) stop_signals = wl_stop_signals_open();
    if (!(client.probes = wl_user_probes_resolve(setup, report, &client.error)) ||
        !start_server(&client))
        return wl_report_error(report, client.error);
    WlExit status = run_server(&client, WL_MESSAGE_CHECK, stop_signals);
    return client.error ? wl_report_error(report, client.error) : status;
}
