#include "server/machine.h"

#include "kernel/kernel.h"

#include <sys/utsname.h>

#define CPUS "/sys/devices/system/cpu"
#define SCHED_DEBUG "/sys/kernel/debug/sched"

static const WlKernelValue machine_values[] = {
    {"rt_runtime_ns", "proc/sys/kernel/sched_rt_runtime_us", WL_MICROSECOND},
    {"rt_period_ns", "proc/sys/kernel/sched_rt_period_us", WL_MICROSECOND},
    {"sched_ext", "sys/kernel/sched_ext/root/ops", 0},
    {"isolated_cpus", CPUS "/isolated", 0},
    {"nohz_full_cpus", CPUS "/nohz_full", 0},
    {"idle_driver", CPUS "/cpuidle/current_driver", 0},
    {"clocksource", "sys/devices/system/clocksource/clocksource0/current_clocksource", 0},
    {0},
};

static const WlKernelValue cpu_values[] = {
    {"governor", "cpufreq/scaling_governor", 0},
    {"min_khz", "cpufreq/scaling_min_freq", 0},
    {"max_khz", "cpufreq/scaling_max_freq", 0},
    {"top_khz", "cpufreq/cpuinfo_max_freq", 0},
    {"capacity", "cpu_capacity", 0},
    {"siblings", "topology/thread_siblings_list", 0},
    {0},
};

static const WlKernelValue fair_server_values[] = {
    {"fair_server_runtime_ns", "runtime", 0}, {"fair_server_period_ns", "period", 0}, {0}};

static const WlKernelValue irq_values[] = {{"affinity", "smp_affinity_list", 0},
                                           {"effective_affinity", "effective_affinity_list", 0},
                                           {0}};

char *wl_machine_preemption(void)
{
    struct utsname system;
    uname(&system);
    if (strstr(system.version, "PREEMPT_RT") || strstr(system.version, "PREEMPT RT"))
        return g_strdup("rt");
    g_autofree char *mode = wl_kernel_read_choice(SCHED_DEBUG, "preempt");
    return g_strdup(*mode                                       ? mode
                    : strstr(system.version, "PREEMPT_DYNAMIC") ? "dynamic"
                    : strstr(system.version, "PREEMPT")         ? "full"
                                                                : "none or voluntary");
}

GArray *wl_machine_read_steal(void)
{
    enum {
        STEAL_COLUMN = 8
    };
    GArray *steal = g_array_new(FALSE, TRUE, sizeof(WlTime));
    g_auto(GStrv) lines = wl_kernel_read_lines("/proc", "stat");
    for (GStrv line = lines; *line && g_str_has_prefix(*line, "cpu"); line++) {
        g_auto(GStrv) words = wl_split(*line, " ");
        gint64 cpu = wl_settings_number(*words + strlen("cpu"), -1);
        if (cpu < 0 || g_strv_length(words) <= STEAL_COLUMN)
            continue;
        while (steal->len <= cpu) /* An offline CPU has no line. */
            g_array_append_val(steal, (WlTime){-1});
        g_array_index(steal, WlTime, cpu) =
            wl_settings_number(words[STEAL_COLUMN], 0) * (WL_SECOND / sysconf(_SC_CLK_TCK));
    }
    return steal;
}

/* By the number that cpu_idle gives. */
static void note_idle_states(WlSettings *settings, const char *cpu, const char *cpu_dir)
{
    for (guint state = 0;; state++) {
        g_autofree char *dir = g_strdup_printf("%s/cpuidle/state%u", cpu_dir, state);
        if (!wl_kernel_has(dir, "name"))
            return;
        g_autofree char *name = g_strdup_printf("idle%u_name", state);
        g_autofree char *exit = g_strdup_printf("idle%u_exit_ns", state);
        g_autofree char *disabled = g_strdup_printf("idle%u_disabled", state);
        const WlKernelValue values[] = {
            {name, "name", 0}, {exit, "latency", WL_MICROSECOND}, {disabled, "disable", 0}, {0}};
        wl_kernel_note(settings, WL_ABOUT_CPU, cpu, dir, values);
    }
}

static void note_cpus(WlSettings *settings, const GArray *steal_at_start)
{
    g_autoptr(GArray) steal = wl_machine_read_steal();
    for (guint cpu = 0; cpu < steal->len; cpu++) {
        if (g_array_index(steal, WlTime, cpu) < 0)
            continue;
        g_autofree char *name = g_strdup_printf("%u", cpu);
        g_autofree char *dir = g_strconcat(CPUS "/cpu", name, NULL);
        g_autofree char *server = g_strconcat(SCHED_DEBUG "/fair_server/cpu", name, NULL);
        wl_kernel_note(settings, WL_ABOUT_CPU, name, dir, cpu_values);
        wl_kernel_note(settings, WL_ABOUT_CPU, name, server, fair_server_values);
        note_idle_states(settings, name, dir);
        WlTime now = g_array_index(steal, WlTime, cpu);
        WlTime before = cpu < steal_at_start->len ? g_array_index(steal_at_start, WlTime, cpu) : -1;
        if (before >= 0)
            wl_settings_set_number(settings, WL_ABOUT_CPU, name, "steal_ns", now - before);
    }
}

void wl_machine_note(WlSettings *settings, const GArray *steal_at_start)
{
    g_autofree char *preemption = wl_machine_preemption();
    g_autofree char *huge_pages =
        wl_kernel_read_choice("/sys/kernel/mm/transparent_hugepage", "enabled");
    wl_settings_set(settings, WL_ABOUT_MACHINE, "", "preemption", preemption);
    wl_kernel_note(settings, WL_ABOUT_MACHINE, "", "/", machine_values);
    wl_settings_set(settings, WL_ABOUT_MACHINE, "", "huge_pages", huge_pages);
    note_cpus(settings, steal_at_start);

    g_auto(GStrv) irqs = wl_kernel_list_dir("/proc", "irq");
    for (GStrv irq = irqs; *irq; irq++) {
        g_autofree char *dir = g_build_filename("/proc/irq", *irq, NULL);
        if (g_ascii_isdigit(**irq))
            wl_kernel_note(settings, WL_ABOUT_IRQ, *irq, dir, irq_values);
    }
}
