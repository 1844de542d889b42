#include "source/excerpt.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define LARGEST_FILE 16000000
/* These two bound the time that the main thread takes to lay the text out. */
#define LINES_AROUND 2000
#define LONGEST_LINE 500

#define PARAGRAPH_SEPARATOR "\u2029"

/* Their files pass for regular ones, but reading may block, or take data away as in trace_pipe. */
static gboolean is_made_by_kernel(const struct statfs *system)
{
    static const guint32 kinds[] = {PROC_SUPER_MAGIC, SYSFS_MAGIC,         DEBUGFS_MAGIC,
                                    TRACEFS_MAGIC,    CGROUP_SUPER_MAGIC,  SECURITYFS_MAGIC,
                                    BPF_FS_MAGIC,     CGROUP2_SUPER_MAGIC, EFIVARFS_MAGIC,
                                    PSTOREFS_MAGIC,   SELINUX_MAGIC};
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((guint32)system->f_type == kinds[i])
            return TRUE;
    return FALSE;
}

static char *tell_errno(void)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return g_strdup(_("The file is not on this computer, or has moved."));
    return g_strdup_printf(_("The file cannot be read: %s."), g_strerror(errno));
}

/* Returns the objection, or NULL. */
static char *inspect(int handle, struct stat *status)
{
    struct statfs system;
    if (fstat(handle, status) != 0 || fstatfs(handle, &system) != 0)
        return tell_errno();
    if (!S_ISREG(status->st_mode) || is_made_by_kernel(&system))
        return g_strdup(_("This is not a regular file, so it was not opened."));
    if (status->st_size == 0)
        return g_strdup(_("The file is empty."));
    if (status->st_size <= LARGEST_FILE)
        return NULL;
    g_autofree char *limit = g_format_size(LARGEST_FILE);
    return g_strdup_printf(_("The file is larger than %s, so it was not opened."), limit);
}

/*
 * Merely opening a device or a FIFO has effects, and O_PATH has none. Opening that handle, not the
 * path again, gives the very file that was inspected.
 */
static int open_regular(const char *path, struct stat *status, char **problem)
{
    int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
    if (handle < 0) {
        *problem = tell_errno();
        return -1;
    }
    g_autofree char *same = g_strdup_printf("/proc/self/fd/%d", handle);
    *problem = inspect(handle, status);
    if (!*problem && (fd = open(same, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        *problem = tell_errno();
    close(handle);
    return fd;
}

static void append_line(GString *text, const char *line, gsize length)
{
    while (length > 0 && (line[length - 1] == '\r' || line[length - 1] == '\f'))
        length--;
    gsize shown = MIN(length, LONGEST_LINE);
    while (shown > 0 && shown < length && (line[shown] & 0xc0) == 0x80)
        shown--;
    wl_append_printable(text, line, shown, WL_TEXT_KEEP_LINES);
    g_string_append(text, shown < length ? "…" : "");
}

static void take_lines(WlSourceExcerpt *self, const char *bytes, gsize size, int wanted)
{
    for (gsize i = 0; i < size; i++)
        self->n_lines += bytes[i] == '\n' || i + 1 == size;
    wanted = MIN(wanted, self->n_lines);
    self->first = MAX(wanted - LINES_AROUND, 1);
    self->last = MIN(wanted + LINES_AROUND, self->n_lines);
    self->text = g_string_new(NULL);
    gsize at = 0;
    for (int number = 1; number <= self->last; number++) {
        const char *end = memchr(bytes + at, '\n', size - at);
        gsize length = end ? (gsize)(end - bytes) - at : size - at;
        if (number > self->first)
            g_string_append_c(self->text, '\n');
        if (number >= self->first)
            append_line(self->text, bytes + at, length);
        at += length + 1;
    }
    /* GTK would start a line there, and a compiler does not. */
    char *found = self->text->str;
    while ((found = strstr(found, PARAGRAPH_SEPARATOR)))
        memset(found, ' ', strlen(PARAGRAPH_SEPARATOR));
}

WlSourceExcerpt *wl_source_excerpt_read(const char *path, int line)
{
    WlSourceExcerpt *self = g_new0(WlSourceExcerpt, 1);
    struct stat status = {0};
    int fd = open_regular(path, &status, &self->problem);
    if (fd < 0)
        return self;
    g_autofree char *bytes = g_malloc(status.st_size);
    gsize size = wl_file_read(&(WlFile){fd, status.st_size}, 0, bytes, status.st_size);
    close(fd);
    self->modified = status.st_mtime;
    if (size < (gsize)status.st_size)
        self->problem = g_strdup(_("The file could not be read to its end."));
    else if (memchr(bytes, '\0', size))
        self->problem = g_strdup(_("This is not a text file."));
    else
        take_lines(self, bytes, size, line);
    return self;
}

void wl_source_excerpt_free(WlSourceExcerpt *self)
{
    if (self->text)
        g_string_free(self->text, TRUE);
    g_free(self->problem);
    g_free(self);
}
