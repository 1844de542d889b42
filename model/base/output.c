#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

#define HEAD_SIZE 256

typedef struct {
    gconstpointer owner;
    struct stat status;
} Input;

static GSList *inputs;
G_LOCK_DEFINE_STATIC(inputs);

void wl_inputs_add(gconstpointer owner, const char *path)
{
    Input input = {.owner = owner};
    if (g_str_equal(path, "-") ? fstat(STDIN_FILENO, &input.status) : stat(path, &input.status))
        return;
    G_LOCK(inputs);
    inputs = g_slist_prepend(inputs, g_memdup2(&input, sizeof input));
    G_UNLOCK(inputs);
}

void wl_inputs_remove(gconstpointer owner)
{
    G_LOCK(inputs);
    for (GSList *link = inputs, *next; link; link = next) {
        next = link->next;
        if (((Input *)link->data)->owner == owner) {
            g_free(link->data);
            inputs = g_slist_delete_link(inputs, link);
        }
    }
    G_UNLOCK(inputs);
}

static gboolean is_input(const char *path)
{
    struct stat file;
    gboolean found = FALSE;
    if (stat(path, &file) != 0)
        return FALSE;
    G_LOCK(inputs);
    for (const GSList *link = inputs; link; link = link->next) {
        const struct stat *input = &((Input *)link->data)->status;
        found |= input->st_dev == file.st_dev && input->st_ino == file.st_ino;
    }
    G_UNLOCK(inputs);
    return found;
}

static gboolean lies_in_input(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return !g_str_equal(folder, path) && (is_input(folder) || lies_in_input(folder));
}

/* The permissions that a new file in `folder` may have. */
static mode_t allowed_mode(const char *folder)
{
    struct stat parent;
    gid_t group =
        stat(folder, &parent) == 0 && parent.st_mode & S_ISGID ? parent.st_gid : getegid();
    mode_t mode = 0666;
    G_LOCK(inputs);
    for (const GSList *link = inputs; link; link = link->next) {
        const struct stat *input = &((Input *)link->data)->status;
        if (!(input->st_mode & S_IROTH))
            mode &= ~S_IRWXO;
        if (!(input->st_mode & (input->st_gid == group ? S_IRGRP : S_IROTH)))
            mode &= ~S_IRWXG;
    }
    G_UNLOCK(inputs);
    return mode;
}

static gboolean has_signature(const char *path, const char *signature)
{
    char head[HEAD_SIZE];
    g_autoptr(WlFile) file = signature ? wl_file_open(path, NULL) : NULL;
    return file &&
           memmem(head, wl_file_read(file, 0, head, sizeof head), signature, strlen(signature));
}

static gboolean check_replacing(WlDestination destination, const char *path, GError **error)
{
    if (destination.replace == WL_REPLACE_ALL)
        return TRUE;
    gboolean is_same_kind = has_signature(path, destination.signature);
    /* An earlier output may well lie in a trace's folder. */
    if (is_input(path) || (!is_same_kind && lies_in_input(path)))
        return wl_fail(error, WL_ERROR_INVALID, _("This is the trace itself; choose another name"));
    return is_same_kind || destination.replace != WL_REPLACE_SAME_KIND ||
           wl_fail(error, WL_ERROR_INVALID,
                   _("A file of another kind has this name; --force replaces it"));
}

/* For file systems without nameless files, such as NFS and FAT. */
static gboolean copy_to(int draft, const char *path, mode_t mode)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return FALSE;
    off_t offset = 0;
    gssize count;
    while ((count = sendfile(fd, draft, &offset, G_MAXINT32)) > 0)
        continue;
    gboolean copied = count == 0 && fsync(fd) == 0;
    return close(fd) == 0 && copied;
}

static atomic_int deferred_signal;
G_LOCK_DEFINE_STATIC(signals);

static void defer(int number)
{
    deferred_signal = number;
}

/* Only a file with a name can replace another. While it has that interim name, signals wait. */
static gboolean put_in_place(int draft, const char *folder, const char *path, mode_t mode,
                             GError **error)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction before[G_N_ELEMENTS(stops)];
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", draft);
    g_autofree char *interim = g_strdup_printf("%s/.wakeline-%08x", folder, g_random_int());
    G_LOCK(signals);
    for (gsize i = 0; i < G_N_ELEMENTS(stops); i++)
        sigaction(stops[i], &(struct sigaction){.sa_handler = defer, .sa_flags = SA_RESTART},
                  &before[i]);
    gboolean done = ((linkat(AT_FDCWD, self, AT_FDCWD, interim, AT_SYMLINK_FOLLOW) == 0 ||
                      copy_to(draft, interim, mode)) &&
                     rename(interim, path) == 0) ||
                    wl_fail_with_errno(error);
    if (!done)
        unlink(interim);
    for (gsize i = 0; i < G_N_ELEMENTS(stops); i++)
        sigaction(stops[i], &before[i], NULL);
    int number = atomic_exchange(&deferred_signal, 0);
    G_UNLOCK(signals);
    if (number)
        kill(getpid(), number);
    return done;
}

gboolean wl_output_write(WlDestination destination, WlWriteFunc write, gpointer data,
                         GError **error)
{
    struct stat old;
    gboolean exists = stat(destination.path, &old) == 0;
    g_autoptr(WlFile) draft = g_new0(WlFile, 1);
    if (exists && !S_ISREG(old.st_mode)) {
        draft->fd = open(destination.path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return draft->fd < 0 ? wl_fail_with_errno(error) : write(draft->fd, data, error);
    }
    g_autofree char *resolved = realpath(destination.path, NULL);
    const char *path = resolved ? resolved : destination.path;
    g_autofree char *folder = g_path_get_dirname(path);
    mode_t mode = allowed_mode(folder) & (exists ? old.st_mode : 0666);
    draft->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (draft->fd < 0 && errno != EOPNOTSUPP)
        return wl_fail_with_errno(error);
    if (exists && old.st_size > 0 && !check_replacing(destination, path, error))
        return FALSE;
    g_autoptr(WlFile) elsewhere = draft->fd < 0 ? wl_file_new_temporary(error) : NULL;
    int fd = elsewhere ? elsewhere->fd : draft->fd;
    return fd >= 0 && write(fd, data, error) && (fsync(fd) == 0 || wl_fail_with_errno(error)) &&
           put_in_place(fd, folder, path, mode, error);
}

static gboolean write_bytes(int fd, gpointer bytes, GError **error)
{
    return wl_write_all(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

gboolean wl_output_write_bytes(WlDestination destination, GBytes *bytes, GError **error)
{
    return wl_output_write(destination, write_bytes, bytes, error);
}

gboolean wl_path_has_suffix(const char *path, const char *suffix)
{
    gsize length = strlen(path);
    return length >= strlen(suffix) &&
           g_ascii_strcasecmp(path + length - strlen(suffix), suffix) == 0;
}
