#include "readers/perf/switches.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"

typedef struct {
    gint64 running;
    /* A sched_switch just came, so perf's switch-out record would repeat it. */
    gboolean has_tracepoint;
} Cpu;

static Cpu *find_cpu(WlPerfSwitches *switches, guint64 number)
{
    if (number >= WL_MAX_CPUS)
        return NULL;
    if (!switches->cpus)
        switches->cpus = g_array_new(FALSE, TRUE, sizeof(Cpu));
    g_array_set_size(switches->cpus, MAX(switches->cpus->len, number + 1));
    return &g_array_index(switches->cpus, Cpu, number);
}

void wl_perf_switches_clear(WlPerfSwitches *switches)
{
    g_clear_pointer(&switches->cpus, g_array_unref);
}

void wl_perf_switches_note_tracepoint(WlPerfSwitches *switches, guint64 cpu, gint64 next_pid)
{
    Cpu *state = find_cpu(switches, cpu);
    if (state)
        *state = (Cpu){next_pid, TRUE};
}

static gboolean is_news(const WlPerfSwitches *switches, const Cpu *cpu, WlPerfSwitchRecord record)
{
    if (record.kind == WL_PERF_SWITCH_IN)
        return !record.is_cpu_wide && cpu->running != record.pid;
    /* A task's records end as it exits, before its last switch. A CPU's go on. */
    if (record.kind == WL_PERF_SWITCH_EXIT)
        return switches->are_per_task;
    return !cpu->has_tracepoint || cpu->running == record.pid;
}

gboolean wl_perf_switches_take(WlPerfSwitches *switches, WlPerfSwitchRecord record,
                               WlPerfSwitch *missing)
{
    static const char *const states[] = {
        [WL_PERF_SWITCH_OUT] = "S", [WL_PERF_SWITCH_PREEMPTED] = "R+", [WL_PERF_SWITCH_EXIT] = "X"};
    gboolean is_in = record.kind == WL_PERF_SWITCH_IN, is_exit = record.kind == WL_PERF_SWITCH_EXIT;
    Cpu *cpu = find_cpu(switches, record.cpu);
    if (!cpu) {
        switches->n_unplaced += !is_exit && !(is_in && record.is_cpu_wide);
        return FALSE;
    }
    switches->are_per_task |= !is_exit && !record.is_cpu_wide;
    if (!is_news(switches, cpu, record)) {
        cpu->has_tracepoint &= is_exit;
        return FALSE;
    }
    /* Once a task has been reaped, only the switch that brought it in still knows its id. */
    gint64 prev = is_in ? 0 : record.pid < 0 ? cpu->running : record.pid;
    *missing = (WlPerfSwitch){prev, "", MAX(is_in ? record.pid : record.other_pid, 0)};
    g_strlcpy(missing->prev_state, prev == 0 ? "R" : states[record.kind],
              sizeof missing->prev_state);
    *cpu = (Cpu){missing->next_pid, FALSE};
    return TRUE;
}

void wl_perf_switches_finish(const WlPerfSwitches *switches, WlBuilder *builder)
{
    if (switches->n_unplaced > 0)
        wl_builder_warn(builder,
                        _("Context switches that do not say their CPU are left out; “perf record "
                          "--sample-cpu” adds it. Switches: %s."),
                        wl_format_count(switches->n_unplaced).text);
    builder->trace->hides_other_tasks |= switches->are_per_task;
    if (switches->are_per_task)
        wl_builder_warn(builder, _("Only the recorded command’s switches are known, so the rest of "
                                   "each CPU’s time is unknown."));
}
