#include "server/waits.h"

#include "server/events.h"

#include <string.h>

/* The bits of prev_state that mean "not runnable"; the one above them only says "preempted". */
#define NOT_RUNNABLE 0xff

enum {
    SWITCH,
    WAKING,
    WAKEUP,
    WAKEUP_NEW,
    MIGRATE,
    N_EVENTS
};

/* A task that is asleep, or not yet known, has no entry. */
typedef struct {
    enum {
        RUNNABLE,
        WAITING
    } state;                 /* runnable: on a CPU, or preempted */
    gboolean is_being_woken; /* between sched_waking and sched_wakeup */
    guint64 since_ns;
} Task;

struct WlWaits {
    const WlSession *session;
    const WlFormat *formats[N_EVENTS];
    const struct tep_format_field *pid[N_EVENTS], *cpu[N_EVENTS];
    const struct tep_format_field *prev_pid, *prev_state, *next_comm;
    GHashTable *tasks;
    guint64 trusted_from_ns;
    /* With only some tasks or CPUs traced, the end of any other wait would go unseen. */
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

static gboolean find_fields(WlWaits *waits, WlFormats *formats, GError **error)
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
        const WlFormat *format = is_traced_whole(waits->session, names[i].event)
                                     ? wl_formats_get_by_name(formats, names[i].event)
                                     : NULL;
        if (!format || !format->event ||
            !(waits->pid[i] = tep_find_field(format->event, names[i].pid)) ||
            !(waits->cpu[i] = tep_find_field(format->event, names[i].cpu)))
            return wl_fail_run(error, _("measuring latency needs %s, with no filter"),
                               names[i].event);
        waits->formats[i] = format;
    }
    struct tep_event *sched_switch = waits->formats[SWITCH]->event;
    waits->prev_pid = tep_find_field(sched_switch, "prev_pid");
    waits->prev_state = tep_find_field(sched_switch, "prev_state");
    waits->next_comm = tep_find_field(sched_switch, "next_comm");
    return (waits->prev_pid && waits->prev_state && waits->next_comm) ||
           wl_fail_run(error, _("this kernel's sched_switch lacks the usual fields"));
}

WlWaits *wl_waits_new(const WlSession *session, WlFormats *formats, GError **error)
{
    static const char *const in_ns[] = {"local",    "global", "perf", "mono",
                                        "mono_raw", "boot",   "tai",  NULL};
    g_autofree char *clock = wl_kernel_read_choice(session->dir, "trace_clock");
    g_autofree WlWaits *waits = g_new0(WlWaits, 1);
    waits->session = session;
    if (!g_strv_contains(in_ns, clock)) {
        wl_fail_run(error, _("measuring latency needs a clock that counts nanoseconds, not %s"),
                    clock);
        return NULL;
    }
    if (!find_fields(waits, formats, error))
        return NULL;
    waits->tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    waits->traced_pids = g_hash_table_new(NULL, NULL);
    waits->has_cpu_mask = wl_setup_get_cpus(session->setup, &waits->traced_cpus);
    return g_steal_pointer(&waits);
}

void wl_waits_free(WlWaits *waits)
{
    g_hash_table_unref(waits->tasks);
    g_hash_table_unref(waits->traced_pids);
    g_free(waits);
}

void wl_waits_distrust_until(WlWaits *waits, guint64 time_ns)
{
    waits->trusted_from_ns = MAX(waits->trusted_from_ns, time_ns);
}

guint64 wl_waits_get_oldest_start(const WlWaits *waits)
{
    guint64 oldest_ns = G_MAXUINT64;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, waits->tasks);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const Task *task = value;
        if (task->state == WAITING && task->since_ns >= waits->trusted_from_ns)
            oldest_ns = MIN(oldest_ns, task->since_ns);
    }
    return oldest_ns;
}

