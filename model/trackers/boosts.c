#include "trackers/boosts.h"

struct WlBoosts {
    WlTrace *trace;
    GHashTable *latest; /* Task to its last boost's index, plus one. */
};

WlBoosts *wl_boosts_new(WlTrace *trace)
{
    WlBoosts *boosts = g_new(WlBoosts, 1);
    *boosts = (WlBoosts){trace, g_hash_table_new(NULL, NULL)};
    return boosts;
}

void wl_boosts_free(WlBoosts *boosts)
{
    g_hash_table_unref(boosts->latest);
    g_free(boosts);
}

/* A boost whose end was lost must not seem to last: it ends where the priority is seen to differ.
 */
static WlTime seen_end(const WlTask *task, const WlBoost *boost, WlTime at_most)
{
    guint32 step = wl_steps_find(&task->priorities, boost->start);
    return step == WL_NO_STEP ? at_most : MIN(wl_steps_end(&task->priorities, step), at_most);
}

void wl_boosts_change(WlBoosts *boosts, const WlTrackedEvent *event, const WlTask *task,
                      const WlTask *emitter)
{
    int before = event->fact->other.priority, after = event->fact->task.priority, own = before;
    if (before == after || before == WL_NO_PRIORITY || after == WL_NO_PRIORITY)
        return;
    GArray *all = boosts->trace->boosts;
    guint latest = GPOINTER_TO_UINT(g_hash_table_lookup(boosts->latest, task));
    if (latest) {
        WlBoost *open = &g_array_index(all, WlBoost, latest - 1);
        open->end = seen_end(task, open, event->time);
        if (open->priority == before)
            own = open->own_priority;
        g_hash_table_remove(boosts->latest, task);
    }
    if (after >= own)
        return;

    /* The event does not name the donor, but a task that blocks emits the boosts that it causes. */
    gboolean donates =
        emitter && emitter != task && wl_task_priority_at(emitter, event->time) == after;
    WlBoost boost = {
        event->time, boosts->trace->end, task->id, donates ? emitter->id : WL_NO_TASK, after, own};
    g_array_append_val(all, boost);
    g_hash_table_insert(boosts->latest, (gpointer)task, GUINT_TO_POINTER(all->len));
}
