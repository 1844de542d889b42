#include "kernel/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tracefs.h>

char *wl_kernel_find_tracefs(GError **error)
{
    const char *found = NULL;
    if (tracefs_tracing_dir_is_mounted(false, &found) > 0) {
        char *dir = g_strdup(found);
        free((char *)found);
        /* From here on libtracefs looks no further, and so never mounts one itself. */
        tracefs_set_tracing_dir(dir);
        return dir;
    }
    g_autofree char *known = wl_kernel_read("/proc", "filesystems");
    if (strstr(known, "tracefs"))
        wl_fail_run(error, _("tracefs is not mounted. Mount it: "
                             "sudo mount -t tracefs nodev /sys/kernel/tracing"));
    else if (strstr(known, "debugfs"))
        wl_fail_run(error,
                    _("this kernel has no tracefs. Before Linux 4.1 the files are in debugfs: "
                      "sudo mount -t debugfs nodev /sys/kernel/debug"));
    else
        wl_fail_run(error, _("this kernel cannot trace. Build it with CONFIG_FTRACE"));
    return NULL;
}

char *wl_kernel_get_lockdown(void)
{
    char *mode = wl_kernel_read_choice("/sys/kernel/security", "lockdown");
    if (*mode)
        return mode;
    g_free(mode);
    return NULL;
}

char *wl_kernel_open_tracefs(GError **error)
{
    g_autofree char *dir = wl_kernel_find_tracefs(error);
    if (!dir)
        return NULL;
    g_autofree char *instances = g_build_filename(dir, "instances", NULL);
    g_autofree char *trace = g_build_filename(dir, "trace", NULL);
    g_autofree char *lockdown = wl_kernel_get_lockdown();
    if (g_strcmp0(lockdown, "confidentiality") == 0)
        wl_fail_run(error,
                    _("the kernel is locked down for confidentiality, which forbids tracing. "
                      "Boot with lockdown=integrity"));
    else if (access(trace, W_OK) == 0 && (access(instances, W_OK) == 0 || errno == ENOENT))
        return g_steal_pointer(&dir);
    else if (geteuid() != 0)
        wl_fail_run(
            error,
            _("you lack the rights to trace, which means writing to %s. Run this with sudo, or "
              "add --pkexec to be asked for a password"),
            dir);
    else
        wl_fail_run(
            error,
            _("even root cannot write to %s: %s. In a container, record on the host instead"), dir,
            g_strerror(errno));
    return NULL;
}

gboolean wl_kernel_may_trace(void)
{
    g_autofree char *dir = wl_kernel_open_tracefs(NULL);
    return dir != NULL;
}

char *wl_kernel_read(const char *dir, const char *file)
{
    g_autofree char *path = g_build_filename(dir, file, NULL);
    g_auto(WlFd) fd = open(path, O_RDONLY | O_CLOEXEC);
    GString *text = g_string_new(NULL);
    char bytes[16384];
    for (ssize_t size; fd >= 0 && (size = read(fd, bytes, sizeof bytes)) > 0;)
        g_string_append_len(text, bytes, size);
    return g_string_free(text, FALSE);
}

char *wl_kernel_read_value(const char *dir, const char *file)
{
    return g_strstrip(wl_kernel_read(dir, file));
}

GStrv wl_kernel_read_lines(const char *dir, const char *file)
{
    g_autofree char *text = wl_kernel_read(dir, file);
    GStrv lines = wl_split(text, "\n"), kept = lines;
    for (GStrv line = lines; *line; line++) {
        if (**line == '#')
            g_free(*line);
        else
            *kept++ = *line;
    }
    *kept = NULL;
    return lines;
}

char *wl_kernel_read_choice(const char *dir, const char *file)
{
    g_autofree char *text = wl_kernel_read(dir, file);
    const char *start = strpbrk(text, "[(");
    return start ? g_strndup(start + 1, strcspn(start + 1, "])")) : g_strdup("");
}

