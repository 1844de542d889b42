#include "kernel/processes.h"

#include <sched.h>

#include "base/limits.h"
#include "kernel/pass.h"

typedef struct {
    guint32 *heads;      /* By task: what wl_process_of() gives. */
    GHashTable *threads; /* From a head to a GArray of tasks. */
} Processes;

/* 0 if the file does not say. It speaks only of the last task that had a thread id. */
static int process_id_of(const WlTrace *trace, const WlTask *task)
{
    gpointer pid = GINT_TO_POINTER(task->pid);
    return g_hash_table_lookup(trace->last_task_of_pid, pid) == task
               ? GPOINTER_TO_INT(g_hash_table_lookup(trace->process_ids, pid))
               : 0;
}

static guint32 find_root(guint32 *links, guint32 task)
{
    while (links[task] != WL_NO_TASK && links[task] != task)
        task = links[task] = links[links[task]];
    return task;
}

static void join(guint32 *links, guint32 head, guint32 thread)
{
    guint32 root = find_root(links, head);
    links[find_root(links, thread)] = links[root] = root;
}

static void link_new_thread(const WlTrace *trace, const WlEvent *event, guint32 *links)
{
    gint64 pid, flags;
    if (!wl_event_number(event, wl_event_type_find_field(event->type, "pid"), &pid) ||
        !wl_event_number(event, wl_event_type_find_field(event->type, "clone_flags"), &flags) ||
        !(flags & CLONE_THREAD) || pid <= 0 || pid > G_MAXINT || event->pid <= 0)
        return;
    const WlTask *parent = wl_trace_task_at(trace, event->pid, event->cpu, event->time);
    const WlTask *child = wl_trace_task_at(trace, (int)pid, event->cpu, event->time);
    /* A child's life may be counted from its sched_process_fork, just after. */
    if (child && child->died < event->time)
        child = wl_trace_task_at(trace, (int)pid, event->cpu, event->time + WL_MILLISECOND);
    if (!parent || !child || child->died < event->time)
        return;
    join(links, parent->id, child->id);
}

static guint8 new_task_role(const WlEventType *type)
{
    return g_str_equal(type->name, "task_newtask");
}

static void link_new_threads(const WlTrace *trace, guint32 *links)
{
    g_autoptr(WlPass) pass = wl_pass_new(trace, new_task_role, NULL, WL_ALL_TIME);
    for (WlSighting at; wl_pass_next(pass, &at);)
        link_new_thread(trace, wl_pass_read(pass, at.ref), links);
}

static void link_by_process_ids(const WlTrace *trace, guint32 *links)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        int process = process_id_of(trace, task);
        if (process == 0 || process == task->pid)
            continue;
        const WlTask *head = wl_trace_task_at(trace, process, 0, MIN(task->died, trace->end));
        /* A task that had the main thread's id at another time is a stranger. */
        if (!head || head->born > task->died || head->died < task->born)
            head = g_hash_table_lookup(firsts, GINT_TO_POINTER(process));
        if (head)
            join(links, head->id, id);
        else
            g_hash_table_insert(firsts, GINT_TO_POINTER(process), (gpointer)task);
    }
}

static gpointer find_processes(const WlTrace *trace, guint unused)
{
    Processes *processes = g_new(Processes, 1);
    guint32 *links = processes->heads = g_new0(guint32, trace->tasks->len + 1);
    processes->threads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint32 id = 0; id < trace->tasks->len; id++)
        links[id] = WL_NO_TASK;
    link_new_threads(trace, links);
    link_by_process_ids(trace, links);
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        if (links[id] == WL_NO_TASK)
            continue;
        gpointer head = GUINT_TO_POINTER(links[id] = find_root(links, id));
        if (!g_hash_table_contains(processes->threads, head))
            g_hash_table_insert(processes->threads, head, g_array_new(FALSE, FALSE, sizeof id));
        g_array_append_val(g_hash_table_lookup(processes->threads, head), id);
    }
    return processes;
}

static void free_processes(gpointer data)
{
    Processes *processes = data;
    g_hash_table_unref(processes->threads);
    g_free(processes->heads);
    g_free(processes);
}

static const Processes *processes_of(const WlTrace *trace)
{
    static const WlDerived derived = {find_processes, free_processes};
    return wl_trace_derive(trace, &derived, 0);
}

guint32 wl_process_of(const WlTrace *trace, guint32 task)
{
    return processes_of(trace)->heads[task];
}

int wl_process_id(const WlTrace *trace, guint32 task)
{
    guint32 process = wl_process_of(trace, task);
    const WlTask *head = wl_trace_task(trace, process == WL_NO_TASK ? task : process);
    return process_id_of(trace, head) ? process_id_of(trace, head) : head->pid;
}

const GArray *wl_process_threads(const WlTrace *trace, guint32 process)
{
    return g_hash_table_lookup(processes_of(trace)->threads, GUINT_TO_POINTER(process));
}

char *wl_process_name(const WlTrace *trace, guint32 process)
{
    const WlTask *head = wl_trace_task(trace, process);
    int id = process_id_of(trace, head);
    return id && id != head->pid ? g_strdup_printf("%d", id) : g_strdup(head->name);
}
