#include "kernel/cgroups.h"

const char *wl_task_setting(const WlTrace *trace, const WlTask *task, const char *key)
{
    return task->is_idle || task->superseded != WL_TIME_MAX
               ? NULL
               : wl_settings_get_of(trace->settings, WL_ABOUT_TASK, task->pid, key);
}

static gpointer find_cgroups(const WlTrace *trace, guint key)
{
    const char **cgroups = g_new0(const char *, trace->tasks->len);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        cgroups[id] = wl_task_setting(trace, task, "cgroup");
        /* A task that ended before the recorder could look was most likely where it was born. */
        if (!cgroups[id] && task->parent < id)
            cgroups[id] = cgroups[task->parent];
    }
    return cgroups;
}

const char *wl_task_cgroup(const WlTrace *trace, const WlTask *task)
{
    static const WlDerived derived = {find_cgroups, g_free};
    return trace->settings ? ((const char *const *)wl_trace_derive(trace, &derived, 0))[task->id]
                           : NULL;
}

const char *wl_task_memory_cgroup(const WlTrace *trace, const WlTask *task)
{
    const char *own = wl_task_setting(trace, task, "memory_cgroup");
    return own ? own : wl_task_cgroup(trace, task);
}

gint64 wl_cgroup_number(const WlTrace *trace, const char *cgroup, const char *key)
{
    gint64 number =
        wl_settings_number(wl_settings_get(trace->settings, WL_ABOUT_CGROUP, cgroup, key), -1);
    return number < 0 || number > WL_TIME_MAX / 1024 ? -1 : number;
}

gboolean wl_cgroup_go_up(char *cgroup)
{
    char *slash = strrchr(cgroup, '/');
    if (!slash || !cgroup[1])
        return FALSE;
    slash[slash == cgroup] = '\0';
    return TRUE;
}

gboolean wl_cgroup_holds(const char *cgroup, const char *inner)
{
    gsize length = strlen(cgroup);
    return inner && g_str_has_prefix(inner, cgroup) &&
           (length == 1 || inner[length] == '/' || !inner[length]);
}
