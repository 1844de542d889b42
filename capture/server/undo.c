#include "server/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tracefs.h>

#define SUFFIX ".undo"
#define RETRY_US 20000
/* Longer than the client takes to end a command that holds the marker file. */
#define BUSY_PATIENCE_US 3000000

typedef enum {
    WRITE = 'w',
    APPEND = 'a',
    INSTANCE = 'i',
    SEAL = 's'
} Action;

typedef struct {
    Action action;
    char *path, *text;
} Step;

struct WlUndo {
    const WlReport *report;
    GArray *steps;
    char *folder, *journal_path;
    WlFd journal, claim;
};

static void clear_step(gpointer data)
{
    Step *step = data;
    g_free(step->path);
    g_free(step->text);
}

static WlUndo *new_undo(const WlReport *report)
{
    WlUndo *undo = g_new(WlUndo, 1);
    *undo = (WlUndo){.report = report,
                     .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                     .folder = g_build_filename(geteuid() == 0 ? "/run" : g_get_user_runtime_dir(),
                                                "wakeline", NULL),
                     .journal = -1,
                     .claim = -1};
    g_array_set_clear_func(undo->steps, clear_step);
    return undo;
}

static void free_undo(WlUndo *undo)
{
    wl_close(&undo->journal);
    wl_close(&undo->claim);
    g_array_unref(undo->steps);
    g_free(undo->folder);
    g_free(undo->journal_path);
    g_free(undo);
}

static void save(const WlUndo *undo)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < undo->steps->len; i++) {
        const Step *step = &g_array_index(undo->steps, Step, i);
        g_autofree char *path = g_strescape(step->path, NULL);
        g_autofree char *value = g_strescape(step->text, NULL);
        g_string_append_printf(text, "%c\t%s\t%s\n", step->action, path, value);
    }
    if (undo->journal >= 0 && (pwrite(undo->journal, text->str, text->len, 0) < 0 ||
                               ftruncate(undo->journal, text->len) != 0))
        wl_report_warning(undo->report, _("cannot write %s: %s"), undo->journal_path,
                          g_strerror(errno));
}

static void load(WlUndo *undo)
{
    g_auto(GStrv) lines = wl_kernel_read_lines(undo->journal_path, NULL);
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 3);
        if (g_strv_length(fields) == 3) {
            Step step = {*fields[0], g_strcompress(fields[1]), g_strcompress(fields[2])};
            g_array_append_val(undo->steps, step);
        }
    }
}

static void add(WlUndo *undo, Action action, const char *dir, const char *file, const char *text)
{
    Step step = {action, g_build_filename(dir, file, NULL), g_strdup(text)};
    g_array_append_val(undo->steps, step);
    save(undo);
}

void wl_undo_add_write(WlUndo *undo, const char *dir, const char *file, const char *text)
{
    add(undo, WRITE, dir, file, text);
}

void wl_undo_add_append(WlUndo *undo, const char *dir, const char *file, const char *text)
{
    add(undo, APPEND, dir, file, text);
}

void wl_undo_add_instance(WlUndo *undo, const char *instance_dir)
{
    add(undo, INSTANCE, instance_dir, NULL, "");
}

void wl_undo_drop_last(WlUndo *undo)
{
    g_array_set_size(undo->steps, undo->steps->len - 1);
    save(undo);
}

