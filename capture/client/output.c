#include "client/output.h"

#include "client/account.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define TRACE_SIGNATURE "\027\010\104tracing"
/* With less, even what the kernel's buffers hold at the end may not fit. */
#define ENOUGH_ROOM (16 << 20)

/* A file system without owners refuses, and then there is nothing to put right. */
static gboolean give_to_sudo_caller(int fd)
{
    g_auto(WlAccount) caller = {0};
    return wl_account_of_sudo_caller(&caller) && fchown(fd, caller.uid, caller.gid) == 0;
}

/* Private, since a trace shows kernel addresses and what every user was doing. */
WlFd wl_output_create(char *template)
{
    WlFd fd = g_mkstemp_full(template, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        give_to_sudo_caller(fd);
    return fd;
}

gboolean wl_output_make_folder(const char *path)
{
    if (mkdir(path, 0700) != 0)
        return FALSE;
    g_auto(WlFd) fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    give_to_sudo_caller(fd);
    return TRUE;
}

/* Fails if what has the name now must stay. Sets whether it must be kept under another. */
static gboolean check_name(const WlOutput *output, gboolean *keeps, GError **error)
{
    struct stat file;
    *keeps = FALSE;
    if (output->setup->no_clobber && lstat(output->path, &file) == 0)
        return wl_fail_run(error, _("cannot write %s: %s"), output->path, g_strerror(EEXIST));
    if (output->setup->force || stat(output->path, &file) != 0 ||
        (S_ISREG(file.st_mode) && file.st_size == 0))
        return TRUE;
    char head[4096];
    g_auto(WlFd) fd = open(output->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    gssize size =
        fd < 0 ? -1 : read(fd, head, output->is_trace ? strlen(output->signature) : sizeof head);
    if (size < 0)
        return wl_fail_errno(error, _("cannot tell what %s is, so only --force replaces it"),
                             output->path);
    *keeps = output->is_trace;
    return memmem(head, size, output->signature, strlen(output->signature)) ||
           wl_fail_run(error,
                       output->is_trace
                           ? _("%s exists and is no trace.dat: choose another name, or add --force")
                           : _("%s exists and is no preset: choose another name, or add --force"),
                       output->path);
}

static gboolean open_path(WlOutput *output, GError **error)
{
    struct stat file;
    gboolean keeps;
    if (g_str_equal(output->path, "-")) {
        if (isatty(STDOUT_FILENO))
            return wl_fail_usage(error, _("a trace is binary, and standard output is a terminal"));
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    } else if (stat(output->path, &file) == 0 && !S_ISREG(file.st_mode)) {
        if (S_ISBLK(file.st_mode) && !output->setup->force)
            return wl_fail_run(error, _("%s is a disk, which only --force overwrites"),
                               output->path);
        output->fd = open(output->path, O_WRONLY | O_CLOEXEC);
    } else if (check_name(output, &keeps, error)) {
        g_autofree char *partial = g_strconcat(output->path, ".part-XXXXXX", NULL);
        if ((output->fd = wl_output_create(partial)) >= 0)
            output->partial = g_steal_pointer(&partial);
    } else {
        return FALSE;
    }
    return output->fd >= 0 || wl_fail_errno(error, _("cannot write %s"), output->path);
}

gboolean wl_output_open_text(WlOutput *output, const WlSetup *setup, const char *path,
                             const char *signature, GError **error)
{
    *output = (WlOutput){setup, signature, .path = g_strdup(path), .fd = -1};
    return open_path(output, error);
}

static guint64 room_in(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks ? (guint64)disk.f_bavail * disk.f_frsize
                                                      : ENOUGH_ROOM;
}

gboolean wl_output_open_trace(WlOutput *output, const WlSetup *setup, const WlReport *report,
                              GError **error)
{
    *output = (WlOutput){setup, TRACE_SIGNATURE, TRUE, g_strdup(setup->output), .fd = -1};
    if (!open_path(output, error))
        return FALSE;
    guint64 room = output->partial ? room_in(output->partial) : ENOUGH_ROOM;
    if (room >= ENOUGH_ROOM || room_in(g_get_tmp_dir()) < ENOUGH_ROOM)
        return TRUE;
    g_autofree char *elsewhere = g_build_filename(g_get_tmp_dir(), "wakeline-XXXXXX.dat", NULL);
    WlFd fd = wl_output_create(elsewhere);
    if (fd < 0)
        return TRUE;
    g_autofree char *size = g_format_size(room);
    wl_report_warning(report, _("only %s is free for %s, so the trace goes to %s first"), size,
                      output->path, elsewhere);
    wl_output_clear(output);
    *output = (WlOutput){
        setup, TRACE_SIGNATURE, TRUE, g_strdup(setup->output), g_steal_pointer(&elsewhere), TRUE,
        fd};
    return TRUE;
}

WlFd wl_output_open_scratch(const WlOutput *output, GError **error)
{
    g_autofree char *folder =
        output->partial ? g_path_get_dirname(output->partial) : g_strdup(g_get_tmp_dir());
    g_autofree char *path = g_build_filename(folder, ".wakeline-XXXXXX", NULL);
    WlFd fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        wl_fail_errno(error, _("cannot create a scratch file in %s"), folder);
    else
        unlink(path);
    return fd;
}

/* Some file systems, such as NFS, cannot do this in one step. */
gboolean wl_output_rename_to_free(const char *from, const char *to)
{
    struct stat file;
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return TRUE;
    if (errno != EINVAL && errno != ENOSYS)
        return FALSE;
    if (lstat(to, &file) != 0)
        return rename(from, to) == 0;
    errno = EEXIST;
    return FALSE;
}

/* trace.dat becomes trace-1.dat, or the first such name that is free. */
static char *move_aside(const char *path)
{
    int stem = (int)(strlen(path) - (g_str_has_suffix(path, ".dat") ? strlen(".dat") : 0));
    for (guint number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%.*s-%u%s", stem, path, number, path + stem);
        if (wl_output_rename_to_free(path, name))
            return g_steal_pointer(&name);
        if (errno != EEXIST)
            return NULL;
    }
}

/* Copies the trace from the temporary folder to its own, if it fits. */
static gboolean bring_home(WlOutput *output)
{
    g_autofree char *partial = g_strconcat(output->path, ".part-XXXXXX", NULL);
    g_auto(WlFd) fd = wl_output_create(partial);
    off_t offset = 0;
    gssize size = -1;
    while (fd >= 0 && (size = sendfile(fd, output->fd, &offset, G_MAXINT32)) > 0)
        continue;
    gboolean fits = size == 0 && fsync(fd) == 0;
    int code = errno;
    if (fd >= 0)
        unlink(fits ? output->partial : partial);
    if (fits) {
        g_free(output->partial);
        output->partial = g_steal_pointer(&partial);
    }
    errno = code;
    return fits;
}

static gboolean take_name(WlOutput *output, char **earlier, GError **error)
{
    gboolean keeps;
    if ((fsync(output->fd) != 0 && errno != EINVAL) ||
        (output->is_elsewhere && !bring_home(output)))
        return wl_fail_errno(error, _("cannot write %s"), output->path);
    /* A file may have appeared meanwhile. */
    return check_name(output, &keeps, error) &&
           (((!keeps || (*earlier = move_aside(output->path))) &&
             rename(output->partial, output->path) == 0) ||
            wl_fail_errno(error, _("cannot write %s"), output->path));
}

gboolean wl_output_commit(WlOutput *output, const WlReport *report, GError **error)
{
    if (!output->partial)
        return TRUE;
    g_autofree char *earlier = NULL;
    gboolean has_name = take_name(output, &earlier, error);
    const char *path = has_name ? output->path : output->partial;
    struct stat file = {0};
    fstat(output->fd, &file);

    g_autofree char *size = g_format_size(file.st_size);
    WlJson *object = wl_report_begin("saved");
    wl_json_text(object, "file", path);
    wl_json_number(object, "bytes", file.st_size);
    wl_json_text(object, "earlier", earlier);
    if (earlier)
        wl_report_send(report, object, _("Saved %s (%s). The earlier trace is now %s."), path, size,
                       earlier);
    else
        wl_report_send(report, object, _("Saved %s (%s)."), path, size);
    g_clear_pointer(&output->partial, g_free);
    return has_name;
}

void wl_output_keep_partial(WlOutput *output, const WlReport *report)
{
    struct stat file;
    if (!output->partial || fstat(output->fd, &file) != 0 || file.st_size == 0)
        return;
    wl_report_warning(report, _("what could be written is in %s"), output->partial);
    g_clear_pointer(&output->partial, g_free);
}

void wl_output_clear(WlOutput *output)
{
    if (output->partial)
        unlink(output->partial);
    wl_close(&output->fd);
    g_clear_pointer(&output->partial, g_free);
    g_clear_pointer(&output->path, g_free);
}
