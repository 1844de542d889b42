#include "task.h"

#include <glib/gi18n-lib.h>

#include "base/nearby.h"

/* Longer tracks are in huge pages already. */
#define MOST_STATES_TO_PACK (1u << 18)

const char *wl_state_label(WlState state)
{
    static const char *const labels[] = {
        [WL_STATE_DEAD] = N_("dead"),         [WL_STATE_RUNNING] = N_("running"),
        [WL_STATE_WOKEN] = N_("waiting"),     [WL_STATE_PREEMPTED] = N_("preempted"),
        [WL_STATE_SLEEPING] = N_("sleeping"), [WL_STATE_BLOCKED] = N_("blocked"),
        [WL_STATE_STOPPED] = N_("stopped"),   [WL_STATE_UNKNOWN] = N_("unknown"),
    };
    return _(labels[state]);
}

WlTask *wl_task_new(guint32 id, int pid)
{
    /* There may be millions, so they spill as columns do. */
    WlTask *task = wl_column_resize(NULL, 0, sizeof *task);
    *task = (WlTask){
        .id = id,
        .pid = pid,
        .priority = WL_NO_PRIORITY,
        .parent = WL_NO_TASK,
        .namesake = WL_NO_TASK,
        .born = WL_NO_TIME,
        .died = WL_TIME_MAX,
        .superseded = WL_TIME_MAX,
    };
    return task;
}

void wl_task_free(WlTask *task)
{
    wl_steps_clear(&task->states);
    wl_steps_clear(&task->names);
    wl_steps_clear(&task->priorities);
    wl_steps_clear(&task->cpus);
    wl_nest_clear(&task->markers);
    wl_nest_clear(&task->async_markers);
    if (task->wakes_capacity > 0)
        WL_RESIZE_COLUMN(task->wakes, task->wakes_capacity, 0);
    wl_column_resize(task, sizeof *task, 0);
}

WlWake *wl_task_add_wake(WlTask *task)
{
    if (G_UNLIKELY(task->n_wakes >= task->wakes_capacity)) {
        const WlWake *packed = task->wakes_capacity ? NULL : g_steal_pointer(&task->wakes);
        guint32 capacity = task->n_wakes ? wl_column_next_capacity(task->n_wakes) : 1;
        WL_RESIZE_COLUMN(task->wakes, task->wakes_capacity, capacity);
        task->wakes_capacity = capacity;
        if (packed)
            memcpy(task->wakes, packed, task->n_wakes * sizeof *packed);
    }
    return &task->wakes[task->n_wakes++];
}

void wl_task_pack(WlTask *task, WlArena *arena)
{
    /* A zombie can be switched out dead several times, and arena memory is never reused. */
    if (task->is_packed || task->states.length > MOST_STATES_TO_PACK)
        return;
    task->is_packed = TRUE;
    wl_steps_pack(&task->states, arena);
    wl_steps_pack(&task->cpus, arena);
    WlWake *wakes = task->wakes;
    task->wakes = task->n_wakes ? wl_arena_copy(arena, wakes, task->n_wakes * sizeof *wakes) : NULL;
    WL_RESIZE_COLUMN(wakes, task->wakes_capacity, 0);
    task->wakes_capacity = 0;
}

int wl_task_priority_at(const WlTask *task, WlTime time)
{
    if (task->priorities.length == 0)
        return WL_NO_PRIORITY;
    return (gint32)wl_steps_at(&task->priorities, time, task->priorities.values[0]);
}

const WlWake *wl_task_wake_of(const WlTask *task, guint32 step)
{
    guint32 low = WL_BISECT_NEARBY(i, task, task->n_wakes, task->wakes[i].step < step);
    return low < task->n_wakes && task->wakes[low].step == step ? &task->wakes[low] : NULL;
}

char *wl_task_title(const WlTask *task)
{
    return g_strdup_printf("%s (%d)", task->name, task->pid);
}