gboolean wl_kernel_has(const char *dir, const char *file)
{
    g_autofree char *path = g_build_filename(dir, file, NULL);
    return access(path, F_OK) == 0;
}

void wl_kernel_note_value(WlSettings *settings, WlAbout about, const char *name,
                          const WlKernelValue *value, const char *text)
{
    gint64 number = wl_settings_number(text, -1);
    if (value->unit && number >= 0 && number < WL_TIME_MAX / value->unit)
        wl_settings_set_number(settings, about, name, value->key, number * value->unit);
    else if (*text && !g_str_equal(text, "(null)"))
        wl_settings_set(settings, about, name, value->key, value->unit ? "max" : text);
}

void wl_kernel_note(WlSettings *settings, WlAbout about, const char *name, const char *dir,
                    const WlKernelValue *values)
{
    for (; values->key; values++) {
        g_autofree char *text = wl_kernel_read_value(dir, values->file);
        wl_kernel_note_value(settings, about, name, values, text);
    }
}

gboolean wl_kernel_write(const char *dir, const char *file, const char *text, WlWriteMode mode)
{
    g_autofree char *path = g_build_filename(dir, file, NULL);
    /* Some files act on a word only when they see what ends it. */
    g_autofree char *line = g_strconcat(text, *text ? "\n" : "", NULL);
    int fd = open(path, O_WRONLY | O_CLOEXEC | (mode == WL_WRITE_APPEND ? O_APPEND : O_TRUNC));
    if (fd < 0)
        return FALSE;
    const char *rest = line;
    for (ssize_t size; *rest && (size = write(fd, rest, strlen(rest))) > 0;)
        rest += size;
    int code = errno;
    close(fd);
    errno = code;
    return !*rest;
}

gboolean wl_kernel_submit(const char *dir, const char *file, const char *text, WlWriteMode mode,
                          GError **error)
{
    g_autofree char *before = wl_kernel_read(dir, "error_log");
    if (wl_kernel_write(dir, file, text, mode))
        return TRUE;
    int code = errno;
    g_autofree char *after = wl_kernel_read(dir, "error_log");
    /* An entry is "[time] place: error: text", the command, and a caret under the fault. */
    const char *last = g_strrstr(after, "\n[");
    const char *entry = strstr(last ? last : after, "] ");
    if (entry && !g_str_equal(before, after))
        wl_fail_run(error, "%s", g_strchomp((char *)entry + 2));
    else
        wl_fail_run(error, "%s", g_strerror(code));
    if (!*before && *after)
        wl_kernel_write(dir, "error_log", "", WL_WRITE_REPLACE);
    errno = code;
    return FALSE;
}

