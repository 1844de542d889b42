#include "incidents/visit.h"

#include "background.h"
#include "focus.h"

typedef struct {
    WlTrace *trace;
    WlHit hit;
    WlExplanation *focus;
    WlSubject incident; /* In place of the hit, if it has an end. */
} Visit;

static void free_visit(gpointer data)
{
    Visit *visit = data;
    wl_trace_unref(visit->trace);
    g_clear_pointer(&visit->focus, wl_explanation_unref);
    g_free(visit);
}

static gpointer explain(gpointer input, WlJob *job)
{
    Visit *visit = input;
    WlHit *hit = &visit->hit;
    if (visit->incident.end) {
        visit->focus = wl_explain(visit->trace, &visit->incident);
        return visit;
    }
    hit->is_wait = wl_wait_at_time(visit->trace, wl_trace_task(visit->trace, hit->task),
                                   hit->span.from, hit->kind, &hit->wait) &&
                   hit->wait.start == hit->span.from && hit->wait.end == hit->span.to;
    visit->focus = wl_focus_of_hit(visit->trace, hit);
    return visit;
}

static void show_span(WlDocument *document, guint32 task, WlRange span)
{
    const WlTrace *trace = wl_document_trace(document);
    if (task != WL_NO_TASK)
        wl_document_show_task(document, task);
    if (span.to > span.from)
        wl_document_set_view(document, wl_view_frame(trace, span));
    wl_document_select_event(document, wl_order_count_before(trace, span.from));
}

static void arrive(gpointer document, gpointer result)
{
    const Visit *visit = result;
    if (visit->incident.end)
        wl_document_go_to_incident(document, visit->focus);
    else if (visit->focus)
        wl_document_go_to(document, visit->focus);
    else
        show_span(document, visit->hit.task, visit->hit.span);
}

static void free_slot(gpointer slot)
{
    wl_background_cancel(slot);
    g_free(slot);
}

static const WlWork work = {explain, arrive, free_visit, NULL};

static WlBackground **empty_slot(WlDocument *document)
{
    WlBackground **slot = g_object_get_data(G_OBJECT(document), "visit");
    if (!slot)
        g_object_set_data_full(G_OBJECT(document), "visit", slot = g_new0(WlBackground *, 1),
                               free_slot);
    wl_background_cancel(slot);
    return slot;
}

void wl_go_to_instance(WlDocument *document, const WlInstance *instance)
{
    Visit visit = {0};
    if (!wl_instance_find(instance, wl_document_trace(document), &visit.incident))
        return;
    visit.trace = wl_trace_ref(wl_document_trace(document));
    wl_background_start(empty_slot(document), &work, g_memdup2(&visit, sizeof visit), document);
}

void wl_go_to_span(WlDocument *document, guint32 task, WlRange span, WlLatencyKind kind)
{
    WlBackground **slot = empty_slot(document);
    const WlTrace *trace = wl_document_trace(document);
    if (task != WL_NO_TASK && wl_trace_task(trace, task)->is_idle)
        task = WL_NO_TASK;
    if (task == WL_NO_TASK || span.to <= span.from) {
        show_span(document, task, span);
        return;
    }
    Visit visit = {.trace = wl_trace_ref(trace),
                   .hit = {.span = span, .task = task, .kind = kind, .is_explainable = TRUE}};
    wl_background_start(slot, &work, g_memdup2(&visit, sizeof visit), document);
}
