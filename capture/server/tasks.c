#include "server/tasks.h"

#include "kernel/kernel.h"

#include <mntent.h>
#include <sys/syscall.h>

#define PF_KTHREAD 0x00200000
#define FIRST_LOOK (50 * WL_MILLISECOND)
#define SECOND_LOOK WL_SECOND
/* These bound what a storm of forks costs, in time for each round and in memory. */
#define MAX_READS 32
#define MAX_PENDING 4096
#define MAX_REMEMBERED 65536

typedef struct {
    int pid;
    WlTime due;
} Pending;

/* With version 2, one hierarchy holds both. */
enum {
    CPU,
    MEMORY,
    N_CONTROLLERS
};
static const char *const controllers[] = {"cpu", "memory"};

struct WlTasks {
    GMutex lock;
    WlSettings *known;
    GHashTable *fresh_cgroups; /* the folders that need not be read again */
    GQueue pending[2];         /* for the first look and the second */
    int newest_pid;
    WlTime next_poll;
    char *mounts[N_CONTROLLERS];
    gboolean is_version_1[N_CONTROLLERS];
};

static const WlKernelValue cgroup_values[] = {
    {"cpu_weight", "cpu.weight", 0},
    {"cpu_idle", "cpu.idle", 0},
    {"memory_high", "memory.high", 0},
    {"memory_max", "memory.max", 0},
    /* Version 1 */
    {"cpu_shares", "cpu.shares", 0},
    {"cpu_quota_ns", "cpu.cfs_quota_us", WL_MICROSECOND},
    {"cpu_period_ns", "cpu.cfs_period_us", WL_MICROSECOND},
    {"rt_runtime_ns", "cpu.rt_runtime_us", WL_MICROSECOND},
    {"rt_period_ns", "cpu.rt_period_us", WL_MICROSECOND},
    {"memory_max", "memory.limit_in_bytes", 0},
    {0},
};

/* The last word of /proc/loadavg. */
static int read_newest_pid(void)
{
    g_autofree char *load = wl_kernel_read_value("/proc", "loadavg");
    return strrchr(load, ' ') ? (int)wl_settings_number(strrchr(load, ' ') + 1, 0) : 0;
}

static void find_cgroup_mounts(WlTasks *tasks)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
        for (guint i = 0; i < N_CONTROLLERS; i++) {
            gboolean is_version_1 =
                g_str_equal(mount->mnt_type, "cgroup") && hasmntopt(mount, controllers[i]);
            if (is_version_1 ? tasks->is_version_1[i]
                             : tasks->mounts[i] || !g_str_equal(mount->mnt_type, "cgroup2"))
                continue;
            g_free(tasks->mounts[i]);
            tasks->mounts[i] = g_strdup(mount->mnt_dir);
            tasks->is_version_1[i] = is_version_1;
        }
    }
    if (mounts)
        endmntent(mounts);
}

WlTasks *wl_tasks_new(void)
{
    WlTasks *tasks = g_new(WlTasks, 1);
    *tasks =
        (WlTasks){.known = wl_settings_new(),
                  .fresh_cgroups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  .newest_pid = read_newest_pid()};
    g_mutex_init(&tasks->lock);
    find_cgroup_mounts(tasks);
    return tasks;
}

void wl_tasks_free(WlTasks *tasks)
{
    wl_settings_free(tasks->known);
    g_hash_table_unref(tasks->fresh_cgroups);
    for (guint look = 0; look < G_N_ELEMENTS(tasks->pending); look++)
        g_queue_clear_full(&tasks->pending[look], g_free);
    for (guint i = 0; i < N_CONTROLLERS; i++)
        g_free(tasks->mounts[i]);
    g_mutex_clear(&tasks->lock);
    g_free(tasks);
}

/* With those above it, whose limits hold for it too. */
static void read_cgroup(WlTasks *tasks, const char *mount, const char *path)
{
    char *dir = g_build_filename(mount, path, NULL);
    if (!g_hash_table_add(tasks->fresh_cgroups, dir))
        return;
    wl_kernel_note(tasks->known, WL_ABOUT_CGROUP, path, dir, cgroup_values);
    g_autofree char *limit = wl_kernel_read_value(dir, "cpu.max");
    g_auto(GStrv) words = wl_split(limit, " ");
    for (guint i = 0; i < 2 && words[i]; i++)
        wl_kernel_note_value(
            tasks->known, WL_ABOUT_CGROUP, path,
            &(WlKernelValue){i ? "cpu_period_ns" : "cpu_quota_ns", NULL, WL_MICROSECOND}, words[i]);
    g_autofree char *parent = g_path_get_dirname(path);
    read_cgroup(tasks, mount, parent);
}

/* Its lines are "ID:CONTROLLER,...:PATH", with no controllers for version 2. */
static void read_cgroups(WlTasks *tasks, int pid, const char *name)
{
    g_autofree char *text = wl_kernel_read_task(pid, "cgroup");
    g_auto(GStrv) lines = wl_split(text, "\n");
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 3);
        /* With "..", it lies outside our cgroup namespace. */
        if (g_strv_length(parts) < 3 || *parts[2] != '/' || g_str_has_prefix(parts[2], "/.."))
            continue;
        g_auto(GStrv) held = wl_split(parts[1], ",");
        for (guint i = 0; i < N_CONTROLLERS; i++) {
            if (tasks->is_version_1[i] ? !g_strv_contains((const char *const *)held, controllers[i])
                                       : *held != NULL)
                continue;
            wl_settings_set(tasks->known, WL_ABOUT_TASK, name,
                            i == MEMORY && (tasks->is_version_1[CPU] || tasks->is_version_1[MEMORY])
                                ? "memory_cgroup"
                                : "cgroup",
                            parts[2]);
            if (tasks->mounts[i])
                read_cgroup(tasks, tasks->mounts[i], parts[2]);
        }
    }
}

