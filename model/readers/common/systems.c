#include "readers/common/systems.h"

#include <glib.h>

/* The first prefix that fits decides. */
static const struct {
    const char *prefix, *system;
} systems[] = {
    {"sched_", "sched"},
    {"irq_handler_", "irq"},
    {"softirq_", "irq"},
    {"hrtimer_", "timer"},
    {"timer_", "timer"},
    {"sys_enter_", "syscalls"},
    {"sys_exit_", "syscalls"},
    {"sys_e", "raw_syscalls"},
    {"block_", "block"},
    {"task_", "task"},
    {"workqueue_", "workqueue"},
    {"cpu_idle", "power"},
    {"cpu_frequency", "power"},
    {"ipi_", "ipi"},
    {"signal_", "signal"},
    {"local_timer_", "irq_vectors"},
    {"reschedule_", "irq_vectors"},
    {"call_function_", "irq_vectors"},
    {"irq_work_", "irq_vectors"},
    {"funcgraph_", "ftrace"},
    {"fgraph_", "ftrace"},
};

const char *wl_system_of(const char *event)
{
    static const char *const tracers_own[] = {
        "function",       "print",    "bprint",  "bputs", "kernel_stack", "user_stack", "wakeup",
        "context_switch", "timerlat", "osnoise", "hwlat", "blktrace",     NULL};
    if (g_strv_contains(tracers_own, event))
        return "ftrace";
    for (gsize i = 0; i < G_N_ELEMENTS(systems); i++)
        if (g_str_has_prefix(event, systems[i].prefix))
            return systems[i].system;
    return "";
}
