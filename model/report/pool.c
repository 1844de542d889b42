#include "report/pool.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "readers/ctf/folders.h"
#include "readers/load.h"

gboolean wl_is_folder_of_traces(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return FALSE;
    g_autoptr(GPtrArray) inside = wl_ctf_find_traces(path);
    return inside->len == 0;
}

typedef struct {
    const WlPoolOptions *options;
    WlProblems *pool;
    GHashTable *tasks_found;
    GHashTable *files_read; /* Canonical paths. */
    WlJob *job;
} Pooling;

static gboolean add_trace(Pooling *self, const char *path, GError **error)
{
    if (!g_hash_table_add(self->files_read, g_canonicalize_filename(path, NULL)))
        return TRUE;
    WlJob job = {.cancellable = self->job ? self->job->cancellable : NULL};
    g_autoptr(WlTrace) trace =
        wl_trace_load_part((const char *[]){path, NULL}, self->options->range, &job, error);
    if (!trace)
        return FALSE;
    GPtrArray *warnings = self->pool->warnings;
    for (guint i = 0; i < trace->warnings->len; i++)
        g_ptr_array_add(warnings, g_strconcat(path, ": ", trace->warnings->pdata[i], NULL));
    if (wl_trace_advice(trace))
        g_ptr_array_add(warnings, g_strconcat(path, ": ", wl_trace_advice(trace), NULL));

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (GStrv name = self->options->tasks; name && *name; name++)
        if (wl_trace_find_tasks(trace, *name, tasks, NULL))
            g_hash_table_add(self->tasks_found, *name);
    if (self->options->tasks && tasks->len == 0)
        return TRUE;
    /* What leads up to one spike may be in the next one's file too. */
    gboolean only_spike = wl_settings_is_catch(trace->settings);
    WlIncidentOptions wanted = {self->options->range, tasks, self->options->deadline,
                                .limit = only_spike ? 1 : WL_MAX_INCIDENTS};
    g_autoptr(WlProblems) problems = wl_find_problems(trace, &wanted, &job, error);
    if (!problems)
        return FALSE;
    if (only_spike) {
        problems->has_more = FALSE;
        problems->duration = 0;
        self->pool->n_catches++;
    }
    wl_portray_problems(problems, self->options->extra, &job);
    wl_problems_pool(self->pool, problems);
    return TRUE;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_folder(const char *folder, GPtrArray *paths, GPtrArray *warnings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, &error);
    if (!dir)
        g_ptr_array_add(warnings, g_strdup(error->message));
    GPtrArray *own = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(own, g_steal_pointer(&path));
    }
    g_ptr_array_sort(own, compare_paths);
    g_ptr_array_extend_and_steal(paths, own);
}

WlProblems *wl_pool_problems(const char *const *paths, const WlPoolOptions *options,
                             guint *n_unread, WlJob *job, GError **error)
{
    g_autoptr(WlProblems) pool = wl_problems_new_pool();
    g_autoptr(GHashTable) tasks_found = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Pooling self = {options, pool, tasks_found, files_read, job};
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *path = paths; *path; path++) {
        if (wl_is_folder_of_traces(*path))
            list_folder(*path, files, pool->warnings);
        else
            g_ptr_array_add(files, g_strdup(*path));
    }
    wl_job_begin_stage(job, 1, files->len);
    g_autofree char *first_failure = NULL;
    gboolean has_read = FALSE;
    for (guint i = 0; i < files->len && wl_job_check(job, NULL); i++, wl_job_advance(job, 1)) {
        g_autoptr(GError) failure = NULL;
        if (add_trace(&self, files->pdata[i], &failure)) {
            has_read = TRUE;
            continue;
        }
        first_failure = first_failure ? first_failure : g_strdup(failure->message);
        g_ptr_array_add(pool->warnings, g_strdup(failure->message));
        *n_unread += g_strv_contains(paths, files->pdata[i]);
    }
    if (!wl_job_check(job, error))
        return NULL;
    for (GStrv name = options->tasks; name && *name && has_read && *n_unread == 0; name++) {
        if (!g_hash_table_contains(tasks_found, *name)) {
            wl_fail(error, WL_ERROR_INVALID, _("No task has the name or id “%s”"), *name);
            return NULL;
        }
    }
    if (pool->files->len > 0)
        return g_steal_pointer(&pool);
    g_autofree char *name = g_filename_display_name(paths[0]);
    if (first_failure)
        wl_fail(error, WL_ERROR_INVALID, "%s", first_failure);
    else
        wl_fail(error, WL_ERROR_INVALID, _("%s: The folder holds no trace"), name);
    return NULL;
}
