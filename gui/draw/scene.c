#include "scene.h"

#include "overview.h"
#include "rows/activity-rows.h"

/* Of one kind. The rest can be added from the menu. */
#define MOST_AUTOMATIC_ROWS 8

static void clear_note(gpointer note)
{
    g_free(((WlNote *)note)->text);
}

static GArray *new_notes(void)
{
    GArray *notes = g_array_new(FALSE, FALSE, sizeof(WlNote));
    g_array_set_clear_func(notes, clear_note);
    return notes;
}

static void clear_companion(gpointer companion)
{
    g_clear_pointer(&((WlCompanion *)companion)->filter, wl_event_set_unref);
    wl_trace_unref(((WlCompanion *)companion)->trace);
}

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
        .notes = new_notes(),
        .companions = g_array_new(FALSE, FALSE, sizeof(WlCompanion)),
    };
    g_array_set_clear_func(scene->companions, clear_companion);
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
    copy->notes = new_notes();
    for (guint i = 0; i < scene->notes->len; i++) {
        WlNote note = g_array_index(scene->notes, WlNote, i);
        note.text = g_strdup(note.text);
        g_array_append_val(copy->notes, note);
    }
    copy->companions = g_array_copy(scene->companions);
    g_array_set_clear_func(copy->companions, clear_companion);
    for (guint i = 0; i < copy->companions->len; i++) {
        const WlCompanion *companion = &g_array_index(copy->companions, WlCompanion, i);
        wl_trace_ref(companion->trace);
        if (companion->filter)
            wl_event_set_ref(companion->filter);
    }
    copy->layers = g_strdupv(scene->layers);
    copy->focus = scene->focus ? wl_explanation_ref(scene->focus) : NULL;
    copy->filter = scene->filter ? wl_event_set_ref(scene->filter) : NULL;
    copy->hits = scene->hits ? wl_event_set_ref(scene->hits) : NULL;
    return copy;
}

void wl_scene_free(WlScene *scene)
{
    g_clear_pointer(&scene->focus, wl_explanation_unref);
    g_clear_pointer(&scene->filter, wl_event_set_unref);
    g_clear_pointer(&scene->hits, wl_event_set_unref);
    g_array_unref(scene->notes);
    g_array_unref(scene->companions);
    g_strfreev(scene->layers);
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
    if (index == 1) {
        wl_activity_rows_prepare(trace);
        return;
    }
    const WlCpu *cpu = &trace->cpus[index - 2];
    wl_steps_prepare(&cpu->tasks);
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        wl_steps_prepare(&cpu->interrupts[level]);
}

void wl_scene_prepare(const WlTrace *trace)
{
    wl_parallel_for(trace->n_cpus + 2, prepare_part, (gpointer)trace);
    wl_overview_prepare(trace);
}

static void add_automatic_rows(WlScene *scene, WlRowScope scope, guint32 id)
{
    const WlRowClass *kind;
    for (guint i = 0; (kind = wl_row_kind(i)); i++)
        if (kind->automatic && kind->scope == scope &&
            !(kind->yields_to_switches && scene->trace->contents & WL_HAS_SWITCH) &&
            wl_row_exists(kind, scene->trace, id))
            wl_scene_add_row(scene, kind, id);
}

static void add_rows_of_trace(WlScene *scene, gboolean leading)
{
    const WlRowClass *kind;
    for (guint i = 0; (kind = wl_row_kind(i)); i++) {
        if (!kind->automatic || kind->leads != leading)
            continue;
        if (kind->scope == WL_SCOPE_TRACE && wl_row_exists(kind, scene->trace, 0))
            wl_scene_add_row(scene, kind, 0);
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint32));
        if (kind->list)
            kind->list(scene->trace, ids);
        for (guint n = 0; n < MIN(ids->len, MOST_AUTOMATIC_ROWS); n++)
            wl_scene_add_row(scene, kind, g_array_index(ids, guint32, n));
    }
}

void wl_scene_add_default_rows(WlScene *scene, const GArray *cpus)
{
    const WlTrace *trace = scene->trace;
    if (!wl_latency_advice(trace, scene->kind))
        wl_scene_add_row(scene, &wl_latency_row, 0)->pinned = TRUE;
    add_rows_of_trace(scene, TRUE);
    for (guint i = 0; cpus && i < cpus->len; i++)
        if (g_array_index(cpus, guint32, i) < trace->n_cpus)
            wl_scene_add_cpu(scene, g_array_index(cpus, guint32, i));
    for (guint cpu = 0; (!cpus || cpus->len == 0) && cpu < trace->n_cpus; cpu++)
        if (trace->cpus[cpu].n_events > 0 || trace->cpus[cpu].blind.length > 0)
            wl_scene_add_cpu(scene, cpu);
    add_rows_of_trace(scene, FALSE);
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

void wl_scene_add_cpu(WlScene *scene, guint32 cpu)
{
    wl_scene_add_row(scene, &wl_cpu_row, cpu);
    add_automatic_rows(scene, WL_SCOPE_CPU, cpu);
}

void wl_scene_add_task(WlScene *scene, guint32 task)
{
    if (wl_scene_find_row(scene, &wl_task_row, task))
        return;
    wl_scene_add_row(scene, &wl_task_row, task);
    add_automatic_rows(scene, WL_SCOPE_TASK, task);
}

void wl_scene_remove_task(WlScene *scene, guint32 task)
{
    for (guint i = scene->rows->len; i-- > 0;) {
        const WlRow *row = scene->rows->pdata[i];
        if (row->kind->scope == WL_SCOPE_TASK && row->id == task)
            g_ptr_array_remove_index(scene->rows, i);
    }
}

void wl_scene_set_focus(WlScene *scene, const WlExplanation *focus)
{
    WlExplanation *previous = scene->focus;
    scene->focus = focus ? wl_explanation_ref(focus) : NULL;
    g_clear_pointer(&previous, wl_explanation_unref);
}

guint wl_scene_add_note(WlScene *scene, WlRange range, const char *text)
{
    guint place = scene->notes->len;
    while (place > 0 && g_array_index(scene->notes, WlNote, place - 1).range.from > range.from)
        place--;
    g_array_insert_vals(scene->notes, place, &(WlNote){range, g_strdup(text)}, 1);
    return place;
}

WlRange wl_scene_extent(const WlScene *scene)
{
    WlRange extent = {scene->trace->start, scene->trace->end};
    for (guint i = 0; i < scene->companions->len; i++) {
        const WlCompanion *companion = &g_array_index(scene->companions, WlCompanion, i);
        extent.from = MIN(extent.from, companion->trace->start + companion->offset);
        extent.to = MAX(extent.to, companion->trace->end + companion->offset);
    }
    return extent;
}

WlRange wl_scene_whole(const WlScene *scene)
{
    return wl_view_around(wl_scene_extent(scene));
}
