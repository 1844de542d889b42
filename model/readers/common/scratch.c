#include "readers/common/scratch.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

/* So that Ctrl+C does not reach it. */
static void leave_session(gpointer unused)
{
    setsid();
}

WlScratchFolder *wl_scratch_folder_new(GError **error)
{
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *path = g_strconcat(wl_temporary_folder(), "/wakeline-", id, NULL);
    WlScratchFolder *folder = g_new0(WlScratchFolder, 1);
    folder->path = g_canonicalize_filename(path, NULL);
    /* It is there before the folder, and waits for the pipe, which closes however we end. */
    char *sweeper[] = {"/bin/sh", "-c", "read -r line; command -p rm -rf -- \"$0\"", folder->path,
                       NULL};
    if (g_spawn_async_with_pipes(NULL, sweeper, NULL,
                                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES |
                                     G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                 leave_session, NULL, &folder->sweeper, &folder->pipe, NULL, NULL,
                                 error) &&
        (mkdir(folder->path, 0700) == 0 || wl_fail_with_errno(error)))
        return folder;
    wl_scratch_folder_free(folder);
    g_prefix_error_literal(error, _("Cannot write a temporary copy: "));
    return NULL;
}

void wl_scratch_folder_free(WlScratchFolder *folder)
{
    if (folder->sweeper > 0)
        close(folder->pipe);
    while (folder->sweeper > 0 && waitpid(folder->sweeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(folder->path);
    g_free(folder);
}