static gboolean is_traced(WlWaits *waits, int pid)
{
    const GArray *pids = waits->session->pids;
    if (pids->len == 0)
        return TRUE;
    /* They are known only once tracing has started. */
    if (g_hash_table_size(waits->traced_pids) == 0)
        for (guint i = 0; i < pids->len; i++)
            g_hash_table_add(waits->traced_pids, GINT_TO_POINTER(g_array_index(pids, int, i)));
    return g_hash_table_contains(waits->traced_pids, GINT_TO_POINTER(pid));
}

static Task *find(const WlWaits *waits, int pid)
{
    Task *task = g_hash_table_lookup(waits->tasks, GINT_TO_POINTER(pid));
    return task && task->since_ns >= waits->trusted_from_ns ? task : NULL;
}

static void set(WlWaits *waits, int pid, Task state)
{
    Task *task = g_hash_table_lookup(waits->tasks, GINT_TO_POINTER(pid));
    if (task)
        *task = state;
    else if (pid > 0 && is_traced(waits, pid))
        g_hash_table_insert(waits->tasks, GINT_TO_POINTER(pid), g_memdup2(&state, sizeof state));
}

static gboolean is_watched(const WlWaits *waits, const WlWait *wait)
{
    const GPtrArray *tasks = waits->session->setup->tasks;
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

static void switch_out(WlWaits *waits, const void *record, guint64 time_ns)
{
    int pid = wl_load_field(record, waits->prev_pid);
    const Task *task = find(waits, pid);
    if (!(wl_load_field(record, waits->prev_state) & NOT_RUNNABLE))
        set(waits, pid, (Task){RUNNABLE, FALSE, time_ns});
    else if (task && task->is_being_woken) /* The waking came while it was still on its CPU. */
        set(waits, pid, (Task){WAITING, TRUE, time_ns});
    else
        g_hash_table_remove(waits->tasks, GINT_TO_POINTER(pid));
}

static gboolean switch_in(WlWaits *waits, int pid, const char *record, guint64 time_ns,
                          WlWait *wait)
{
    const Task *task = find(waits, pid);
    /* Without its sched_wakeup, it may have run meanwhile on a CPU that is not traced. */
    gboolean has_waited =
        task && task->state == WAITING && !(waits->has_cpu_mask && task->is_being_woken);
    if (has_waited) {
        *wait = (WlWait){task->since_ns, time_ns - task->since_ns, pid, {0}};
        memcpy(wait->name, record + waits->next_comm->offset,
               MIN(waits->next_comm->size, WL_TASK_NAME_SIZE));
    }
    set(waits, pid, (Task){RUNNABLE, FALSE, time_ns});
    return has_waited && is_watched(waits, wait);
}

gboolean wl_waits_add(WlWaits *waits, const WlFormat *format, const void *record, guint64 time_ns,
                      WlWait *wait)
{
    guint kind = 0;
    while (kind < N_EVENTS && waits->formats[kind] != format)
        kind++;
    if (kind == N_EVENTS)
        return FALSE;
    int pid = wl_load_field(record, waits->pid[kind]);
    if (kind == SWITCH) {
        switch_out(waits, record, time_ns);
        return switch_in(waits, pid, record, time_ns, wait);
    }

    Task *task = find(waits, pid);
    if (kind == WAKING && task && task->state == RUNNABLE) {
        task->is_being_woken = TRUE;
    } else if (kind == WAKING) {
        set(waits, pid, (Task){WAITING, TRUE, time_ns});
    } else if (kind == WAKEUP && task) {
        task->is_being_woken = FALSE;
    } else if (kind == WAKEUP_NEW) {
        if (waits->session->setup->children && is_traced(waits, wl_record_pid(record)))
            g_hash_table_add(waits->traced_pids, GINT_TO_POINTER(pid));
        set(waits, pid, (Task){WAITING, FALSE, time_ns});
    }
    if (kind != WAKING && waits->has_cpu_mask &&
        !CPU_ISSET(wl_load_field(record, waits->cpu[kind]), &waits->traced_cpus))
        g_hash_table_remove(waits->tasks, GINT_TO_POINTER(pid));
    return FALSE;
}
