#include "server/catch-saver.h"

#include "base/file.h"
#include "server/machine.h"
#include "server/provenance.h"
#include "unwinder/unwinder.h"

#include <sys/mman.h>
#include <sys/resource.h>

/* What may wait to be saved: this many rings, or bytes if that is more. */
#define WAITING_RINGS 4
#define WAITING_BYTES (64 << 20)

struct WlCatchSaver {
    const WlRecording *recording;
    GThread *thread;
    GMutex lock; /* for all below */
    GCond changed;
    GQueue waiting; /* WlCatch */
    GArray *kept;   /* guint64: the durations of the worst so far, least first */
    gboolean is_finishing, has_overflowed;
    GError *error;
};

static void free_catch(WlCatch *caught)
{
    wl_reader_free(caught->pages);
    g_array_unref(caught->steal);
    g_free(caught);
}

/* Of equals, the earlier is kept. client/catches.c has the same rule. */
static gboolean is_among_worst(const WlCatchSaver *self, const WlCatch *caught)
{
    return self->kept->len < self->recording->setup->n_catches ||
           caught->note.worst.duration_ns > g_array_index(self->kept, guint64, 0);
}

static void rank(WlCatchSaver *self, guint64 duration_ns)
{
    guint place = 0;
    while (place < self->kept->len && g_array_index(self->kept, guint64, place) < duration_ns)
        place++;
    g_array_insert_val(self->kept, place, duration_ns);
    if (self->kept->len > self->recording->setup->n_catches)
        g_array_remove_index(self->kept, 0);
}

static gboolean write_trace(const WlRecording *whole, const WlRequest *request,
                            const WlCatch *caught, GError **error)
{
    const WlMeasured *worst = &caught->note.worst;
    g_autoptr(WlTraceFile) file = wl_trace_file_new_sibling(whole->file, request);
    wl_reader_finish_part(caught->pages, wl_trace_file_add_pages(file), &file->usage);
    guint64 from_ns = caught->until_ns;
    for (guint cpu = 0; cpu < file->n_cpus; cpu++)
        from_ns = MIN(from_ns, wl_reader_get_first_time(caught->pages, cpu));
    from_ns = MAX(from_ns, caught->from_ns);

    wl_machine_note(file->settings, caught->steal);
    wl_tasks_note(whole->tasks, file->usage.tasks, file->settings);
    if (whole->user_stacks)
        wl_user_stacks_save(whole->user_stacks, file, caught->pages,
                            (WlRange){(WlTime)from_ns, (WlTime)caught->until_ns});
    wl_provenance_note_rest(
        &(WlRecording){.setup = whole->setup,
                       .session = whole->session,
                       .file = file,
                       .start_ns = (gint64)from_ns,
                       .end_ns = (gint64)caught->until_ns,
                       .stop = worst->duration_ns ? WL_STOP_LATENCY : WL_STOP_MARKER,
                       .trigger = *worst});
    wl_settings_set_number(file->settings, WL_ABOUT_RECORDING, "", "spikes",
                           (gint64)caught->note.n_spikes);
    wl_settings_set_number(file->settings, WL_ABOUT_RECORDING, "", "elapsed_ns", caught->elapsed);
    return wl_trace_file_write(file, caught->pages, error);
}

/* The note gives the trace's size, so the trace is made in memory first. */
static gboolean save(const WlRecording *whole, WlCatch *caught, GError **error)
{
    const WlRequest *original = whole->request;
    g_auto(WlFd) trace = memfd_create("catch", MFD_CLOEXEC);
    g_auto(WlReport) report = wl_report_new(original->report.json, original->report.out, FALSE);
    const WlRequest request = {original->setup, report, .output = trace, .scratch = -1};
    if (trace < 0)
        return wl_fail_errno(error, _("cannot set aside memory for a catch"));
    if (!write_trace(whole, &request, caught, error))
        return FALSE;
    const WlFile file = {trace, caught->note.size = lseek(trace, 0, SEEK_END)};
    g_autofree char *line = wl_catch_note_format(&caught->note);
    gboolean is_good = wl_write_all(original->output, line, strlen(line), error);
    char bytes[65536];
    for (gsize at = 0, size; is_good && (size = wl_file_read(&file, at, bytes, sizeof bytes));
         at += size)
        is_good = wl_write_all(original->output, bytes, size, error);
    return is_good;
}