GStrv wl_kernel_list_dir(const char *dir, const char *subdir)
{
    g_autofree char *path = g_build_filename(dir, subdir, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_add(names, NULL);
    return wl_sort((GStrv)g_ptr_array_free(names, FALSE));
}

guint wl_kernel_count_cpus(const char *buffer_dir)
{
    g_auto(GStrv) names = wl_kernel_list_dir(buffer_dir, "per_cpu");
    guint count = 1;
    for (GStrv name = names; *name; name++)
        if (g_str_has_prefix(*name, "cpu"))
            count = MAX(count, strtoul(*name + 3, NULL, 10) + 1);
    return count;
}

void wl_kernel_add_stats(const char *buffer_dir, guint cpu, WlBufferStats *stats)
{
    g_autofree char *file = g_strdup_printf("per_cpu/cpu%u/stats", cpu);
    g_auto(GStrv) lines = wl_kernel_read_lines(buffer_dir, file);
    const struct {
        const char *label;
        guint64 *sum;
    } figures[] = {{"entries:", &stats->entries},
                   {"overrun:", &stats->overwritten},
                   {"commit overrun:", &stats->dropped},
                   {"dropped events:", &stats->dropped}};
    for (GStrv line = lines; *line; line++)
        for (guint i = 0; i < G_N_ELEMENTS(figures); i++)
            if (g_str_has_prefix(*line, figures[i].label))
                *figures[i].sum += g_ascii_strtoull(*line + strlen(figures[i].label), NULL, 10);
}

WlBufferStats wl_kernel_get_stats(const char *buffer_dir)
{
    WlBufferStats stats = {0};
    for (guint cpu = 0, n_cpus = wl_kernel_count_cpus(buffer_dir); cpu < n_cpus; cpu++)
        wl_kernel_add_stats(buffer_dir, cpu, &stats);
    return stats;
}

char *wl_kernel_describe_top_level_use(const char *tracefs)
{
    static const char *const lists[] = {
        "set_event",          "set_event_pid",  "set_event_notrace_pid", "set_ftrace_filter",
        "set_ftrace_notrace", "set_ftrace_pid", "set_ftrace_notrace_pid"};
    g_autofree char *tracer = wl_kernel_read_value(tracefs, "current_tracer");
    if (!g_str_equal(tracer, "nop"))
        return g_strdup_printf(_("it runs the %s tracer"), tracer);
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) lines = wl_kernel_read_lines(tracefs, lists[i]);
        if (*lines && !g_str_equal(*lines, "no pid"))
            return g_strdup_printf(lines[1] ? _("its %s holds %s and more") : _("its %s holds %s"),
                                   lists[i], *lines);
    }
    guint64 entries = wl_kernel_get_stats(tracefs).entries;
    return entries ? g_strdup_printf(ngettext("it holds %ju unread event",
                                              "it holds %ju unread events", entries),
                                     entries)
                   : NULL;
}

char *wl_kernel_find_tracer_user(const char *tracefs, const char *const *tracers)
{
    g_autofree char *top = wl_kernel_read_value(tracefs, "current_tracer");
    if (g_strv_contains(tracers, top))
        return g_strdup_printf(_("the top-level buffer runs %s"), top);
    g_auto(GStrv) instances = wl_kernel_list_dir(tracefs, "instances");
    for (GStrv name = instances; *name; name++) {
        g_autofree char *file = g_build_filename("instances", *name, "current_tracer", NULL);
        g_autofree char *tracer = wl_kernel_read_value(tracefs, file);
        if (g_strv_contains(tracers, tracer))
            return g_strdup_printf(_("the instance %s runs %s"), *name, tracer);
    }
    return NULL;
}

GStrv wl_kernel_list_functions(const char *tracefs)
{
    GStrv functions = wl_kernel_read_lines(tracefs, "available_filter_functions");
    for (GStrv function = functions; *function; function++)
        (*function)[strcspn(*function, " ")] = '\0';
    return functions;
}

/* A CPU that cannot be taken offline has no such file. */
gboolean wl_kernel_is_online(guint cpu)
{
    g_autofree char *file = g_strdup_printf("cpu%u/online", cpu);
    g_autofree char *state = wl_kernel_read("/sys/devices/system/cpu", file);
    return *state != '0';
}

gboolean wl_kernel_has_traced(const char *buffer_dir, guint cpu)
{
    g_autofree char *file = g_strdup_printf("per_cpu/cpu%u/stats", cpu);
    g_autofree char *stats = wl_kernel_read(buffer_dir, file);
    return g_regex_match_simple("^(entries|read events): [1-9]", stats, G_REGEX_MULTILINE, 0);
}

/* The first namespace has this number on every kernel: PROC_PID_INIT_INO. */
gboolean wl_kernel_in_pid_namespace(void)
{
    struct stat namespace;
    return stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino != 0xeffffffc;
}

char *wl_kernel_read_task(int pid, const char *file)
{
    g_autofree char *dir = g_strdup_printf("/proc/%d/task/%d", pid, pid);
    return wl_kernel_in_pid_namespace() ? g_strdup("") : g_strchomp(wl_kernel_read(dir, file));
}
