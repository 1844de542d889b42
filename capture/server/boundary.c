#include "server/boundary.h"

#include "kernel/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define SAFE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static void close_inherited(void)
{
    g_auto(GStrv) open_fds = wl_kernel_list_dir("/proc/self", "fd");
    for (GStrv name = open_fds; *name; name++) {
        int fd = strtol(*name, NULL, 10);
        if (fd > STDERR_FILENO)
            close(fd);
    }
}

void wl_boundary_forget_caller(void)
{
    static const char *const kept[] = {"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"};
    g_auto(GStrv) theirs = g_get_environ();
    clearenv();
    g_setenv("PATH", SAFE_PATH, TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(kept); i++) {
        const char *value = g_environ_getenv(theirs, kept[i]);
        /* These become parts of a catalogue's path. */
        if (value && !strchr(value, '/') && !strstr(value, ".."))
            g_setenv(kept[i], value, TRUE);
    }
    close_inherited();
    umask(077);
    if (chdir("/") != 0)
        _exit(WL_EXIT_FAILED);
}

static int socket_option(int fd, int name)
{
    int value;
    return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

static gboolean is_kernel_interface(int fd)
{
    static const guint32 kinds[] = {PROC_SUPER_MAGIC, SYSFS_MAGIC,        DEBUGFS_MAGIC,
                                    TRACEFS_MAGIC,    CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC,
                                    SECURITYFS_MAGIC, SELINUX_MAGIC};
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((guint32)system.f_type == kinds[i])
            return TRUE;
    return FALSE;
}

/* That the caller could open it is not enough. Some of the kernel's files and sockets go by the
 * rights of whoever writes, and a set-id file keeps its bit when root does. */
static gboolean is_safe_to_write(int fd)
{
    struct stat file;
    /* A network file system may no longer know the scratch file, which has no name. */
    if (fstat(fd, &file) != 0)
        return errno == ENOENT || errno == ESTALE;
    if (!S_ISSOCK(file.st_mode))
        return !(file.st_mode & (S_ISUID | S_ISGID)) && !is_kernel_interface(fd);
    int domain = socket_option(fd, SO_DOMAIN);
    return domain == AF_UNIX || domain == AF_INET || domain == AF_INET6 || domain == AF_VSOCK;
}

gboolean wl_boundary_check_streams(int channel, GError **error)
{
    /* With an unsafe standard error, not even the refusal can be printed. */
    if (!is_safe_to_write(STDERR_FILENO))
        _exit(WL_EXIT_FAILED);
    if (!is_safe_to_write(STDOUT_FILENO))
        return wl_fail_run(error, _("the output must be an ordinary file, a pipe or a terminal"));
    return (socket_option(channel, SO_DOMAIN) == AF_UNIX &&
            socket_option(channel, SO_TYPE) == SOCK_SEQPACKET) ||
           wl_fail_run(error, _("no request came; `serve` is for `wakeline record` to call"));
}

/* An O_PATH descriptor names a file that its holder may have no right to read. */
static gboolean is_readable_file(int fd)
{
    struct stat file;
    int flags = fcntl(fd, F_GETFL);
    return fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && !(flags & O_PATH) &&
           ((flags & O_ACCMODE) == O_RDONLY || (flags & O_ACCMODE) == O_RDWR);
}

gboolean wl_boundary_check_descriptor(const WlMessage *message, GError **error)
{
    if (message->type == WL_MESSAGE_BINARY)
        return is_readable_file(message->fd) ||
               wl_fail_run(error, _("a probed program must be a file that you can read"));
    return is_safe_to_write(message->fd) ||
           wl_fail_run(error, _("the output must be an ordinary file, a pipe or a terminal"));
}
