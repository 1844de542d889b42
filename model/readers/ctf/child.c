#include "readers/ctf/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limits.h"
#include "readers/ctf/folders.h"

#define BUFFER_SIZE (256 << 10)
#define POLL_MILLISECONDS 100

static G_NORETURN void run_child(const GPtrArray *folders, const char *scratch, int fd)
{
    static const int fatal_signals[] = {SIGSEGV, SIGFPE, SIGBUS, SIGABRT, SIGPIPE};
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        signal(fatal_signals[i], SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int null = open("/dev/null", O_WRONLY);
    dup2(null, STDOUT_FILENO);
    dup2(null, STDERR_FILENO);
    FILE *out = fdopen(fd, "w");
    if (out && setvbuf(out, g_malloc(BUFFER_SIZE), _IOFBF, BUFFER_SIZE) == 0)
        wl_ctf_decode(folders, scratch, out);
    _exit(0);
}

gboolean wl_ctf_child_start(WlCtfChild *child, const GPtrArray *folders, GError **error)
{
    int fds[2] = {-1, -1};
    child->scratch = g_dir_make_tmp("wakeline-XXXXXX", NULL);
    child->received = g_byte_array_new();
    child->pid = pipe2(fds, O_CLOEXEC) == 0 ? fork() : -1;
    if (child->pid == 0) {
        close(fds[0]);
        run_child(folders, child->scratch, fds[1]);
    }
    int code = errno;
    child->fd = fds[0];
    if (child->fd >= 0) {
        close(fds[1]);
        fcntl(child->fd, F_SETPIPE_SZ, 4 * BUFFER_SIZE);
    }
    if (child->pid < 0)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code),
                    _("Cannot start the CTF decoder: %s"), g_strerror(code));
    return child->pid > 0;
}

static gboolean receive_more(WlCtfChild *child, WlJob *job)
{
    guint waited = 0;
    for (; poll(&(struct pollfd){child->fd, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0; waited++)
        if (!wl_job_advance(job, 0) || waited * POLL_MILLISECONDS > WL_MAX_CTF_SILENCE * 1000)
            return FALSE;
    GByteArray *received = g_byte_array_remove_range(child->received, 0, child->at);
    gsize kept = received->len;
    child->at = 0;
    gssize size = read(child->fd, g_byte_array_set_size(received, kept + BUFFER_SIZE)->data + kept,
                       BUFFER_SIZE);
    g_byte_array_set_size(received, kept + MAX(size, 0));
    /* A record is about three times the size of what it was made from. */
    return size > 0 && wl_job_advance(job, size / 3);
}

const guint8 *wl_ctf_child_receive(WlCtfChild *child, WlJob *job, WlCtfMessage *message)
{
    do {
        gsize left = child->received->len - child->at;
        if (left < sizeof *message)
            continue;
        const guint8 *bytes = child->received->data + child->at;
        memcpy(message, bytes, sizeof *message);
        if (message->size <= left - sizeof *message) {
            child->at += sizeof *message + message->size;
            return bytes + sizeof *message;
        }
    } while (receive_more(child, job));
    return NULL;
}

void wl_ctf_child_clear(WlCtfChild *child)
{
    if (!child->received)
        return;
    if (child->pid > 0)
        kill(child->pid, SIGKILL);
    while (child->pid > 0 && waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (child->fd >= 0)
        close(child->fd);
    if (child->scratch)
        wl_ctf_remove_folder(child->scratch);
    g_free(child->scratch);
    g_byte_array_unref(child->received);
}
