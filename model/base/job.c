#include "base/job.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/file.h"
#include "base/spill.h"
#include "base/text.h"

#define MICROSECONDS_BETWEEN_LOOKS 4000
/* With less on disk than this, it is too early to tell how much will follow. */
#define SPILL_TO_JUDGE_BY (256u << 20)
/* A thread's stack counts against ulimit -d. */
#define DATA_PER_THREAD (48u << 20)

void wl_job_begin_stage(WlJob *job, double until, guint64 total)
{
    if (!job)
        return;
    job->stage_from = job->stage_to;
    job->done = 0;
    job->total = total;
    job->stage_to = until;
    job->spilled_before = wl_spill_size();
}

static gboolean will_fill_disk(WlJob *job)
{
    double spilled = (double)wl_spill_size() - (double)job->spilled_before;
    double done = (double)job->done, left = (double)job->total - done;
    return spilled > SPILL_TO_JUDGE_BY && done > 0 &&
           spilled * left / done > (double)wl_spill_room();
}

static void look_at_memory(WlJob *job)
{
    gint64 now = g_get_monotonic_time();
    if (now < job->next_look_at_memory)
        return;
    job->next_look_at_memory = now + MICROSECONDS_BETWEEN_LOOKS;
    if (wl_spill_was_overdrawn() || will_fill_disk(job))
        job->is_out_of_disk = TRUE;
    if (job->is_out_of_disk || wl_memory_is_spent(job->budget))
        job->is_out_of_memory = TRUE;
}

gboolean wl_job_advance(WlJob *job, guint64 units)
{
    if (!job)
        return TRUE;
    job->done += units;
    if (job->budget)
        look_at_memory(job);
    return !job->is_out_of_memory && !g_cancellable_is_cancelled(job->cancellable);
}

gboolean wl_job_check(WlJob *job, GError **error)
{
    if (job && job->is_out_of_memory && job->budget) {
        g_autofree char *size = g_format_size(job->budget->available);
        int number = wl_spill_failure();
        g_autofree char *folder = wl_printable(wl_temporary_folder());
        if (number || job->is_out_of_disk)
            return wl_fail(
                error, WL_ERROR_NO_MEMORY,
                _("It is too large for the %s of memory that is available, and %s cannot hold the "
                  "rest (%s). TMPDIR can name a folder on a disk with more room"),
                size, folder,
                number == ENOMEM ? _("it is in memory too") : g_strerror(number ? number : ENOSPC));
        return wl_fail(error, WL_ERROR_NO_MEMORY,
                       _("It is too large for the %s of memory that is available"), size);
    }
    return !job || !g_cancellable_set_error_if_cancelled(job->cancellable, error);
}

double wl_job_progress(WlJob *job)
{
    guint64 done = job->done, total = job->total;
    double share = total ? MIN((double)done / (double)total, 1) : 0;
    return job->stage_from + share * (job->stage_to - job->stage_from);
}

typedef struct {
    atomic_uint next;
    guint count;
    void (*work)(guint index, gpointer data);
    gpointer data;
    locale_t locale; /* The caller's, which may be its thread's own. */
} Loop;

static gpointer run_loop(gpointer data)
{
    Loop *loop = data;
    uselocale(loop->locale);
    for (guint index = loop->next++; index < loop->count; index = loop->next++)
        loop->work(index, loop->data);
    return NULL;
}

guint wl_count_threads(void)
{
    const char *setting = g_getenv("WAKELINE_THREADS");
    guint64 threads;
    if (setting && g_ascii_string_to_unsigned(setting, 10, 1, 1024, &threads, NULL))
        return threads;
    static gsize n_cores;
    if (g_once_init_enter(&n_cores))
        g_once_init_leave(&n_cores, g_get_num_processors());
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) != 0)
        data.rlim_cur = RLIM_INFINITY;
    return CLAMP(data.rlim_cur / DATA_PER_THREAD, 1, n_cores);
}

void wl_parallel_for(guint count, void (*work)(guint index, gpointer data), gpointer data)
{
    Loop loop = {.count = count, .work = work, .data = data, .locale = uselocale((locale_t)0)};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    guint wanted = wl_count_threads();
    for (guint i = 1; i < MIN(wanted, count); i++) {
        GThread *thread = g_thread_try_new("worker", run_loop, &loop, NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    run_loop(&loop);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}
