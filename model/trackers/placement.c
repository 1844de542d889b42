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

void wl_placement_admit(WlPlacement *self)
{
    g_array_set_size(self->notes, self->trace->tasks->len);
}

void wl_placement_note(WlPlacement *self, const WlTask *task, guint cpu)
{
    Notes *notes = &g_array_index(self->notes, Notes, task->id);
    notes->on_several |= notes->first_cpu && notes->first_cpu != cpu + 1;
    if (!notes->first_cpu)
        notes->first_cpu = cpu + 1;
    if (cpu < self->trace->n_cpus && self->trace->cpus[cpu].is_recorded)
        return;
    notes->on_unrecorded = TRUE;

    g_atomic_int_set(&self->trace->has_unrecorded_cpus, TRUE);
    if (cpu < self->trace->n_cpus)
        g_atomic_int_set(&self->trace->cpus[cpu].was_in_use, TRUE);
}

/* Threads of one name and priority, such as a pool's, mostly share their affinity. */
static guint hash_sibling(gconstpointer task)
{
    return g_str_hash(((const WlTask *)task)->name) + ((const WlTask *)task)->priority;
}

static gboolean are_siblings(gconstpointer a, gconstpointer b)
{
    const WlTask *left = a, *right = b;
    return left->priority == right->priority && g_str_equal(left->name, right->name);
}

/*
 * A waiting task can move with no event on a recorded CPU. It then starts on another CPU without a
 * sched_migrate_task, or was preempted by the thread that moves tasks, or leaves its CPU idle. So
 * does a throttled task, which is why the last sign does not count by itself.
 */
static gboolean seems_to_leave(const WlTrace *trace, const WlTask *task, guint32 step)
{
    const WlSteps *states = &task->states;
    WlTime from = states->times[step], to = MIN(wl_steps_end(states, step), trace->end);
    guint32 cpu = wl_steps_at(&task->cpus, from, G_MAXUINT32);
    if (cpu == G_MAXUINT32)
        return FALSE;
    guint32 last = wl_steps_find(&task->cpus, to);
    if (task->cpus.values[last] != cpu)
        return trace->contents & WL_HAS_MIGRATE && task->cpus.times[last] == to &&
               !wl_trace_is_blind(trace, from, to);
    const WlSteps *track = &trace->cpus[cpu].tasks;
    guint32 first = wl_steps_find(track, from);
    const WlTask *occupant = wl_trace_task(trace, wl_span_payload(track->values[first]));
    if (!(trace->contents & WL_HAS_MIGRATE) &&
        !wl_settings_was_enabled(trace->settings, "sched_migrate_task") &&
        wl_span_class(states->values[step]) == WL_STATE_PREEMPTED &&
        g_str_has_prefix(occupant->name, "migration/"))
        return TRUE;
    if (!trace->has_unrecorded_cpus || task->is_pinned || first + 1 == track->length ||
        track->times[first + 1] >= to)
        return FALSE;
    WlDigest digest;
    wl_steps_digest(track, track->times[first + 1], to, NULL, &digest);
    return digest.time[WL_CPU_BUSY] + digest.time[WL_CPU_UNKNOWN] < to - track->times[first + 1];
}

static void find_unannounced_moves(WlPlacement *self)
{
    WlTrace *trace = self->trace;
    for (guint id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        Notes *notes = &g_array_index(self->notes, Notes, id);
        for (guint32 step = 0; !notes->on_unrecorded && step < task->states.length; step++)
            notes->on_unrecorded = wl_state_is_waiting(wl_span_class(task->states.values[step])) &&
                                   seems_to_leave(trace, task, step);
        trace->has_unrecorded_cpus |= notes->on_unrecorded;
    }
}

static guint mark_tasks_on_unrecorded_cpus(const WlPlacement *self)
{
    GPtrArray *tasks = self->trace->tasks;
    g_autoptr(GHashTable) leavers = g_hash_table_new(hash_sibling, are_siblings);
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

/* The recorder notes how each CPU that is online is set up. */
static gboolean was_offline(const WlTrace *trace, guint cpu)
{
    for (guint other = 0; other < trace->n_cpus; other++)
        if (wl_settings_get_of(trace->settings, WL_ABOUT_CPU, (int)other, "siblings"))
            return !wl_settings_get_of(trace->settings, WL_ABOUT_CPU, (int)cpu, "siblings");
    return FALSE;
}

void wl_placement_finish(WlPlacement *self)
{
    WlTrace *trace = self->trace;
    wl_placement_admit(self);
    for (guint id = trace->n_cpus; id < trace->tasks->len; id++) {
        WlTask *task = trace->tasks->pdata[id];
        const Notes *notes = &g_array_index(self->notes, Notes, id);
        task->is_pinned = task->switches >= RUNS_TO_SHOW_AFFINITY && task->cpus.length == 1 &&
                          !notes->on_several &&
                          (!notes->first_cpu || notes->first_cpu == task->cpus.values[0] + 1);
    }

    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        if (trace->cpus[cpu].is_recorded || was_offline(trace, cpu))
            continue;
        trace->has_silent_cpus = TRUE;
        trace->has_unrecorded_cpus |= wl_settings_left_out_cpu(trace->settings, cpu);
    }
    trace->has_silent_cpus |= trace->has_unrecorded_cpus;
    if (trace->has_silent_cpus)
        find_unannounced_moves(self);
    guint count = trace->has_unrecorded_cpus ? mark_tasks_on_unrecorded_cpus(self) : 0;
    if (count > 0)
        g_ptr_array_add(trace->warnings,
                        g_strdup_printf(_("Some CPUs were not recorded, so the waits of the tasks "
                                          "that use them are uncertain. Tasks: %s."),
                                        wl_format_count(count).text));
}
