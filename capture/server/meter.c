#include "server/meter.h"

#include "server/events.h"
#include "trackers/waits.h"

#include <string.h>

/* The bits of prev_state that mean "not runnable"; the one above them only says "preempted". */
#define NOT_RUNNABLE 0xff
#define GONE 0x70 /* dead, a zombie or parked */

/* The meter resets a task's state at a loss, so trackers/waits.h is given no losses. */
static const WlSteps no_losses;

enum {
    SWITCH,
    WAKING,
    WAKEUP,
    WAKEUP_NEW,
    MIGRATE,
    N_EVENTS
};

struct WlMeter {
    const WlSession *session;
    const WlFormat *formats[N_EVENTS];
    const struct tep_format_field *pid[N_EVENTS], *cpu[N_EVENTS];
    const struct tep_format_field *prev_pid, *prev_state, *next_comm;
    GHashTable *tasks; /* WlWaits, each with only its last step */
    WlTime trusted_from;
    /* Waits are measured only for these tasks and CPUs: the end of any other would go unseen. */
    GHashTable *traced_pids;
    gboolean has_cpu_mask;
    cpu_set_t traced_cpus;
};

static gboolean is_traced_whole(const WlSession *session, const char *event)
{
    const GPtrArray *filters = session->setup->filters;
    for (guint i = 0; i < filters->len; i++) {
        g_auto(GStrv) parts = g_strsplit(filters->pdata[i], "=", 2);
        if (wl_event_matches(event, parts[0]))
            return FALSE;
    }
    return g_ptr_array_find_with_equal_func(session->events, event, g_str_equal, NULL);
}

static gboolean find_fields(WlMeter *meter, WlFormats *formats, GError **error)
{
    static const struct {
        const char *event, *pid, *cpu;
    } names[N_EVENTS] = {
        [SWITCH] = {"sched/sched_switch", "next_pid", "next_pid"},
        [WAKING] = {"sched/sched_waking", "pid", "target_cpu"},
        [WAKEUP] = {"sched/sched_wakeup", "pid", "target_cpu"},
        [WAKEUP_NEW] = {"sched/sched_wakeup_new", "pid", "target_cpu"},
        [MIGRATE] = {"sched/sched_migrate_task", "pid", "dest_cpu"},
    };
    for (guint i = 0; i < N_EVENTS; i++) {
        const WlFormat *format = is_traced_whole(meter->session, names[i].event)
                                     ? wl_formats_get_by_name(formats, names[i].event)
                                     : NULL;
        if (!format || !format->event ||
            !(meter->pid[i] = tep_find_field(format->event, names[i].pid)) ||
            !(meter->cpu[i] = tep_find_field(format->event, names[i].cpu)))
            return wl_fail_run(error, _("measuring latency needs %s, with no filter"),
                               names[i].event);
        meter->formats[i] = format;
    }
    struct tep_event *sched_switch = meter->formats[SWITCH]->event;
    meter->prev_pid = tep_find_field(sched_switch, "prev_pid");
    meter->prev_state = tep_find_field(sched_switch, "prev_state");
    meter->next_comm = tep_find_field(sched_switch, "next_comm");
    return (meter->prev_pid && meter->prev_state && meter->next_comm) ||
           wl_fail_run(error, _("this kernel's sched_switch lacks the usual fields"));
}

static void free_task(gpointer waits)
{
    wl_task_free(((WlWaits *)waits)->task);
    g_free(waits);
}

WlMeter *wl_meter_new(const WlSession *session, WlFormats *formats, GError **error)
{
    static const char *const in_ns[] = {"local",    "global", "perf", "mono",
                                        "mono_raw", "boot",   "tai",  NULL};
    g_autofree char *clock = wl_kernel_read_choice(session->dir, "trace_clock");
    g_autofree WlMeter *meter = g_new0(WlMeter, 1);
    meter->session = session;
    if (!g_strv_contains(in_ns, clock)) {
        wl_fail_run(error, _("measuring latency needs a clock that counts nanoseconds, not %s"),
                    clock);
        return NULL;
    }
    if (!find_fields(meter, formats, error))
        return NULL;
    meter->tasks = g_hash_table_new_full(NULL, NULL, NULL, free_task);
    meter->traced_pids = g_hash_table_new(NULL, NULL);
    meter->has_cpu_mask = wl_setup_get_cpus(session->setup, &meter->traced_cpus);
    return g_steal_pointer(&meter);
}

void wl_meter_free(WlMeter *meter)
{
    g_hash_table_unref(meter->tasks);
    g_hash_table_unref(meter->traced_pids);
    g_free(meter);
}

void wl_meter_distrust_until(WlMeter *meter, guint64 time_ns)
{
    meter->trusted_from = MAX(meter->trusted_from, (WlTime)time_ns);
}

guint64 wl_meter_get_oldest_start(const WlMeter *meter)
{
    guint64 oldest_ns = G_MAXUINT64;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, meter->tasks);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        WlTime since = ((const WlWaits *)value)->task->states.times[0];
        if (wl_waits_state(value) == WL_STATE_WOKEN && since >= meter->trusted_from)
            oldest_ns = MIN(oldest_ns, (guint64)since);
    }
    return oldest_ns;
}

