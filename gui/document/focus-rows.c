/* The rows that come with an explanation. */
#include "arrange.h"

/* About what a window of the default size shows of the rows that scroll. */
#define HEIGHT_IN_VIEW 330
#define MOST_LEVELS_BETWEEN 2
/* From the victim's row to the culprit's, so that a low window shows both. */
#define MOST_HEIGHT_BETWEEN 136

static void stage_task(WlScene *scene, guint32 task)
{
    if (task != WL_NO_TASK && !wl_trace_task(scene->trace, task)->is_idle)
        wl_scene_add_task(scene, task);
}

/*
 * Where the rows from `count` on go: under the last CPU, or under the one that matters if that
 * would otherwise be out of view.
 */
static guint find_place(const WlScene *scene, guint count, int cpu)
{
    guint after_all = count, after_own = count;
    double height = 0, above = 0;
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        gboolean is_of_cpu = i < count && row->source == 0 && row->kind->scope == WL_SCOPE_CPU;
        if (is_of_cpu)
            after_all = i + 1;
        if (is_of_cpu && (int)row->id == cpu)
            after_own = i + 1;
        if (i >= count || (is_of_cpu && ((int)row->id == cpu || height > 0)))
            height += row->height;
        if (is_of_cpu && cpu < 0) {
            after_own = MIN(after_own, i);
            above += row->height;
        }
    }
    /* With no CPU to stay beside, they go above a long list of them. */
    if (cpu < 0)
        return above > HEIGHT_IN_VIEW * 0.6 ? after_own : after_all;
    return height > HEIGHT_IN_VIEW ? MIN(after_own, after_all) : after_all;
}

void wl_scene_stage_new_rows(WlScene *scene, guint first, int cpu)
{
    for (guint i = first, place = find_place(scene, first, cpu); i < scene->rows->len; i++) {
        WlRow *row = g_ptr_array_steal_index(scene->rows, i);
        row->transient = TRUE;
        g_ptr_array_insert(scene->rows, (int)place++, row);
    }
}

static gboolean has_deep_spans(const WlTrace *trace, guint32 id)
{
    const WlTask *task = wl_trace_task(trace, id);
    return task->markers.n_levels + task->async_markers.n_levels > MOST_LEVELS_BETWEEN;
}

/* Drops the new rows of kernel calls above the culprit's, from the last, until it is near enough.
 */
static void bring_culprit_near(WlScene *scene, guint first, guint32 culprit)
{
    guint end = 0;
    if (!g_ptr_array_find(scene->rows, wl_scene_find_row(scene, scene->kinds->task, culprit), &end))
        return;
    double height = 0;
    for (guint i = first; i < end; i++)
        height += wl_row_primary_task(scene->rows->pdata[i]) == WL_NO_TASK
                      ? 0
                      : ((const WlRow *)scene->rows->pdata[i])->height;
    for (guint i = end; i-- > first && height > MOST_HEIGHT_BETWEEN;) {
        const WlRow *row = scene->rows->pdata[i];
        if (!row->kind->data || row->kind == scene->kinds->cycles ||
            row->kind->scope != WL_SCOPE_TASK)
            continue;
        height -= row->height;
        g_ptr_array_remove_index(scene->rows, i);
    }
}

void wl_focus_stage(WlScene *scene, const WlExplanation *focus)
{
    wl_scene_set_focus(scene, focus);
    for (guint i = scene->rows->len; i-- > 0;) {
        const WlRow *row = scene->rows->pdata[i];
        if (row->transient && !row->pinned)
            g_ptr_array_remove_index(scene->rows, i);
    }
    guint kept = scene->rows->len;
    if (focus->cpu >= 0 && !wl_scene_find_row(scene, scene->kinds->cpu, focus->cpu))
        wl_scene_add_cpu(scene, focus->cpu);
    if (focus->path.segments->len > 0 && wl_row_exists(scene->kinds->path, scene->trace, 0))
        wl_scene_add_row(scene, scene->kinds->path, 0);
    /* Below a deep stack of the victim's spans, the culprit would be out of view. */
    if (focus->culprit != WL_NO_TASK && has_deep_spans(scene->trace, focus->subject.task))
        wl_scene_add_row(scene, scene->kinds->task, focus->culprit);
    stage_task(scene, focus->subject.task);
    if (focus->subject.kind == WL_SUBJECT_CYCLE &&
        wl_row_exists(scene->kinds->cycles, scene->trace, focus->subject.task) &&
        !wl_scene_find_row(scene, scene->kinds->cycles, focus->subject.task))
        wl_scene_add_row(scene, scene->kinds->cycles, focus->subject.task);
    for (guint i = 0; i < focus->chain->len; i++)
        stage_task(scene, g_array_index(focus->chain, WlLink, i).task);
    stage_task(scene, focus->culprit);
    if (focus->waker_kind == WL_WAKER_TASK)
        stage_task(scene, focus->waker);
    bring_culprit_near(scene, kept, focus->culprit);
    wl_scene_stage_new_rows(scene, kept, focus->cpu);
}
