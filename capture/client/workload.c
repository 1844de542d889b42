#include "client/workload.h"

#include "client/account.h"
#include "common/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define POLL_US 10000
#define GRACE_US 200000
#define PATIENCE_US 2000000

gboolean wl_workload_init(WlWorkload *workload, GStrv argv, const WlSetup *setup, GError **error)
{
    g_auto(WlAccount) account = {0};
    workload->argv = argv;
    if (!*argv)
        return TRUE;
    if (setup->user && !wl_account_find(setup->user, &account))
        return wl_fail_run(error, _("there is no user \"%s\" in /etc/passwd"), setup->user);
    workload->program = g_find_program_in_path(argv[0]);
    return workload->program ||
           wl_fail_run(error, _("cannot run %s: there is no such program"), argv[0]);
}

/* Programs write markers, and cyclictest stops tracing, through the top-level files. In a mount
 * namespace of the command's own, those lead to our instance, and no one else is affected. This
 * needs root; without it the command could not open them anyway. */
static void redirect_top_level(const char *buffer_dir)
{
    static const char *const usual_places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    static const char *const files[] = {"trace_marker", "trace_marker_raw", "tracing_on"};
    const char *instances = strstr(buffer_dir, "/instances/");
    g_autofree char *tracefs = instances ? g_strndup(buffer_dir, instances - buffer_dir) : NULL;
    /* Without MS_SLAVE, our mounts would spread to everyone. */
    if (!tracefs || unshare(CLONE_NEWNS) != 0 ||
        mount(NULL, tracefs, NULL, MS_REC | MS_SLAVE, NULL) != 0)
        return;
    for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *ours = g_build_filename(buffer_dir, files[i], NULL);
        g_autofree char *theirs = g_build_filename(tracefs, files[i], NULL);
        mount(ours, theirs, NULL, MS_BIND, NULL);
    }
    /* The folder in debugfs is covered and never entered, which would make the kernel mount tracefs
     * there and log that as deprecated. Older programs then find ours, and log nothing either. */
    if (mount(NULL, "/sys", NULL, MS_REC | MS_SLAVE, NULL) != 0)
        return;
    for (guint i = 0; i < G_N_ELEMENTS(usual_places); i++)
        if (!g_str_equal(usual_places[i], tracefs))
            mount(tracefs, usual_places[i], NULL, MS_BIND | MS_REC, NULL);
}

static gboolean become(const char *user)
{
    g_auto(WlAccount) account = {0};
    return wl_account_find(user, &account) && wl_account_become(&account);
}

static void arrange_descriptors(const WlSetup *setup, int marker_fd)
{
    if (setup->watch_stdin)
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (setup->json || wl_setup_trace_takes_stdout(setup))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    /* Only on request: whatever inherits it and lives on keeps the instance from being removed. */
    if (setup->marker_fd) {
        g_autofree char *number = g_strdup_printf("%d", fcntl(marker_fd, F_DUPFD, 3));
        g_setenv("WAKELINE_MARKER_FD", number, TRUE);
    }
}

G_NORETURN static void run_child(const WlWorkload *workload, const WlSetup *setup,
                                 const char *buffer_dir, int marker_fd, int gate)
{
    g_autofree char *marker = g_build_filename(buffer_dir, "trace_marker", NULL);
    g_setenv("WAKELINE_MARKER", marker, TRUE);
    arrange_descriptors(setup, marker_fd);
    redirect_top_level(buffer_dir);
    if (workload->own_group)
        setpgid(0, 0);

    int failure = !setup->user || become(setup->user) ? 0 : errno;
    char go;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (write(gate, "", 1) != 1 || read(gate, &go, 1) != 1)
        _exit(127);
    if (!failure) {
        wl_signals_reset();
        execvp(workload->program, workload->argv);
        failure = errno;
    }
    _exit(write(gate, &failure, sizeof failure) < 0 ? 126 : 127);
}

gboolean wl_workload_fork(WlWorkload *workload, const WlSetup *setup, const char *buffer_dir,
                          int marker_fd, GError **error)
{
    int ends[2];
    if (!workload->program)
        return TRUE;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return wl_fail_errno(error, _("cannot run %s"), workload->program);

    /* A group of its own lets us end its children too, but would cut it off from a terminal. */
    g_auto(WlFd) terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    workload->own_group = terminal < 0 || setup->watch_stdin;
    workload->gate = ends[0];
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        run_child(workload, setup, buffer_dir, marker_fd, ends[1]);
    }
    close(ends[1]);
    workload->pid = MAX(pid, 0);
    char prepared;
    return (pid > 0 && read(workload->gate, &prepared, 1) == 1) ||
           wl_fail_errno(error, _("cannot run %s"), workload->program);
}

gboolean wl_workload_release(WlWorkload *workload, GError **error)
{
    int failure = 0;
    if (!workload->pid)
        return TRUE;
    if (write(workload->gate, "", 1) == 1 && read(workload->gate, &failure, sizeof failure) == 0)
        return TRUE;
    workload->told_to_end = TRUE;
    errno = failure ? failure : errno;
    return wl_fail_errno(error, _("cannot run %s"), workload->program);
}

gboolean wl_workload_reap(WlWorkload *workload, const WlReport *report)
{
    int status;
    if (!workload->pid || waitpid(workload->pid, &status, WNOHANG) != workload->pid)
        return FALSE;
    workload->pid = 0;
    if (workload->told_to_end)
        return TRUE;
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        wl_report_warning(report, _("%s ended with status %d"), workload->argv[0],
                          WEXITSTATUS(status));
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT)
        wl_report_warning(report, _("%s ended: %s"), workload->argv[0],
                          g_strsignal(WTERMSIG(status)));
    return TRUE;
}

static gboolean ends_within(WlWorkload *workload, const WlReport *report, guint us)
{
    for (guint waited = 0; workload->pid && waited < us; waited += POLL_US)
        if (!wl_workload_reap(workload, report))
            g_usleep(POLL_US);
    return !workload->pid;
}

void wl_workload_end(WlWorkload *workload, const WlReport *report)
{
    wl_close(&workload->gate);
    workload->told_to_end = TRUE;
    /* One that stopped the trace itself is usually about to print its results. */
    if (ends_within(workload, report, GRACE_US))
        return;
    pid_t target = workload->own_group ? -workload->pid : workload->pid;
    kill(target, SIGTERM);
    if (ends_within(workload, report, PATIENCE_US))
        return;
    kill(target, SIGKILL);
    ends_within(workload, report, PATIENCE_US);
}

void wl_workload_clear(WlWorkload *workload)
{
    wl_close(&workload->gate);
    g_clear_pointer(&workload->program, g_free);
}