static gboolean is_traced(WlMeter *meter, int pid)
{
    const GArray *pids = meter->session->pids;
    if (pids->len == 0)
        return TRUE;
    /* The session's list of pids is complete only once tracing has started. */
    if (g_hash_table_size(meter->traced_pids) == 0)
        for (guint i = 0; i < pids->len; i++)
            g_hash_table_add(meter->traced_pids, GINT_TO_POINTER(g_array_index(pids, int, i)));
    return g_hash_table_contains(meter->traced_pids, GINT_TO_POINTER(pid));
}

static void forget_past(WlWaits *waits)
{
    WlTask *task = waits->task;
    task->states.times[0] = task->states.times[task->states.length - 1];
    task->states.values[0] = task->states.values[task->states.length - 1];
    task->states.length = 1;
    if (task->n_wakes > 1)
        task->wakes[0] = task->wakes[task->n_wakes - 1];
    task->n_wakes = MIN(task->n_wakes, 1);
}

/* NULL for an idle task, and for one that is not traced. */
static WlWaits *find(WlMeter *meter, int pid, WlTime time)
{
    WlWaits *waits = g_hash_table_lookup(meter->tasks, GINT_TO_POINTER(pid));
    if (waits && waits->task->states.times[0] >= meter->trusted_from)
        return waits;
    if (pid <= 0 || !is_traced(meter, pid))
        return NULL;
    waits = g_memdup2(&(WlWaits){.task = wl_task_new(0, pid)}, sizeof *waits);
    wl_waits_set_unknown(waits, time);
    g_hash_table_insert(meter->tasks, GINT_TO_POINTER(pid), waits);
    return waits;
}

static gboolean is_watched(const WlMeter *meter, const WlMeasuredWait *wait)
{
    const GPtrArray *tasks = meter->session->setup->tasks;
    for (guint i = 0; i < tasks->len; i++) {
        gint64 tid;
        /* The kernel keeps only the start of a long name. */
        if (g_ascii_string_to_signed(tasks->pdata[i], 10, 1, G_MAXINT, &tid, NULL)
                ? tid == wait->pid
                : strncmp(tasks->pdata[i], wait->name, WL_TASK_NAME_SIZE - 1) == 0)
            return TRUE;
    }
    return tasks->len == 0;
}

static void switch_out(WlMeter *meter, const void *record, WlTime time)
{
    int pid = wl_load_field(record, meter->prev_pid);
    guint64 state = wl_load_field(record, meter->prev_state);
    WlWaits *waits = find(meter, pid, time);
    if (!waits || state & GONE) {
        g_hash_table_remove(meter->tasks, GINT_TO_POINTER(pid));
        return;
    }
    wl_waits_switch_out(waits, time, 0,
                        state & NOT_RUNNABLE ? WL_STATE_SLEEPING : WL_STATE_PREEMPTED);
    forget_past(waits);
}

static gboolean switch_in(WlMeter *meter, WlWaits *waits, const char *record, WlTime time,
                          WlMeasuredWait *wait)
{
    const WlTask *task = waits->task;
    /* Without its sched_wakeup, it may have run meanwhile on a CPU that is not traced. */
    gboolean has_waited = wl_waits_state(waits) == WL_STATE_WOKEN && !task->wakes->start_unseen &&
                          !(meter->has_cpu_mask && task->wakes->queued == WL_NO_TIME);
    *wait = (WlMeasuredWait){task->states.times[0], time - task->states.times[0], task->pid, {0}};
    memcpy(wait->name, record + meter->next_comm->offset,
           MIN(meter->next_comm->size, WL_TASK_NAME_SIZE));
    wl_waits_switch_in(waits, &no_losses, time, 0);
    return has_waited && is_watched(meter, wait);
}

gboolean wl_meter_add(WlMeter *meter, const WlFormat *format, const void *record, guint64 time_ns,
                      WlMeasuredWait *wait)
{
    guint kind = 0;
    while (kind < N_EVENTS && meter->formats[kind] != format)
        kind++;
    if (kind == N_EVENTS)
        return FALSE;
    int pid = wl_load_field(record, meter->pid[kind]);
    WlTime time = (WlTime)time_ns;
    if (kind == SWITCH)
        switch_out(meter, record, time);
    if (kind == WAKEUP_NEW && meter->session->setup->children &&
        is_traced(meter, wl_record_pid(record)))
        g_hash_table_add(meter->traced_pids, GINT_TO_POINTER(pid));
    WlWaits *waits = find(meter, pid, time);
    if (!waits)
        return FALSE;

    const WlWake wake = {.queued = WL_NO_TIME, .start_unseen = kind == WAKEUP};
    gboolean has_waited = kind == SWITCH && switch_in(meter, waits, record, time, wait);
    if (kind == WAKING)
        wl_waits_waking(waits, &no_losses, time, &wake);
    else if (kind == WAKEUP || kind == WAKEUP_NEW)
        wl_waits_wakeup(waits, &no_losses, time,
                        wl_waits_wakeup_starts(waits, &no_losses, time) ? &wake : NULL);
    if (kind > WAKING && meter->has_cpu_mask &&
        !CPU_ISSET(wl_load_field(record, meter->cpu[kind]), &meter->traced_cpus))
        wl_waits_set_unknown(waits, time);
    forget_past(waits);
    return has_waited;
}
