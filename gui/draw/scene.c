#include "scene.h"

#include "overview.h"

WlScene *wl_scene_new(const WlTrace *trace)
{
    WlScene *scene = g_new(WlScene, 1);
    *scene = (WlScene){
        .trace = wl_trace_ref(trace),
        .view = wl_view_whole(trace),
        .rows = g_ptr_array_new_with_free_func(g_free),
        .selection = WL_NO_RANGE,
        .marks = {WL_NO_TIME, WL_NO_TIME},
        .cursor = WL_NO_TIME,
        .focus = {.task = WL_NO_TASK},
    };
    /* Without wake-ups, preemption is the latency that can be shown. */
    if (wl_latency_advice(trace, WL_LATENCY_WAKEUP) &&
        !wl_latency_advice(trace, WL_LATENCY_PREEMPT))
        scene->kind = WL_LATENCY_PREEMPT;
    return scene;
}

WlScene *wl_scene_copy(const WlScene *scene)
{
    WlScene *copy = g_memdup2(scene, sizeof *scene);
    wl_trace_ref(copy->trace);
    copy->rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < scene->rows->len; i++)
        g_ptr_array_add(copy->rows, g_memdup2(scene->rows->pdata[i], sizeof(WlRow)));
    return copy;
}

void wl_scene_free(WlScene *scene)
{
    g_ptr_array_unref(scene->rows);
    wl_trace_unref(scene->trace);
    g_free(scene);
}

static void prepare_part(guint index, gpointer data)
{
    const WlTrace *trace = data;
    if (index == 0) {
        wl_latencies(trace, WL_LATENCY_WAKEUP, WL_NO_TASK);
        return;
    }
    const WlCpu *cpu = &trace->cpus[index - 1];
    wl_steps_prepare(&cpu->tasks);
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        wl_steps_prepare(&cpu->interrupts[level]);
}

void wl_scene_prepare(const WlTrace *trace)
{
    wl_parallel_for(trace->n_cpus + 1, prepare_part, (gpointer)trace);
    wl_overview_prepare(trace);
}

void wl_scene_add_default_rows(WlScene *scene, const GArray *cpus)
{
    const WlTrace *trace = scene->trace;
    if (!wl_latency_advice(trace, scene->kind))
        wl_scene_add_row(scene, &wl_latency_row, 0)->pinned = TRUE;
    for (guint i = 0; cpus && i < cpus->len; i++)
        if (g_array_index(cpus, guint32, i) < trace->n_cpus)
            wl_scene_add_row(scene, &wl_cpu_row, g_array_index(cpus, guint32, i));
    for (guint cpu = 0; (!cpus || cpus->len == 0) && cpu < trace->n_cpus; cpu++)
        if (trace->cpus[cpu].n_events > 0 || trace->cpus[cpu].blind.length > 0)
            wl_scene_add_row(scene, &wl_cpu_row, cpu);
}

WlRow *wl_scene_find_row(const WlScene *scene, const WlRowClass *kind, guint32 id)
{
    for (guint i = 0; i < scene->rows->len; i++) {
        WlRow *row = scene->rows->pdata[i];
        if (row->kind == kind && row->id == id)
            return row;
    }
    return NULL;
}

WlRow *wl_scene_add_row(WlScene *scene, const WlRowClass *kind, guint32 id)
{
    WlRow *row = wl_scene_find_row(scene, kind, id);
    if (!row) {
        row = g_new(WlRow, 1);
        *row = (WlRow){.kind = kind, .id = id, .height = kind->natural_height(scene->trace, id)};
        g_ptr_array_add(scene->rows, row);
    }
    return row;
}

void wl_scene_remove_row(WlScene *scene, const WlRowClass *kind, guint32 id)
{
    g_ptr_array_remove(scene->rows, wl_scene_find_row(scene, kind, id));
}

void wl_scene_add_task(WlScene *scene, guint32 task)
{
    wl_scene_add_row(scene, &wl_task_row, task);
}

void wl_scene_remove_task(WlScene *scene, guint32 task)
{
    wl_scene_remove_row(scene, &wl_task_row, task);
}
