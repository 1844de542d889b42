#include "readers/ctf/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/program.h"

#define POLL_MILLISECONDS 100

gboolean wl_ctf_child_start(WlCtfChild *child, const char *folder, GError **error)
{
    *child = (WlCtfChild){
        .fd = -1, .scratch = wl_scratch_folder_new(NULL), .received = g_byte_array_new()};
    g_autofree char *program = wl_program_path("wakeline-ctf");
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    char *argv[] = {program, path, child->scratch ? child->scratch->path : NULL, NULL};
    if (!g_spawn_async_with_pipes(NULL, argv, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL |
                                      G_SPAWN_CLOEXEC_PIPES,
                                  NULL, NULL, &child->pid, NULL, &child->fd, NULL, error)) {
        g_prefix_error(error, "%s", _("Cannot start the CTF decoder: "));
        return FALSE;
    }
    fcntl(child->fd, F_SETPIPE_SZ, 4 * WL_CTF_BUFFER_SIZE);
    return TRUE;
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
    gssize size =
        read(child->fd, g_byte_array_set_size(received, kept + WL_CTF_BUFFER_SIZE)->data + kept,
             WL_CTF_BUFFER_SIZE);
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
    if (child->pid > 0)
        kill(child->pid, SIGKILL);
    while (child->pid > 0 && waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (child->fd >= 0)
        close(child->fd);
    g_clear_pointer(&child->scratch, wl_scratch_folder_free);
    g_byte_array_unref(child->received);
}