static char *fingerprint(const WlUndo *undo)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint i = 0; i < undo->steps->len; i++) {
        const Step *step = &g_array_index(undo->steps, Step, i);
        /* The files left out change by themselves while tracing. */
        if (step->action != WRITE ||
            g_regex_match_simple("/(trace|tracing_on|tracing_max_latency|\\w+_pid)$", step->path,
                                 G_REGEX_RAW, 0))
            continue;
        g_autofree char *content = wl_kernel_read(step->path, NULL);
        g_checksum_update(sum, (const guchar *)content, -1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

void wl_undo_seal(WlUndo *undo)
{
    g_autofree char *sum = fingerprint(undo);
    add(undo, SEAL, "-", NULL, sum);
}

static gboolean was_taken_over(const WlUndo *undo)
{
    for (guint i = 0; i < undo->steps->len; i++) {
        const Step *step = &g_array_index(undo->steps, Step, i);
        if (step->action == SEAL) {
            g_autofree char *sum = fingerprint(undo);
            return !g_str_equal(sum, step->text);
        }
    }
    return FALSE;
}

static gboolean remove_instance(const char *dir, guint patience_us)
{
    g_autofree char *name = g_path_get_basename(dir);
    struct tracefs_instance *instance = tracefs_instance_alloc(NULL, name);
    if (!instance)
        return !wl_kernel_has(dir, NULL);
    int code = 0;
    tracefs_set_loglevel(TEP_LOG_NONE);
    for (guint waited = 0; tracefs_instance_destroy(instance) != 0; waited += RETRY_US) {
        if (errno != EBUSY || waited >= patience_us) {
            code = errno;
            /* An instance that is held open cannot be removed, so stop it and shrink it. */
            tracefs_trace_off(instance);
            tracefs_tracer_clear(instance);
            wl_kernel_write(dir, "events/enable", "0", WL_WRITE_REPLACE);
            wl_kernel_write(dir, "buffer_size_kb", "1", WL_WRITE_REPLACE);
            break;
        }
        g_usleep(RETRY_US);
    }
    tracefs_instance_free(instance);
    errno = code;
    return code == 0;
}

static gboolean take(const Step *step, guint patience_us)
{
    if (step->action == INSTANCE)
        return remove_instance(step->path, patience_us);
    if (step->action != WRITE && step->action != APPEND)
        return TRUE;
    return wl_kernel_write(step->path, NULL, step->text,
                           step->action == WRITE ? WL_WRITE_REPLACE : WL_WRITE_APPEND) ||
           errno == ENOENT;
}

static void take_all(WlUndo *undo, gboolean skip_settings, guint patience_us)
{
    for (guint i = undo->steps->len; i-- > 0;) {
        const Step *step = &g_array_index(undo->steps, Step, i);
        if (!(skip_settings && step->action == WRITE) && !take(step, patience_us)) {
            gboolean is_busy = errno == EBUSY;
            wl_report_warning(undo->report,
                              step->action == INSTANCE ? _("cannot remove %s: %s%s")
                                                       : _("cannot restore %s: %s%s"),
                              step->path, g_strerror(errno),
                              is_busy ? _(". A program has it open; the next recording tries again")
                                      : "");
            if (is_busy)
                continue;
        }
        g_array_remove_index(undo->steps, i);
        save(undo);
    }
    if (undo->steps->len == 0 && undo->journal >= 0)
        unlink(undo->journal_path);
}

static void clear_after_the_dead(const WlUndo *living)
{
    g_auto(GStrv) names = wl_kernel_list_dir(living->folder, NULL);
    for (GStrv name = names; *name; name++) {
        if (!g_str_has_suffix(*name, SUFFIX))
            continue;
        WlUndo *dead = new_undo(living->report);
        dead->journal_path = g_build_filename(dead->folder, *name, NULL);
        dead->journal = open(dead->journal_path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        if (dead->journal >= 0 && flock(dead->journal, LOCK_EX | LOCK_NB) == 0) {
            load(dead);
            if (dead->steps->len > 0)
                wl_report_warning(living->report, _("clearing what an earlier recording left"));
            take_all(dead, was_taken_over(dead), 0);
        }
        free_undo(dead);
    }
}

/* A journal says what to write to which file, so no one else may be able to leave one. */
static gboolean is_private(int folder)
{
    struct stat status;
    if (fstat(folder, &status) != 0)
        return FALSE;
    errno = EPERM;
    return status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

WlUndo *wl_undo_new(const WlReport *report)
{
    WlUndo *undo = new_undo(report);
    g_mkdir_with_parents(undo->folder, 0700);

    /* The folder is locked so that no other recorder sees our journal before we have locked it. */
    g_auto(WlFd) folder = open(undo->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && is_private(folder)) {
        flock(folder, LOCK_EX);
        clear_after_the_dead(undo);
        undo->journal_path = g_build_filename(undo->folder, "XXXXXX" SUFFIX, NULL);
        undo->journal = g_mkstemp_full(undo->journal_path, O_RDWR | O_CLOEXEC, 0600);
    }
    if (undo->journal < 0 || flock(undo->journal, LOCK_EX) != 0)
        wl_report_warning(report,
                          _("cannot write to %s (%s): nothing will clear up after a SIGKILL"),
                          undo->folder, g_strerror(errno));
    return undo;
}

gboolean wl_undo_claim_globals(WlUndo *undo, GError **error)
{
    if (undo->claim >= 0)
        return TRUE;
    g_autofree char *path = g_build_filename(undo->folder, "globals.lock", NULL);
    undo->claim = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return undo->claim < 0 || flock(undo->claim, LOCK_EX | LOCK_NB) == 0 ||
           wl_fail_run(error, _("another recording holds the top-level buffer or a global setting; "
                                "wait for it to end"));
}

void wl_undo_finish(WlUndo *undo)
{
    take_all(undo, FALSE, BUSY_PATIENCE_US);
    free_undo(undo);
}
