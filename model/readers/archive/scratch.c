#include "readers/archive/scratch.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

/* So that Ctrl+C does not reach it. */
static void leave_session(gpointer unused)
{
    setsid();
}

WlScratchFolder *wl_scratch_folder_new(GError **error)
{
    /* As for temporary files: /tmp is often held in memory. */
    const char *parent =
        !g_getenv("TMPDIR") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : g_get_tmp_dir();
    g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
    g_autofree char *path = g_build_filename(absolute, "wakeline-XXXXXX", NULL);
    WlScratchFolder folder = {g_mkdtemp(path), 0, -1};
    /* It waits for the pipe to close, which happens however this process ends. */
    char *sweeper[] = {"/bin/sh", "-c", "read -r line; command -p rm -rf -- \"$0\"", path, NULL};
    if (folder.path ? g_spawn_async_with_pipes(
                          NULL, sweeper, NULL,
                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                              G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                          leave_session, NULL, &folder.sweeper, &folder.pipe, NULL, NULL, error)
                    : wl_fail_with_errno(error)) {
        folder.path = g_steal_pointer(&path);
        return g_memdup2(&folder, sizeof folder);
    }
    if (folder.path)
        rmdir(folder.path);
    g_prefix_error_literal(error, _("Cannot write a temporary copy: "));
    return NULL;
}

void wl_scratch_folder_free(WlScratchFolder *folder)
{
    close(folder->pipe);
    while (waitpid(folder->sweeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(folder->path);
    g_free(folder);
}
