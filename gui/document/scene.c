#include "scene.h"

#include "base/compare.h"

static void clear_note(gpointer note)
{
    g_free(((WlNote *)note)->text);
}

GArray *wl_notes_copy(const GArray *notes)
{
    GArray *copy = g_array_new(FALSE, FALSE, sizeof(WlNote));
    g_array_set_clear_func(copy, clear_note);
    for (guint i = 0; notes && i < notes->len; i++) {
        const WlNote *note = &g_array_index(notes, WlNote, i);
        wl_notes_add(copy, note->range, note->text);
    }
    return copy;
}

/* How many start at `time` or before. */
static guint count_notes_until(const GArray *notes, WlTime time)
{
    return WL_BISECT(i, 0, notes->len, g_array_index(notes, WlNote, i).range.from <= time);
}

void wl_notes_add(GArray *notes, WlRange range, const char *text)
{
    g_array_insert_vals(notes, count_notes_until(notes, range.from),
                        &(WlNote){range, g_strdup(text)}, 1);
}

gboolean wl_notes_have(const GArray *notes, const WlNote *note)
{
    for (guint i = count_notes_until(notes, note->range.from); i-- > 0;) {
        const WlNote *other = &g_array_index(notes, WlNote, i);
        if (other->range.from != note->range.from)
            break;
        if (other->range.to == note->range.to && g_str_equal(other->text, note->text))
            return TRUE;
    }
    return FALSE;
}

static void clear_trace(gpointer data)
{
    WlSceneTrace *source = data;
    g_clear_pointer(&source->filter, wl_event_set_unref);
    g_strfreev(source->overlays);
    wl_trace_unref(source->trace);
}

WlScene *wl_scene_new(const WlRowKinds *kinds, const WlTrace *trace, GStrv overlays)
{
    WlScene *scene = g_new(WlScene, 1);
    *scene = (WlScene){
        .traces = g_array_new(FALSE, FALSE, sizeof(WlSceneTrace)),
        .trace = (WlTrace *)trace,
        .view = wl_view_whole(trace),
        .kinds = kinds,
        .rows = g_ptr_array_new_with_free_func(g_free),
        .selection = WL_NO_RANGE,
        .marks = {WL_NO_TIME, WL_NO_TIME},
        .cursor = WL_NO_TIME,
        .notes = wl_notes_copy(NULL),
        .filters = g_variant_ref_sink(g_variant_new("a(ss)", NULL)),
    };
    g_array_set_clear_func(scene->traces, clear_trace);
    wl_scene_add_trace(scene, trace, overlays);
    /* Without wake-ups, preemption is the latency that can be shown. */
    if (wl_latency_advice(trace, WL_LATENCY_WAKEUP) &&
        !wl_latency_advice(trace, WL_LATENCY_PREEMPT))
        scene->kind = WL_LATENCY_PREEMPT;
    return scene;
}

WlScene *wl_scene_copy(const WlScene *scene)
{
    WlScene *copy = g_memdup2(scene, sizeof *scene);
    copy->traces = g_array_copy(scene->traces);
    g_array_set_clear_func(copy->traces, clear_trace);
    for (guint i = 0; i < copy->traces->len; i++) {
        WlSceneTrace *source = wl_scene_source(copy, i);
        wl_trace_ref(source->trace);
        source->overlays = g_strdupv(source->overlays);
        source->filter = source->filter ? wl_event_set_ref(source->filter) : NULL;
    }
    copy->rows = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < scene->rows->len; i++)
        g_ptr_array_add(copy->rows, g_memdup2(scene->rows->pdata[i], sizeof(WlRow)));
    copy->loader = NULL;
    copy->awaits_loader = FALSE;
    copy->notes = wl_notes_copy(scene->notes);
    copy->focus = scene->focus ? wl_explanation_ref(scene->focus) : NULL;
    copy->instances = scene->instances ? g_array_ref(scene->instances) : NULL;
    g_variant_ref(copy->filters);
    copy->hits = scene->hits ? wl_event_set_ref(scene->hits) : NULL;
    return copy;
}

WlScene *wl_scene_copy_bare(const WlScene *scene)
{
    WlScene *copy = wl_scene_new(scene->kinds, scene->trace, wl_scene_source(scene, 0)->overlays);
    for (guint i = 1; i < scene->traces->len; i++) {
        const WlSceneTrace *source = wl_scene_source(scene, i);
        wl_scene_add_trace(copy, source->trace, source->overlays);
        wl_scene_shift_trace(copy, i, source->offset);
    }
    g_array_unref(copy->notes);
    copy->notes = wl_notes_copy(scene->notes);
    return copy;
}

void wl_scene_free(WlScene *scene)
{
    g_clear_pointer(&scene->focus, wl_explanation_unref);
    g_clear_pointer(&scene->hits, wl_event_set_unref);
    g_clear_pointer(&scene->instances, g_array_unref);
    g_variant_unref(scene->filters);
    g_array_unref(scene->notes);
    g_ptr_array_unref(scene->rows);
    g_array_unref(scene->traces);
    g_free(scene);
}

void wl_scene_set_focus(WlScene *scene, const WlExplanation *focus)
{
    WlExplanation *previous = scene->focus;
    scene->focus = focus ? wl_explanation_ref(focus) : NULL;
    scene->plots_victim &= focus != NULL;
    scene->plots_spans &= focus && focus->subject.kind == WL_SUBJECT_MARKER;
    g_clear_pointer(&previous, wl_explanation_unref);
}

GArray *wl_scene_plotted_tasks(const WlScene *scene)
{
    GArray *tasks = g_array_new(FALSE, FALSE, sizeof(guint32));
    if (scene->plots_victim)
        return g_array_append_val(tasks, scene->focus->subject.task);
    for (guint i = 0; scene->plots_chosen_only && i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, scene->kinds->task))
            g_array_append_val(tasks, row->id);
    }
    return tasks;
}

WlRange wl_focus_range(const WlExplanation *focus)
{
    return focus ? (WlRange){focus->subject.start, focus->subject.end} : WL_NO_RANGE;
}

void wl_scene_set_filters(WlScene *scene, GVariant *filters)
{
    GVariant *previous = scene->filters;
    scene->filters = g_variant_ref_sink(filters);
    g_variant_unref(previous);
}
