#include "trackers/placement.h"

#include <glib/gi18n-lib.h>

/* With fewer runs, it may be chance that a task was seen on only one CPU. */
#define RUNS_TO_SHOW_AFFINITY 16

typedef struct {
    guint32 first_cpu; /* Plus one; 0 if none was noted. */
    gboolean on_several, on_unrecorded;
} Notes;

struct WlPlacement {
    WlTrace *trace;
    GArray *notes; /* By task id. */
};

WlPlacement *wl_placement_new(WlTrace *trace)
{
    WlPlacement *self = g_new(WlPlacement, 1);
    *self = (WlPlacement){trace, g_array_new(FALSE, TRUE, sizeof(Notes))};
    return self;
}

void wl_placement_free(WlPlacement *self)
{
    g_array_unref(self->notes);
    g_free(self);
}

void wl_placement_note(WlPlacement *self, const WlTask *task, guint cpu, WlPlacementKind kind)
{
    if (task->id >= self->notes->len)
        g_array_set_size(self->notes, task->id + 1);
    Notes *notes = &g_array_index(self->notes, Notes, task->id);
    notes->on_several |= notes->first_cpu && notes->first_cpu != cpu + 1;
    if (!notes->first_cpu)
        notes->first_cpu = cpu + 1;
    if (cpu < self->trace->n_cpus && self->trace->cpus[cpu].is_recorded)
        return;
    notes->on_unrecorded = TRUE;
    /* A CPU without events may simply have been idle, unless a task went there meanwhile. */
    self->trace->has_unrecorded_cpus |= kind == WL_MOVES_THERE || task->cpus.length > 0;
}

/* Threads of one name and priority, such as a pool's, mostly share their affinity. */
static guint hash_kin(gconstpointer task)
{
    return g_str_hash(((const WlTask *)task)->name) + ((const WlTask *)task)->priority;
}

static gboolean are_kin(gconstpointer a, gconstpointer b)
{
    const WlTask *left = a, *right = b;
    return left->priority == right->priority && g_str_equal(left->name, right->name);
}

static guint mark_tasks_on_unrecorded_cpus(const WlPlacement *self)
{
    GPtrArray *tasks = self->trace->tasks;
    g_autoptr(GHashTable) leavers = g_hash_table_new(hash_kin, are_kin);
    for (guint id = self->trace->n_cpus; id < tasks->len; id++)
        if (g_array_index(self->notes, Notes, id).on_unrecorded)
            g_hash_table_add(leavers, tasks->pdata[id]);
    guint count = 0;
    for (guint id = self->trace->n_cpus; id < tasks->len; id++) {
        WlTask *task = tasks->pdata[id];
        if (g_array_index(self->notes, Notes, id).on_unrecorded ||
            (task->switches < RUNS_TO_SHOW_AFFINITY && g_hash_table_contains(leavers, task))) {
            task->partial = TRUE;
            count++;
        }
    }
    return count;
}

void wl_placement_finish(WlPlacement *self)
{
    WlTrace *trace = self->trace;
    g_array_set_size(self->notes, trace->tasks->len);
    for (guint id = trace->n_cpus; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        const Notes *notes = &g_array_index(self->notes, Notes, id);
        task->is_pinned = task->switches >= RUNS_TO_SHOW_AFFINITY && task->cpus.length == 1 &&
                          !notes->on_several &&
                          (!notes->first_cpu || notes->first_cpu == task->cpus.values[0] + 1);
    }
    guint count = trace->has_unrecorded_cpus ? mark_tasks_on_unrecorded_cpus(self) : 0;
    if (count > 0)
        g_ptr_array_add(trace->warnings,
                        g_strdup_printf(_("Some CPUs were not recorded, so the waits of the tasks "
                                          "that use them are uncertain. Tasks: %s."),
                                        wl_format_count(count).text));
}
