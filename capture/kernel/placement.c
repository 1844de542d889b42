#include "kernel/placement.h"

#include "kernel/kernel.h"

#include <errno.h>
#include <sys/resource.h>

void wl_placement_init(WlPlacement *placement)
{
    *placement = (WlPlacement){0};
    /* In a namespace, /proc may list other ids than ours. */
    placement->has_given_up = wl_kernel_in_pid_namespace() ||
                              sched_getaffinity(0, sizeof(cpu_set_t), &placement->allowed) != 0;
    /* A large share, or ordinary load would make us lose events; but a batch task preempts no one
     * when it wakes, and comes after every real-time task. */
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, -20);
}

static void move_threads(const cpu_set_t *cpus)
{
    g_auto(GStrv) threads = wl_kernel_list_dir("/proc/self", "task");
    for (GStrv thread = threads; *thread; thread++) {
        int tid = (int)wl_settings_number(*thread, 0);
        g_autofree char *name = wl_kernel_read_task(tid, "comm");
        if (!g_str_equal(name, "counters")) /* It writes markers, so it stays on a traced CPU. */
            sched_setaffinity(tid, sizeof *cpus, cpus);
    }
}

/* Adds the CPUs of the process's pinned threads to `pinned`: [0] for real-time ones, else [1]. */
static void find_pinned(const char *process, const cpu_set_t *allowed, cpu_set_t pinned[2])
{
    g_autofree char *dir = g_build_filename("/proc", process, NULL);
    g_autofree char *exe = g_build_filename(dir, "exe", NULL);
    /* Every CPU has its kernel threads, which have no program. */
    if (readlink(exe, (char[1]){0}, 1) < 0 && errno == ENOENT)
        return;
    g_auto(GStrv) threads = wl_kernel_list_dir(dir, "task");
    for (GStrv thread = threads; *thread; thread++) {
        int tid = (int)wl_settings_number(*thread, 0);
        cpu_set_t cpus;
        if (sched_getaffinity(tid, sizeof cpus, &cpus) != 0)
            continue;
        CPU_AND(&cpus, &cpus, allowed);
        if (CPU_EQUAL(&cpus, allowed))
            continue;
        int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;
        cpu_set_t *set =
            &pinned[policy != SCHED_FIFO && policy != SCHED_RR && policy != SCHED_DEADLINE];
        CPU_OR(set, set, &cpus);
    }
}

void wl_placement_update(WlPlacement *placement, const WlSetup *setup)
{
    if (placement->has_given_up)
        return;
    /* The CPUs to stay off, most important first: traced, pinned real-time, other pinned. */
    cpu_set_t avoided[3] = {0}, ours = placement->allowed;
    if (!wl_setup_get_cpus(setup, &avoided[0]))
        CPU_ZERO(&avoided[0]);
    g_auto(GStrv) processes = wl_kernel_list_dir("/", "proc");
    for (GStrv process = processes; *process; process++)
        if (wl_settings_number(*process, getpid()) != getpid())
            find_pinned(*process, &placement->allowed, avoided + 1);

    for (guint i = 0; i < G_N_ELEMENTS(avoided); i++) {
        cpu_set_t rest;
        CPU_AND(&rest, &ours, &avoided[i]);
        CPU_XOR(&rest, &ours, &rest);
        if (CPU_COUNT(&rest) * WL_CPUS_PER_READER >= CPU_COUNT(&placement->allowed))
            ours = rest;
    }
    if (placement->is_narrowed || !CPU_EQUAL(&ours, &placement->allowed))
        move_threads(&ours);
    placement->is_narrowed = !CPU_EQUAL(&ours, &placement->allowed);
}

void wl_placement_give_up(WlPlacement *placement)
{
    if (placement->is_narrowed)
        move_threads(&placement->allowed);
    placement->is_narrowed = FALSE;
    placement->has_given_up = TRUE;
}
