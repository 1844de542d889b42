#include "figures/incident.h"

#include "explain/tracer-subjects.h"
#include "focus.h"
#include "row-kinds.h"

/* Of the incident's length, on each side. */
#define ROOM_DIVISOR 7

static gboolean has_boost(const WlExplanation *explanation, guint32 task)
{
    for (guint i = 0; i < explanation->boosts->len; i++)
        if (g_array_index(explanation->boosts, WlBoost, i).task == task)
            return TRUE;
    return FALSE;
}

static gboolean matters(const WlExplanation *explanation, const WlRow *row)
{
    if (g_str_equal(row->kind->name, "markers"))
        return explanation->subject.kind == WL_SUBJECT_MARKER &&
               row->id == explanation->subject.task;
    if (g_str_equal(row->kind->name, "boosts"))
        return has_boost(explanation, row->id);
    return row->kind == &wl_path_row || row->kind == &wl_task_row || row->kind == &wl_tracer_row;
}

/* A tracer's sample that the scheduler's events do not account for has no victim or culprit. */
static gboolean is_bare_sample(const WlTrace *trace, const WlExplanation *explanation)
{
    return explanation->subject.kind == WL_SUBJECT_TRACER &&
           !wl_tracer_subject_is_placed(trace, &explanation->subject);
}

static void stage_cast(WlScene *scene, const WlExplanation *explanation)
{
    wl_focus_stage(scene, explanation);
    for (guint i = scene->rows->len; i-- > 0;)
        if (!matters(explanation, scene->rows->pdata[i]))
            g_ptr_array_remove_index(scene->rows, i);
    if (explanation->cpu >= 0)
        wl_scene_add_row(scene, &wl_cpu_row, explanation->cpu);
    /* The arrow from the interrupt that woke the victim needs a row to start in. */
    for (guint i = 0; explanation->subject.kind == WL_SUBJECT_WAIT && i < explanation->edges->len;
         i++) {
        const WlEdge *edge = &g_array_index(explanation->edges, WlEdge, i);
        if (edge->kind == WL_EDGE_WAKE && edge->from_task == WL_NO_TASK && edge->from_cpu >= 0)
            wl_scene_add_row(scene, &wl_cpu_row, edge->from_cpu);
    }
}

void wl_incident_stage(WlScene *scene, const WlExplanation *explanation)
{
    g_ptr_array_set_size(scene->rows, 0);
    if (explanation->subject.kind == WL_SUBJECT_TRACER)
        wl_scene_add_measure(scene, explanation->subject.measure);
    if (is_bare_sample(scene->trace, explanation)) {
        wl_scene_set_focus(scene, explanation);
        wl_scene_add_cpu(scene, explanation->subject.cpu);
    } else {
        stage_cast(scene, explanation);
    }

    WlRange span = wl_focus_range(explanation);
    WlTime room = MAX(wl_range_length(span) / ROOM_DIVISOR, WL_MIN_VIEW);
    scene->view = (WlRange){span.from - room, span.to + room};
    if (scene->selection.from == span.from && scene->selection.to == span.to)
        scene->selection = WL_NO_RANGE;
}

gboolean wl_incident_fills_view(const WlScene *scene)
{
    WlRange span = wl_focus_range(scene->focus), view = scene->view;
    return scene->focus &&
           MIN(span.to, view.to) - MAX(span.from, view.from) >= wl_range_length(view) / 4;
}

WlCaption wl_incident_caption(const WlScene *scene, const WlRow *row, WlNamer *namer)
{
    if (is_bare_sample(scene->trace, scene->focus))
        return (WlCaption){0};
    if (wl_row_is_primary(row, &wl_task_row))
        return wl_tell_task_caption(scene->focus, row->id, namer);
    return wl_row_is_primary(row, &wl_cpu_row)
               ? wl_tell_cpu_caption(scene->focus, (int)row->id, namer)
               : (WlCaption){0};
}
