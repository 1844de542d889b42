#include "client/catches.h"

#include "base/file.h"
#include "client/hook.h"
#include "client/output.h"
#include "common/spike.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define HOOK_POLL_MS 50
#define HOOK_PATIENCE (60 * WL_SECOND)

typedef struct {
    char *path;
    struct stat file;
    guint64 duration_ns;
    gboolean awaits_hook;
} Catch;

struct WlCatches {
    const WlSetup *setup;
    const WlReport *report;
    char *folder; /* absolute, so that no file's name looks like an option */
    gboolean has_made_folder;
    GPtrArray *kept; /* Catch, oldest first */
    guint64 n_taken, n_failed;
    GError *error;

    WlHook *hook;
    Catch *hooked;            /* what the command is running for, */
    gboolean hooked_is_spare; /* and whether that is to go when it ends */
    WlTime hooked_at;

    WlFd stream;
    GString *line;
    WlCatchNote note; /* of the trace that is coming; its size is what is left of it */
    char *partial;
    WlFd fd; /* -1 if it cannot be written */
};

static void free_catch(gpointer data)
{
    g_free(((Catch *)data)->path);
    g_free(data);
}

static void drop_partial(WlCatches *self)
{
    if (self->fd >= 0)
        unlink(self->partial);
    wl_close(&self->fd);
}

void wl_catches_free(WlCatches *self)
{
    drop_partial(self);
    if (self->has_made_folder)
        rmdir(self->folder); /* if it is empty */
    if (self->hooked_is_spare)
        free_catch(self->hooked);
    g_clear_pointer(&self->hook, wl_hook_free);
    g_ptr_array_unref(self->kept);
    g_clear_error(&self->error);
    wl_close(&self->stream);
    g_string_free(self->line, TRUE);
    g_free(self->partial);
    g_free(self->folder);
    g_free(self);
}

/* Hidden, so that no reader of the folder takes it for a trace. */
static gboolean open_partial(WlCatches *self, GError **error)
{
    g_free(self->partial);
    self->partial = g_build_filename(self->folder, ".catch-XXXXXX", NULL);
    self->fd = wl_output_create(self->partial);
    return self->fd >= 0 || wl_fail_errno(error, "%s", self->folder);
}

WlCatches *wl_catches_new(const WlSetup *setup, const WlReport *report, GError **error)
{
    g_autoptr(WlCatches) self = g_new(WlCatches, 1);
    *self = (WlCatches){.setup = setup,
                        .report = report,
                        .folder = g_canonicalize_filename(setup->output, NULL),
                        .kept = g_ptr_array_new_with_free_func(free_catch),
                        .stream = -1,
                        .line = g_string_new(NULL),
                        .fd = -1};
    if (setup->on_catch && !(self->hook = wl_hook_new(setup, report, error)))
        return NULL;
    self->has_made_folder = wl_output_make_folder(self->folder);
    if ((!self->has_made_folder && errno != EEXIST) || !open_partial(self, NULL)) {
        wl_fail_errno(error, _("cannot use %s as the folder for the catches"), setup->output);
        return NULL;
    }
    drop_partial(self);
    return g_steal_pointer(&self);
}

WlFd wl_catches_open_stream(WlCatches *self)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0)
        self->stream = ends[0];
    return ends[1];
}

static gboolean is_untouched(const Catch *caught)
{
    struct stat file;
    const struct stat *ours = &caught->file;
    return lstat(caught->path, &file) == 0 && file.st_dev == ours->st_dev &&
           file.st_ino == ours->st_ino && file.st_size == ours->st_size &&
           file.st_mtim.tv_sec == ours->st_mtim.tv_sec &&
           file.st_mtim.tv_nsec == ours->st_mtim.tv_nsec;
}

static void remove_catch(Catch *caught)
{
    if (is_untouched(caught))
        unlink(caught->path);
    free_catch(caught);
}

static void run_hook(WlCatches *self)
{
    if (!self->hook || wl_hook_is_running(self->hook))
        return;
    if (self->hooked_is_spare)
        remove_catch(self->hooked);
    self->hooked = NULL;
    self->hooked_is_spare = FALSE;
    for (guint i = 0; i < self->kept->len && !self->hooked; i++) {
        Catch *caught = self->kept->pdata[i];
        if (caught->awaits_hook && wl_hook_start(self->hook, caught->path))
            self->hooked = caught;
        caught->awaits_hook = FALSE;
    }
    self->hooked_at = wl_now_ns();
}

/* Of equals, the latest. */
static Catch *take_out_mildest(WlCatches *self)
{
    Catch **all = (Catch **)self->kept->pdata;
    guint mildest = 0;
    for (guint i = 1; i < self->kept->len; i++)
        if (all[i]->duration_ns <= all[mildest]->duration_ns)
            mildest = i;
    return g_ptr_array_steal_index(self->kept, mildest);
}

static void keep(WlCatches *self, Catch *caught)
{
    g_ptr_array_add(self->kept, caught);
    Catch *spare = self->kept->len > self->setup->n_catches ? take_out_mildest(self) : NULL;
    if (spare != caught) {
        g_autofree char *what = wl_measured_tell(&self->note.worst, self->setup);
        WlJson *object = wl_report_begin("caught");
        wl_json_text(object, "file", caught->path);
        wl_json_number(object, "bytes", caught->file.st_size);
        wl_json_number(object, "spikes", (gint64)self->note.n_spikes);
        wl_measured_add_to_json(&self->note.worst, object);
        wl_json_number(object, "date_us", self->note.date_us);
        wl_json_text(object, "what", what);
        wl_json_text(object, "replaces", spare ? spare->path : NULL);
        wl_report_send(self->report, object, _("Caught in %s: %s."), strrchr(caught->path, '/') + 1,
                       what);
    }
    if (spare && spare == self->hooked)
        self->hooked_is_spare = TRUE;
    else if (spare)
        remove_catch(spare);
}

