#include "selection.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "kernel/processes.h"

#define PROCESS_PREFIX "process:"

/* Whether it had a chosen name, from the step `first` of its names on. */
static gboolean had_name(const WlSelection *self, const WlTask *task, guint32 first)
{
    for (guint32 i = first; i < task->names.length; i++)
        if (g_hash_table_contains(self->names,
                                  wl_names_get(self->trace->names, task->names.values[i])))
            return TRUE;
    return FALSE;
}

static WlSelection *new_empty(const WlTrace *trace)
{
    WlSelection *self = g_new(WlSelection, 1);
    *self = (WlSelection){trace, g_array_new(FALSE, FALSE, sizeof(guint32)),
                          g_new0(guint8, trace->tasks->len + 1),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

/* A process goes by its main thread's name. */
static gboolean is_in_chosen_process(const WlSelection *self, GHashTable *ids, guint32 task)
{
    const WlTrace *trace = self->trace;
    guint32 head = wl_process_of(trace, task);
    if (g_hash_table_contains(ids, GINT_TO_POINTER(wl_process_id(trace, task))))
        return TRUE;
    return head != WL_NO_TASK && wl_trace_task(trace, head)->pid == wl_process_id(trace, task) &&
           g_hash_table_contains(self->names, wl_trace_task(trace, head)->name);
}

WlSelection *wl_selection_new(const WlTrace *trace, const char *const *wanted)
{
    if (!wanted)
        return NULL;
    WlSelection *self = new_empty(trace);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL),
                          processes = g_hash_table_new(NULL, NULL);
    for (; *wanted; wanted++) {
        guint64 pid;
        if (g_ascii_string_to_unsigned(*wanted, 10, 1, WL_MAX_PID, &pid, NULL))
            g_hash_table_add(pids, GINT_TO_POINTER(pid));
        if (g_str_has_prefix(*wanted, PROCESS_PREFIX) &&
            g_ascii_string_to_unsigned(*wanted + strlen(PROCESS_PREFIX), 10, 1, WL_MAX_PID, &pid,
                                       NULL))
            g_hash_table_add(processes, GINT_TO_POINTER(pid));
        /* The kernel keeps 15 bytes of a name, and users type the whole. */
        g_autofree char *cut = g_strndup(*wanted, 15);
        g_hash_table_add(self->names, wl_printable(*wanted));
        g_hash_table_add(self->names, wl_printable(cut));
    }
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        if (g_hash_table_contains(pids, GINT_TO_POINTER(task->pid)) ||
            g_hash_table_contains(self->names, task->name) ||
            is_in_chosen_process(self, processes, id))
            self->extents[id] = WL_CHOSEN_WHOLE;
        else if (had_name(self, task, 0))
            self->extents[id] = WL_CHOSEN_WHILE_NAMED;
        else
            continue;
        g_array_append_val(self->ids, id);
    }
    return self;
}

WlSelection *wl_selection_of_ids(const WlTrace *trace, const GArray *ids)
{
    if (!ids || ids->len == 0)
        return NULL;
    WlSelection *self = new_empty(trace);
    for (guint i = 0; i < ids->len; i++)
        self->extents[g_array_index(ids, guint32, i)] = WL_CHOSEN_WHOLE;
    for (guint32 id = 0; id < trace->tasks->len; id++)
        if (self->extents[id])
            g_array_append_val(self->ids, id);
    return self;
}

void wl_selection_free(WlSelection *self)
{
    g_hash_table_unref(self->names);
    g_free(self->extents);
    g_array_unref(self->ids);
    g_free(self);
}

const char *wl_selection_name_at(const WlSelection *self, guint32 task, WlTime time)
{
    if (self->extents[task] == WL_CHOSEN_WHOLE)
        return wl_trace_task(self->trace, task)->name;
    const char *name = wl_trace_task_name_at(self->trace, wl_trace_task(self->trace, task), time);
    return self->extents[task] && g_hash_table_contains(self->names, name) ? name : NULL;
}

gboolean wl_trace_find_tasks(const WlTrace *trace, const char *name_or_pid, GArray *ids,
                             GError **error)
{
    g_autoptr(WlSelection) found = wl_selection_new(trace, (const char *[]){name_or_pid, NULL});
    guint before = ids->len;
    guint n_named = before;
    for (WlExtent extent = WL_CHOSEN_WHOLE; extent > WL_NOT_CHOSEN; extent--) {
        gboolean is_last_resort = ids->len == before;
        for (guint i = 0; i < found->ids->len; i++) {
            const WlTask *task = wl_trace_task(trace, g_array_index(found->ids, guint32, i));
            if (found->extents[task->id] != extent ||
                !(is_last_resort || had_name(found, task, task->parent != WL_NO_TASK)))
                continue;
            /* The rest of a process follows the threads that bear the name. */
            gboolean is_named = g_hash_table_contains(found->names, task->name);
            g_array_insert_vals(ids, is_named ? n_named++ : ids->len, &task->id, 1);
        }
    }
    g_autofree char *name = wl_printable(name_or_pid);
    return ids->len > before ||
           wl_fail(error, WL_ERROR_NOT_FOUND, _("No task has the name or id “%s”"), name);
}
