#include "role.h"

#define UNSEEN WL_DUTY_WOKEN_UNSEEN
#define RELAY (WL_DUTY_RELAY | UNSEEN)
#define SOFTIRQS (WL_DUTY_SOFTIRQS | RELAY)

/* Roles are worked out for this many at a time, when one of them is first asked for. */
#define TASKS_PER_GROUP 1024

typedef struct {
    const char *name; /* A final * stands for anything. */
    WlRole role;
    WlDuty duties;
} Known;

#define KERNEL(name, duties)         \
    {                                \
        name, WL_ROLE_KERNEL, duties \
    }
#define RECORDER(name)                 \
    {                                  \
        name, WL_ROLE_RECORDER, UNSEEN \
    }

/* clang-format off */
static const Known known[] = {
    KERNEL("ksoftirqd/*", SOFTIRQS), KERNEL("ktimers/*", SOFTIRQS),
    KERNEL("ktimersoftd/*", SOFTIRQS), KERNEL("sirq-*", SOFTIRQS),
    KERNEL("backlog_napi/*", WL_DUTY_SOFTIRQS | WL_DUTY_RELAY),
    KERNEL("napi/*", WL_DUTY_SOFTIRQS | WL_DUTY_RELAY),
    KERNEL("irq/*", RELAY), KERNEL("irq_work/*", RELAY), KERNEL("kworker/*", RELAY),
    KERNEL("migration/*", WL_DUTY_STOPPER),
    KERNEL("rcu_preempt", UNSEEN), KERNEL("rcu_sched", UNSEEN), KERNEL("rcu_bh", UNSEEN),
    KERNEL("rcu_gp", UNSEEN), KERNEL("rcu_par_gp", UNSEEN), KERNEL("rcu_tasks_*", UNSEEN),
    KERNEL("rcu_exp_*", UNSEEN), KERNEL("rcuc/*", UNSEEN), KERNEL("rcub/*", UNSEEN),
    KERNEL("rcuog/*", UNSEEN), KERNEL("rcuop/*", UNSEEN), KERNEL("rcuos/*", UNSEEN),
    KERNEL("rcuob/*", UNSEEN), KERNEL("sugov:*", UNSEEN), KERNEL("pr/*", UNSEEN),
    KERNEL("cpuhp/*", 0), KERNEL("idle_inject/*", 0), KERNEL("watchdog/*", 0),
    KERNEL("watchdogd", 0), KERNEL("posixcputmr/*", 0), KERNEL("kswapd*", 0),
    KERNEL("kcompactd*", 0), KERNEL("khugepaged", 0), KERNEL("ksmd", 0), KERNEL("oom_reaper", 0),
    KERNEL("jbd2/*", 0), KERNEL("xfsaild/*", 0), KERNEL("kthreadd", 0), KERNEL("khungtaskd", 0),
    KERNEL("kauditd", 0), KERNEL("kdevtmpfs", 0), KERNEL("kinteractive*", 0),
    KERNEL("cfinteractive", 0), KERNEL("kschedfreq*", 0),
    KERNEL("usb-storage", 0), KERNEL("scsi_eh_*", 0), KERNEL("mmcqd/*", 0),
    KERNEL("dmcrypt_write*", 0), KERNEL("i915/*", 0), KERNEL("crtc_commit:*", 0),
    KERNEL("crtc_event:*", 0), KERNEL("kgsl_*", 0), KERNEL("mdss_*", 0), KERNEL("dhd_*", 0),
    RECORDER("wakeline-re*"), RECORDER("trace-cmd"), RECORDER("perf"), RECORDER("bpftrace"),
    RECORDER("traced_probes*"), RECORDER("atrace"), RECORDER("lttng"), RECORDER("lttng-*"),
    RECORDER("traced"), RECORDER("traced_perf"), RECORDER("stack-unwinding"), RECORDER("tracebox"),
    {"klogd", WL_ROLE_APPLICATION, UNSEEN}, {"systemd-journal", WL_ROLE_APPLICATION, UNSEEN},
};
/* clang-format on */

static const Known *find_known(const char *name)
{
    static const Known other = {"*", WL_ROLE_APPLICATION, 0};
    for (const Known *one = known; one < known + G_N_ELEMENTS(known); one++) {
        gsize same = 0;
        while (name[same] && name[same] == one->name[same])
            same++;
        if (one->name[same] == '*' || one->name[same] == name[same])
            return one;
    }
    return &other;
}

WlDuty wl_duties_of_name(const char *name)
{
    return find_known(name)->duties;
}

static WlRole find_role(const WlTrace *trace, const WlTask *task)
{
    if (task->is_idle)
        return WL_ROLE_KERNEL;
    WlRole by_name = find_known(task->name)->role;
    WlRole in_user_space = by_name == WL_ROLE_RECORDER ? by_name : WL_ROLE_APPLICATION;
    /* The recorder's notes are of the last task that had a thread id. */
    if (task->superseded == WL_TIME_MAX) {
        if (wl_settings_is_recorder(trace->settings, task->pid))
            return WL_ROLE_RECORDER;
        const char *flag =
            wl_settings_get_of(trace->settings, WL_ABOUT_TASK, task->pid, "kernel_thread");
        if (flag)
            return wl_settings_number(flag, 0) ? WL_ROLE_KERNEL : in_user_space;
    }
    if (task->born == WL_NO_TIME &&
        g_hash_table_contains(trace->kernel_threads, GINT_TO_POINTER(task->pid)))
        return WL_ROLE_KERNEL;
    if (task->parent != WL_NO_TASK)
        return g_str_equal(wl_trace_task(trace, task->parent)->name, "kthreadd") ? WL_ROLE_KERNEL
                                                                                 : in_user_space;
    return by_name;
}

typedef struct {
    WlRole role;
    WlDuty duties;
} Standing;

static gpointer find_standings(const WlTrace *trace, guint group)
{
    Standing *all = g_new(Standing, TASKS_PER_GROUP);
    for (guint32 i = 0, id = group * TASKS_PER_GROUP; i < TASKS_PER_GROUP && id < trace->tasks->len;
         i++, id++) {
        const WlTask *task = wl_trace_task(trace, id);
        WlRole role = find_role(trace, task);
        all[i] = (Standing){role, role == WL_ROLE_APPLICATION ? 0 : wl_duties_of_name(task->name)};
    }
    return all;
}

static const Standing *standing_of(const WlTrace *trace, const WlTask *task)
{
    static const WlDerived derived = {find_standings, g_free};
    return (const Standing *)wl_trace_derive(trace, &derived, task->id / TASKS_PER_GROUP) +
           task->id % TASKS_PER_GROUP;
}

WlRole wl_task_role(const WlTrace *trace, const WlTask *task)
{
    return standing_of(trace, task)->role;
}

gboolean wl_task_has_duty(const WlTrace *trace, const WlTask *task, WlDuty duty)
{
    return (standing_of(trace, task)->duties & duty) != 0;
}

WlTier wl_task_tier(const WlTrace *trace, const WlTask *task, int priority)
{
    if (wl_task_role(trace, task) != WL_ROLE_APPLICATION)
        return WL_TIER_SYSTEM;
    return wl_priority_is_real_time(priority) ? WL_TIER_REAL_TIME : WL_TIER_ORDINARY;
}