static gboolean commit(WlCatches *self, GError **error)
{
    g_autoptr(GDateTime) date =
        g_date_time_new_from_unix_local(self->note.date_us / G_USEC_PER_SEC);
    g_autofree char *when = date ? g_date_time_format(date, "%Y%m%d-%H%M%S") : g_strdup("0");
    Catch caught = {.duration_ns = self->note.worst.duration_ns, .awaits_hook = self->hook != NULL};
    gboolean is_good = fsync(self->fd) == 0 || errno == EINVAL;
    while (is_good && !caught.path) {
        g_autofree char *path =
            g_strdup_printf("%s/catch-%s-%03ju.dat", self->folder, when, ++self->n_taken);
        if (wl_output_rename_to_free(self->partial, path))
            caught.path = g_steal_pointer(&path);
        else
            is_good = errno == EEXIST;
    }
    if (!is_good)
        return wl_fail_errno(error, "%s", self->folder);
    fstat(self->fd, &caught.file);
    wl_close(&self->fd);
    keep(self, g_memdup2(&caught, sizeof caught));
    return TRUE;
}

/* Returns how many of the bytes belong to the note. */
static gsize take_note(WlCatches *self, const char *bytes, gsize size, GError **error)
{
    const char *end = memchr(bytes, '\n', size);
    g_string_append_len(self->line, bytes, end ? end - bytes : (gssize)size);
    if (self->line->len > WL_LONGEST_CATCH_NOTE ||
        (end && !wl_catch_note_parse(self->line->str, &self->note))) {
        wl_fail_run(&self->error, _("the recorder sent something that is no catch"));
        wl_close(&self->stream);
    } else if (end) {
        g_string_truncate(self->line, 0);
        open_partial(self, error);
    }
    return end ? (gsize)(end + 1 - bytes) : size;
}

static gsize take_trace(WlCatches *self, const char *bytes, gsize size, GError **error)
{
    size = MIN(size, self->note.size);
    self->note.size -= size;
    if (self->fd >= 0 &&
        !(wl_write_all(self->fd, bytes, size, error) && (self->note.size || commit(self, error))))
        drop_partial(self);
    return size;
}

/* A full disk costs the catches that come meanwhile, and not the rest of the recording. */
static void read_stream(WlCatches *self)
{
    char bytes[65536];
    gssize size = TEMP_FAILURE_RETRY(read(self->stream, bytes, sizeof bytes));
    if (size <= 0 && (self->note.size || self->line->len))
        wl_fail_run(&self->error, _("the recorder ended in the middle of a catch"));
    if (size <= 0)
        wl_close(&self->stream);
    for (gssize at = 0; at < size && self->stream >= 0;) {
        g_autoptr(GError) error = NULL;
        at +=
            (gssize)(self->note.size ? take_trace : take_note)(self, bytes + at, size - at, &error);
        if (error && self->n_failed++ == 0)
            wl_report_warning(self->report, _("cannot save a catch: %s"), error->message);
    }
}

int wl_catches_poll(WlCatches *self, struct pollfd *sources, guint n_sources)
{
    struct pollfd *own = &sources[n_sources - 1];
    *own = (struct pollfd){self ? self->stream : -1, POLLIN, 0};
    int result = poll(sources, n_sources, self && self->hooked ? HOOK_POLL_MS : -1);
    if (self && own->revents)
        read_stream(self);
    if (self)
        run_hook(self);
    return result;
}

static void await_hook(WlCatches *self, int signals)
{
    char discarded[1024];
    while (read(signals, discarded, sizeof discarded) > 0) /* Those were for the recording. */
        continue;
    struct pollfd sources[2] = {{signals, POLLIN, 0}};
    for (run_hook(self);
         self->hooked && !sources[0].revents && wl_now_ns() - self->hooked_at < HOOK_PATIENCE;)
        wl_catches_poll(self, sources, G_N_ELEMENTS(sources));
    if (self->hooked)
        wl_report_warning(self->report,
                          _("--on-catch is still running for %s, and is not run for later catches"),
                          self->hooked->path);
}

void wl_catches_drain(WlCatches *self)
{
    while (self->stream >= 0)
        read_stream(self);
    drop_partial(self);
}

gboolean wl_catches_finish(WlCatches *self, gboolean has_recorded, int signals, GError **error)
{
    wl_catches_drain(self);
    await_hook(self, signals);

    gint64 n_kept = self->kept->len, bytes = 0;
    for (guint i = 0; i < n_kept; i++)
        bytes += ((const Catch *)self->kept->pdata[i])->file.st_size;
    if (has_recorded || n_kept) {
        g_autofree char *size = g_format_size(bytes);
        WlJson *object = wl_report_begin("saved");
        wl_json_text(object, "file", self->folder);
        wl_json_number(object, "bytes", bytes);
        wl_json_number(object, "catches", n_kept);
        if (n_kept)
            wl_report_send(
                self->report, object,
                ngettext("Kept %jd catch in %s (%s).", "Kept %jd catches in %s (%s).", n_kept),
                n_kept, self->setup->output, size);
        else
            wl_report_send(self->report, object, _("Nothing was saved."));
    }
    if (self->error)
        return wl_fail_run(error, "%s", self->error->message);
    return !self->n_failed ||
           wl_fail_run(error,
                       ngettext("%ju catch could not be saved", "%ju catches could not be saved",
                                self->n_failed),
                       self->n_failed);
}
