#include "latency/migrations.h"

/* The first step only says where the task was first seen. */
static guint32 first_move_after(const WlSteps *cpus, WlTime time)
{
    return MAX(wl_steps_find(cpus, time) + 1, 1);
}

guint32 wl_task_count_migrations(const WlTask *task, WlRange range)
{
    guint32 first = first_move_after(&task->cpus, range.from - 1);
    return MAX(first_move_after(&task->cpus, range.to), first) - first;
}

GArray *wl_task_migrations(const WlTask *task, WlRange range, guint limit)
{
    const WlSteps *cpus = &task->cpus;
    GArray *moves = g_array_new(FALSE, FALSE, sizeof(WlMigration));
    for (guint32 step = first_move_after(cpus, range.from - 1);
         step < cpus->length && cpus->times[step] <= range.to && moves->len < limit; step++) {
        WlMigration move = {cpus->times[step], (int)cpus->values[step - 1],
                            (int)cpus->values[step]};
        g_array_append_val(moves, move);
    }
    return moves;
}
