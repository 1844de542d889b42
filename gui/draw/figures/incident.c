#include "figures/incident.h"

#include <glib/gi18n-lib.h>

#include "explain/tracer-subjects.h"
#include "focus.h"
#include "report/wording.h"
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
    return wl_row_is_primary(row, &wl_task_row) || wl_row_is_primary(row, &wl_tracer_row);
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

char *wl_incident_title(const WlTrace *trace, const WlExplanation *explanation)
{
    const WlSubject *subject = &explanation->subject;
    const char *name = wl_trace_task(trace, subject->task)->name, *why = explanation->headline;
    WlTime length = wl_explanation_length(explanation);
    WlTime allowed = subject->deadline ? subject->deadline : subject->usual;
    WlLabel took = wl_format_duration(length);
    if (subject->kind == WL_SUBJECT_WAIT && subject->latency == WL_LATENCY_TIMER)
        return g_strdup_printf(_("%s ran %s late: %s"), name, took.text, why);
    gboolean is_behind = explanation->cause <= WL_CAUSE_FAIR_SHARE;
    if (subject->kind == WL_SUBJECT_WAIT)
        return g_strdup_printf(is_behind ? _("%s waited %s %s") : _("%s waited %s to run: %s"),
                               name, took.text, why);
    if (subject->kind == WL_SUBJECT_TRACER && explanation->cause == WL_CAUSE_UNEXPLAINED)
        return g_strdup_printf(_("%s: %s on CPU %d"), explanation->what, took.text, subject->cpu);
    if (allowed > 0 && length > allowed)
        return g_strdup_printf(_("%s was %s late: %s"), name,
                               wl_format_duration(length - allowed).text, why);
    if (subject->kind == WL_SUBJECT_SLEEP)
        return g_strdup_printf(_("%s slept %s: %s"), name, took.text, why);
    return g_strdup_printf(_("%s took %s: %s"), name, took.text, why);
}

static const WlPart *longest_part_of(const WlExplanation *explanation, guint32 owner)
{
    for (guint i = 0; i < explanation->parts->len; i++)
        if (g_array_index(explanation->parts, WlPart, i).owner == owner)
            return &g_array_index(explanation->parts, WlPart, i);
    return NULL;
}

/* What held up the task of link `index`: the next link, or the most of its own time. */
static char *describe_delay(const WlTrace *trace, const WlExplanation *explanation, guint index,
                            guint32 task)
{
    const GArray *chain = explanation->chain;
    const WlLink *next = index + 1 < chain->len ? &g_array_index(chain, WlLink, index + 1) : NULL;
    const WlPart *part = longest_part_of(explanation, task);
    if (next && (next->role == WL_ROLE_HOLDER || longest_part_of(explanation, next->task))) {
        g_autofree char *who = wl_task_with_priority(trace, next->task, next->priority);
        return g_strdup_printf(_("cannot go on until %s wakes it"), who);
    }
    if (!part)
        return NULL;
    if (part->kind == WL_PART_TASK) {
        return g_strdup_printf(_("is ready, but %s has CPU %d"),
                               wl_task_in_words(trace, part->task), part->cpu);
    }
    if (part->kind == WL_PART_RUNNING)
        return g_strdup_printf(_("is busy for %s"), wl_format_duration(part->length).text);
    if (part->kind == WL_PART_ASLEEP || part->kind == WL_PART_BLOCKED)
        return g_strdup_printf(part->kind == WL_PART_ASLEEP ? _("sleeps for %s")
                                                            : _("is blocked for %s"),
                               wl_format_duration(part->length).text);
    return g_strdup(explanation->subject.kind == WL_SUBJECT_WAIT &&
                            explanation->subject.latency == WL_LATENCY_TIMER
                        ? _("is due to run, but does not get the CPU")
                        : _("does not get the CPU"));
}

static WlRowPart culprit_part(const WlTrace *trace, const WlExplanation *explanation)
{
    g_autofree char *who =
        wl_task_with_priority(trace, explanation->culprit, explanation->culprit_priority);
    WlRowPart told = {wl_role_label(WL_ROLE_CULPRIT), NULL, TRUE};
    for (guint i = 0; i < explanation->parts->len && !told.deed; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        if (part->task != explanation->culprit || part->cpu < 0)
            continue;
        WlLabel length = wl_format_duration(part->length);
        told.deed = part->on_several_cpus
                        ? g_strdup_printf(_("%s runs for %s of this time, on several CPUs"), who,
                                          length.text)
                        : g_strdup_printf(_("%s holds CPU %d for %s of this time"), who, part->cpu,
                                          length.text);
    }
    if (!told.deed)
        told.deed = g_steal_pointer(&who);
    return told;
}

static WlRowPart task_part(const WlTrace *trace, const WlExplanation *explanation, guint32 task)
{
    if (task == explanation->culprit && task != explanation->subject.task)
        return culprit_part(trace, explanation);
    for (guint i = 0; i < explanation->chain->len; i++) {
        const WlLink *link = &g_array_index(explanation->chain, WlLink, i);
        if (link->task != task)
            continue;
        g_autofree char *who = wl_task_with_priority(trace, task, link->priority);
        g_autofree char *delay = describe_delay(trace, explanation, i, task);
        return (WlRowPart){wl_role_label(link->role), g_strjoin(" ", who, delay, NULL), FALSE};
    }
    return (WlRowPart){0};
}

/* With no task to blame, the cause is written on the CPU where the time went. */
static WlRowPart cpu_part(const WlExplanation *explanation, int cpu)
{
    for (guint i = 0; explanation->culprit == WL_NO_TASK && i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        if (part->cause == explanation->cause && cpu == explanation->cpu)
            return (WlRowPart){
                explanation->cause == WL_CAUSE_UNEXPLAINED ? wl_cause_label(part->cause)
                                                           : _("Cause"),
                g_strdup_printf(_("%s: %s"), part->label, wl_format_duration(part->length).text),
                TRUE};
    }
    return (WlRowPart){0};
}

WlRowPart wl_incident_row_part(const WlScene *scene, const WlRow *row)
{
    if (is_bare_sample(scene->trace, scene->focus))
        return (WlRowPart){0};
    if (wl_row_is_primary(row, &wl_task_row))
        return task_part(scene->trace, scene->focus, row->id);
    return wl_row_is_primary(row, &wl_cpu_row) ? cpu_part(scene->focus, (int)row->id)
                                               : (WlRowPart){0};
}
