#include "figures/incident.h"

#include "explain/tracer-subjects.h"
#include "focus.h"
#include "row-kinds.h"

/* Of the incident's length, on each side. */
#define ROOM_DIVISOR 7

static gboolean was_long_boosted(const WlExplanation *explanation, guint32 task)
{
    for (guint i = 0; i < explanation->boosts->len; i++) {
        const WlBoost *boost = &g_array_index(explanation->boosts, WlBoost, i);
        if (boost->task == task &&
            boost->end - boost->start > wl_explanation_length(explanation) / 2)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_in_chain(const WlExplanation *explanation, guint32 task)
{
    for (guint i = 0; i < explanation->chain->len; i++)
        if (g_array_index(explanation->chain, WlLink, i).task == task)
            return TRUE;
    return task == explanation->subject.task || task == explanation->culprit;
}

static gboolean matters(const WlExplanation *explanation, const WlRow *row)
{
    if (g_str_equal(row->kind->name, "markers"))
        return explanation->subject.kind == WL_SUBJECT_MARKER &&
               row->id == explanation->subject.task;
    if (g_str_equal(row->kind->name, "boosts"))
        return is_in_chain(explanation, row->id) && was_long_boosted(explanation, row->id);
    if (g_str_equal(row->kind->name, "idle-state"))
        return explanation->main.kind == WL_PART_IDLE_EXIT;
    /* The tasks' own rows tell a short chain better. */
    if (row->kind == &wl_path_row)
        return explanation->main.depth > 1;
    return row->kind == &wl_task_row ? is_in_chain(explanation, row->id)
                                     : row->kind == &wl_tracer_row;
}

/* Whether what else the CPU did is part of the story. */
static gboolean is_about_cpu(const WlExplanation *explanation)
{
    WlPartKind kind = explanation->main.kind;
    return kind != WL_PART_RUNNING && kind != WL_PART_ASLEEP && kind != WL_PART_BLOCKED;
}

/* A tracer's sample that the scheduler's events do not account for has no victim or culprit. */
static gboolean is_bare_sample(const WlTrace *trace, const WlExplanation *explanation)
{
    return explanation->subject.kind == WL_SUBJECT_TRACER &&
           !wl_tracer_subject_is_placed(trace, &explanation->subject);
}

/* Those of its rows that are there already follow it. */
static void add_cpu(WlScene *scene, int cpu)
{
    guint count = scene->rows->len;
    wl_scene_add_row(scene, &wl_cpu_row, cpu);
    for (guint i = count; i-- > 0;)
        if (((const WlRow *)scene->rows->pdata[i])->kind->scope == WL_SCOPE_CPU)
            g_ptr_array_add(scene->rows, g_ptr_array_steal_index(scene->rows, i));
}

static void stage_cast(WlScene *scene, const WlExplanation *explanation)
{
    wl_focus_stage(scene, explanation);
    for (guint i = scene->rows->len; i-- > 0;)
        if (!matters(explanation, scene->rows->pdata[i]))
            g_ptr_array_remove_index(scene->rows, i);
    WlCaption reason = wl_tell_reason_caption(explanation);
    g_free(reason.deed);
    if (reason.role)
        wl_scene_add_row(scene, &wl_reason_row, 0);
    /* Beside a victim that is alone, it shows that nobody else was at fault. */
    if (explanation->cpu >= 0 &&
        (is_about_cpu(explanation) ||
         (explanation->chain->len < 2 && explanation->main.kind == WL_PART_RUNNING)))
        add_cpu(scene, explanation->cpu);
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
    /* A budget is spent before the delay that it causes. */
    WlTime lead = explanation->main.kind == WL_PART_THROTTLED ? 3 * room : room;
    scene->view = (WlRange){span.from - lead, span.to + room};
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
    if (row->kind == &wl_reason_row)
        return wl_tell_reason_caption(scene->focus);
    if (wl_row_is_primary(row, &wl_task_row))
        return wl_tell_task_caption(scene->focus, row->id, namer);
    return wl_row_is_primary(row, &wl_cpu_row)
               ? wl_tell_cpu_caption(scene->focus, (int)row->id, namer)
               : (WlCaption){0};
}