static gpointer work(gpointer data)
{
    WlCatchSaver *self = data;
    /* The reader's large share of the CPU is not needed here. */
    setpriority(PRIO_PROCESS, gettid(), 0);
    g_mutex_lock(&self->lock);
    while (self->waiting.length > 0 || !self->is_finishing) {
        WlCatch *caught = g_queue_pop_head(&self->waiting);
        if (!caught) {
            g_cond_wait(&self->changed, &self->lock);
            continue;
        }
        if (!self->error && is_among_worst(self, caught)) {
            GError *error = NULL;
            rank(self, caught->note.worst.duration_ns);
            g_mutex_unlock(&self->lock);
            save(self->recording, caught, &error);
            g_mutex_lock(&self->lock);
            self->error = error;
        }
        free_catch(caught);
    }
    g_mutex_unlock(&self->lock);
    return NULL;
}

WlCatchSaver *wl_catch_saver_new(const WlRecording *recording, GError **error)
{
    WlCatchSaver *self = g_new(WlCatchSaver, 1);
    *self = (WlCatchSaver){recording, .kept = g_array_new(FALSE, FALSE, sizeof(guint64))};
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    if (!(self->thread = g_thread_try_new(WL_SAVER_THREAD, work, self, error)))
        g_clear_pointer(&self, wl_catch_saver_free);
    return self;
}

/* The mildest of those that wait, if they are too many or too large; else NULL. */
static WlCatch *find_surplus(const WlCatchSaver *self)
{
    const WlRecording *recording = self->recording;
    WlCatch *mildest = NULL;
    guint64 size = 0;
    for (const GList *item = self->waiting.head; item; item = item->next) {
        WlCatch *caught = item->data;
        size += wl_reader_get_size(caught->pages);
        if (!mildest || caught->note.worst.duration_ns <= mildest->note.worst.duration_ns)
            mildest = caught;
    }
    guint64 ring_size = 1024 * recording->setup->buffer_kb * recording->file->n_cpus;
    return self->waiting.length > recording->setup->n_catches ||
                   (self->waiting.length > 1 &&
                    size > MAX(WAITING_RINGS * ring_size, WAITING_BYTES))
               ? mildest
               : NULL;
}

void wl_catch_saver_add(WlCatchSaver *self, const WlCatch *caught)
{
    gboolean had_overflowed = self->has_overflowed;
    g_mutex_lock(&self->lock);
    g_queue_push_tail(&self->waiting, g_memdup2(caught, sizeof *caught));
    for (WlCatch *surplus; (surplus = find_surplus(self)); free_catch(surplus)) {
        self->has_overflowed |= self->waiting.length <= self->recording->setup->n_catches &&
                                is_among_worst(self, surplus);
        g_queue_remove(&self->waiting, surplus);
    }
    g_cond_signal(&self->changed);
    g_mutex_unlock(&self->lock);
    if (self->has_overflowed && !had_overflowed)
        wl_report_warning(self->recording->report,
                          _("spikes come faster than they can be saved, so some of the milder "
                            "ones are only counted. Raise --stop-over"));
}

gboolean wl_catch_saver_check(WlCatchSaver *self, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return !self->error || wl_fail_run(error, _("cannot save a catch: %s"), self->error->message);
}

void wl_catch_saver_finish(WlCatchSaver *self)
{
    g_mutex_lock(&self->lock);
    self->is_finishing = TRUE;
    g_cond_signal(&self->changed);
    g_mutex_unlock(&self->lock);
    g_clear_pointer(&self->thread, g_thread_join);
}

void wl_catch_saver_free(WlCatchSaver *self)
{
    wl_catch_saver_finish(self);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->changed);
    g_array_unref(self->kept);
    g_clear_error(&self->error);
    g_free(self);
}
