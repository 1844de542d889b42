#include "kernel/standing.h"

static gboolean has_any_prefix(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (**prefixes == *name && g_str_has_prefix(name, *prefixes))
            return TRUE;
    return FALSE;
}

gboolean wl_task_runs_softirqs(const WlTask *task)
{
    static const char *const prefixes[] = {"ksoftirqd/", "ktimers/", "ktimersoftd/", "sirq-", NULL};
    return has_any_prefix(task->name, prefixes);
}

gboolean wl_task_is_housekeeping(const WlTrace *trace, const WlTask *task)
{
    static const char *const prefixes[] = {
        "kworker/",   "migration/",   "rcu_",      "rcuc/",     "rcub/",
        "rcuo",       "irq/",         "irq_work/", "cpuhp/",    "idle_inject/",
        "watchdog/",  "kswapd",       "jbd2/",     "kcompactd", "posixcputmr/",
        "ktimer",     "backlog_napi", "napi/",     "sugov:",    "kinteractive",
        "kschedfreq", "wakeline-re",  "pr/",       "xfsaild/",  NULL};
    static const char *const names[] = {
        "kthreadd",      "khugepaged",      "khungtaskd", "ksmd",          "kauditd",
        "oom_reaper",    "kdevtmpfs",       "watchdogd",  "trace-cmd",     "perf",
        "traced_probes", "lttng-consumerd", "atrace",     "cfinteractive", NULL};
    return task->is_idle || wl_task_runs_softirqs(task) || has_any_prefix(task->name, prefixes) ||
           g_strv_contains(names, task->name) ||
           (task->parent != WL_NO_TASK &&
            g_str_equal(wl_trace_task(trace, task->parent)->name, "kthreadd"));
}

WlStanding wl_task_standing(const WlTrace *trace, const WlTask *task, int priority)
{
    if (wl_task_is_housekeeping(trace, task))
        return WL_STANDING_HOUSEKEEPING;
    return wl_priority_is_real_time(priority) ? WL_STANDING_REAL_TIME : WL_STANDING_ORDINARY;
}