static void read_policy(WlSettings *known, int pid, const char *name)
{
    static const char *const policies[] = {"other", "fifo", "rr",       "batch",
                                           NULL,    "idle", "deadline", "ext"};
    struct { /* struct sched_attr, which older C libraries lack */
        guint32 size, policy;
        guint64 flags;
        gint32 nice;
        guint32 priority;
        gint64 runtime, deadline, period;
    } attr = {0};
    if (syscall(SYS_sched_getattr, pid, &attr, sizeof attr, 0) != 0 ||
        attr.policy >= G_N_ELEMENTS(policies))
        return;
    wl_settings_set(known, WL_ABOUT_TASK, name, "policy", policies[attr.policy]);
    if (attr.policy != SCHED_DEADLINE)
        return;
    wl_settings_set_number(known, WL_ABOUT_TASK, name, "runtime_ns", attr.runtime);
    wl_settings_set_number(known, WL_ABOUT_TASK, name, "deadline_ns", attr.deadline);
    wl_settings_set_number(known, WL_ABOUT_TASK, name, "period_ns", attr.period);
}

static void note_status(WlSettings *known, const char *name, const char *status, const char *label,
                        const char *key)
{
    const char *at = strstr(status, label);
    if (!at)
        return;
    at += strlen(label) + strspn(at + strlen(label), " \t");
    g_autofree char *word = g_strndup(at, strcspn(at, " \n"));
    wl_settings_set(known, WL_ABOUT_TASK, name, key, word);
}

/* Returns FALSE if it is gone. */
static gboolean read_task(WlTasks *tasks, int pid)
{
    enum {
        STATE,
        FLAGS = 6
    }; /* counted from after the name */
    g_autofree char *stat = wl_kernel_read_task(pid, "stat");
    g_auto(GStrv) words = wl_split(strrchr(stat, ')') ? strrchr(stat, ')') + 1 : "", " ");
    if (g_strv_length(words) <= FLAGS || strchr("ZX", *words[STATE]))
        return FALSE;

    WlSettings *known = tasks->known;
    g_autofree char *name = g_strdup_printf("%d", pid);
    g_autofree char *status = wl_kernel_read_task(pid, "status");
    gboolean is_kernel = (wl_settings_number(words[FLAGS], 0) & PF_KTHREAD) != 0;
    note_status(known, name, status, "\nTgid:", "process");
    wl_settings_set_number(known, WL_ABOUT_TASK, name, "kernel_thread", is_kernel);
    read_policy(known, pid, name);
    note_status(known, name, status, "\nCpus_allowed_list:", "affinity");
    if (is_kernel)
        return TRUE;
    note_status(known, name, status, "\nVmLck:", "locked_kb");
    g_autofree char *dir = g_build_filename("/proc", name, NULL);
    wl_kernel_note(known, WL_ABOUT_TASK, name, dir,
                   (const WlKernelValue[]){{"timer_slack_ns", "timerslack_ns", 0}, {0}});
    read_cgroups(tasks, pid, name);
    return TRUE;
}

static void look_later(GQueue *queue, int pid, WlTime delay)
{
    if (queue->length >= MAX_PENDING)
        g_free(g_queue_pop_head(queue));
    g_queue_push_tail(queue, g_memdup2(&(Pending){pid, wl_now_ns() + delay}, sizeof(Pending)));
}

void wl_tasks_add(WlTasks *tasks, int pid)
{
    look_later(&tasks->pending[0], pid, FIRST_LOOK);
}

gboolean wl_tasks_poll(WlTasks *tasks)
{
    WlTime now = wl_now_ns();
    if (now < tasks->next_poll || !g_mutex_trylock(&tasks->lock))
        return FALSE;
    tasks->next_poll = now + FIRST_LOOK;
    if (wl_settings_count(tasks->known, WL_ABOUT_TASK) > MAX_REMEMBERED) {
        wl_settings_free(tasks->known);
        tasks->known = wl_settings_new();
    }
    g_hash_table_remove_all(tasks->fresh_cgroups);

    guint n_reads = 0;
    for (guint look = 0; look < G_N_ELEMENTS(tasks->pending); look++) {
        for (const Pending *next;
             n_reads < MAX_READS && (next = g_queue_peek_head(&tasks->pending[look])) &&
             next->due <= now;
             g_free(g_queue_pop_head(&tasks->pending[look]))) {
            gboolean lives = read_task(tasks, next->pid);
            n_reads += lives;
            if (lives && look == 0)
                look_later(&tasks->pending[1], next->pid, SECOND_LOOK);
        }
    }
    /* Ids are handed out in order. Where they wrap around, one round's are missed. */
    int newest = read_newest_pid();
    for (int pid = MAX(tasks->newest_pid, newest - MAX_PENDING) + 1; pid <= newest; pid++)
        wl_tasks_add(tasks, pid);
    tasks->newest_pid = newest;
    g_mutex_unlock(&tasks->lock);
    return n_reads > 0;
}

void wl_tasks_note(WlTasks *tasks, GHashTable *pids, WlSettings *settings)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tasks->lock);
    GHashTableIter iter;
    g_hash_table_remove_all(tasks->fresh_cgroups);
    g_hash_table_iter_init(&iter, pids);
    for (gpointer pid; g_hash_table_iter_next(&iter, &pid, NULL);)
        read_task(tasks, GPOINTER_TO_INT(pid));
    wl_settings_add_excerpt(settings, tasks->known, pids, WL_ALL_TIME);
}
