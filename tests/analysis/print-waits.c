/*
 * print-waits FILE, for three kinds of latency:
 *   wait KIND PID START CERTAIN-END MEASURED
 *   bound KIND PID LONGEST      the lowest limit that a gate on that thread passes
 */
#include <inttypes.h>
#include <stdio.h>

#include "latency/gate.h"
#include "readers/load.h"

static void print_task(const WlTrace *trace, const WlTask *task, WlLatencyKind kind)
{
    const char *name = wl_latency_kind_name(kind);
    WlWait wait;
    for (guint32 position = 0; wl_next_wait(trace, task, kind, &position, &wait);)
        printf("wait %s %d %" PRId64 " %" PRId64 " %d\n", name, task->pid, wait.start,
               wait.certain_end, wl_wait_is_measured(&wait));

    g_autofree char *pid = g_strdup_printf("%d", task->pid);
    g_autoptr(WlSelection) one = wl_selection_new(trace, (const char *[]){pid, NULL});
    WlWaitBounds bounds = wl_wait_bounds(trace, one, kind, WL_ALL_TIME);
    if (bounds.n_measured > 0)
        printf("bound %s %s %" PRId64 "\n", name, pid,
               MAX(bounds.certain.certain_end - bounds.certain.start, bounds.possible.value));
}

int main(int argc, char **argv)
{
    static const WlLatencyKind kinds[] = {WL_LATENCY_WAKEUP, WL_LATENCY_RUNQUEUE,
                                          WL_LATENCY_PREEMPT};
    g_autoptr(WlTrace) trace = argc == 2 ? wl_trace_load(argv[1], NULL, NULL) : NULL;
    for (guint32 id = trace ? trace->n_cpus : 0; trace && id < trace->tasks->len; id++)
        for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
            print_task(trace, wl_trace_task(trace, id), kinds[i]);
    return trace ? 0 : 1;
}
