#include "incidents/query.h"

#include <glib/gi18n.h>

#include "focus.h"

void wl_query_init(WlQuery *query, WlDocument *document)
{
    const WlScene *scene = wl_document_scene(document);
    *query = (WlQuery){
        .trace = wl_trace_ref(scene->trace),
        .range = scene->selection.from == WL_NO_TIME ? WL_ALL_TIME : scene->selection,
        .kind = scene->kind,
        .chosen = g_array_new(FALSE, FALSE, sizeof(guint32)),
    };
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (row->kind == &wl_task_row && wl_scene_find_row(scene, row->kind, row->id) == row)
            g_array_append_val(query->chosen, row->id);
    }
}

void wl_query_clear(WlQuery *query)
{
    wl_trace_unref(query->trace);
    g_array_unref(query->chosen);
}

char *wl_query_scope_label(const WlQuery *query)
{
    if (query->range.from == WL_NO_TIME)
        return g_strdup(_("Whole trace"));
    return g_strdup_printf(_("Selection, %s"),
                           wl_duration_label(query->trace, wl_range_length(query->range), 3).text);
}

void wl_go_to_span(WlDocument *document, guint32 task, WlRange span, WlLatencyKind kind)
{
    const WlTrace *trace = wl_document_trace(document);
    g_autoptr(WlExplanation) focus = NULL;
    if (task != WL_NO_TASK && !wl_trace_task(trace, task)->is_idle && span.to > span.from) {
        WlHit hit = {.span = span, .task = task, .kind = kind, .is_explainable = TRUE};
        hit.is_wait =
            wl_wait_at_time(trace, wl_trace_task(trace, task), span.from, kind, &hit.wait) &&
            hit.wait.start == span.from && hit.wait.end == span.to;
        focus = wl_focus_of_hit(trace, &hit);
    }
    if (focus) {
        wl_document_go_to(document, focus);
        return;
    }
    if (task != WL_NO_TASK && !wl_trace_task(trace, task)->is_idle)
        wl_document_show_task(document, task);
    if (span.to > span.from)
        wl_document_set_view(document, wl_view_frame(trace, span));
    wl_document_select_event(document, wl_order_count_before(trace, span.from));
}
