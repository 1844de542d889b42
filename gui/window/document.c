#include "document.h"

#include "background.h"
#include "focus.h"

struct _WlDocument {
    GObject parent;
    WlScene *scene;
    guint64 selected_event;
    guint32 revealed_task;
    WlBackground *measuring;
};

G_DEFINE_FINAL_TYPE(WlDocument, wl_document, G_TYPE_OBJECT)

typedef struct {
    WlTrace *trace;
    WlLatencyKind kind;
} KindRequest;

static gpointer make_table(const WlTrace *trace, guint kind)
{
    return wl_latency_table(trace, kind, WL_ALL_TIME);
}

static const GArray *table_of(const WlTrace *trace, WlLatencyKind kind)
{
    static const WlDerived derived = {make_table, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, kind);
}

static void prepare_part(guint index, gpointer data)
{
    const WlTrace *trace = data;
    if (index == 0)
        wl_scene_prepare(trace);
    else if (index == 1)
        wl_symbols_find(trace->symbols, 0);
    else
        table_of(trace, WL_LATENCY_WAKEUP);
}

void wl_document_prepare(const WlTrace *trace)
{
    wl_parallel_for(3, prepare_part, (gpointer)trace);
}

WlDocument *wl_document_new(const WlTrace *trace, const GArray *cpus)
{
    WlDocument *self = g_object_new(WL_TYPE_DOCUMENT, NULL);
    self->scene = wl_scene_new(trace);
    wl_scene_add_default_rows(self->scene, cpus);
    return self;
}

const WlTrace *wl_document_trace(WlDocument *self)
{
    return self->scene->trace;
}

WlScene *wl_document_scene(WlDocument *self)
{
    return self->scene;
}

void wl_document_changed(WlDocument *self, WlChange what)
{
    g_signal_emit_by_name(self, "changed", what);
}

void wl_document_set_view(WlDocument *self, WlRange view)
{
    view = wl_view_clamp(self->scene->trace, view);
    if (view.from == self->scene->view.from && view.to == self->scene->view.to)
        return;
    self->scene->view = view;
    wl_document_changed(self, WL_CHANGE_VIEW);
}

void wl_document_set_selection(WlDocument *self, WlRange selection)
{
    const WlTrace *trace = self->scene->trace;
    WlRange inside = {MAX(selection.from, trace->start), MIN(selection.to, trace->end)};
    self->scene->selection = inside.from < inside.to ? inside : WL_NO_RANGE;
    wl_document_changed(self, WL_CHANGE_SELECTION);
}

void wl_document_set_mark(WlDocument *self, guint mark, WlTime time)
{
    const WlTrace *trace = self->scene->trace;
    self->scene->marks[mark] = time == WL_NO_TIME ? time : CLAMP(time, trace->start, trace->end);
    wl_document_changed(self, WL_CHANGE_MARKS);
}

static gpointer measure_kind(gpointer input, WlJob *job)
{
    KindRequest *request = input;
    wl_latencies(request->trace, request->kind, WL_NO_TASK);
    table_of(request->trace, request->kind);
    return request;
}

static void apply_kind(gpointer owner, gpointer result)
{
    WlDocument *self = owner;
    self->scene->kind = ((KindRequest *)result)->kind;
    wl_document_changed(self, WL_CHANGE_KIND);
}

static void free_kind_request(gpointer request)
{
    wl_trace_unref(((KindRequest *)request)->trace);
    g_free(request);
}

void wl_document_set_kind(WlDocument *self, WlLatencyKind kind)
{
    static const WlWork work = {measure_kind, apply_kind, free_kind_request, NULL};
    wl_background_cancel(&self->measuring);
    if (kind == self->scene->kind)
        return;
    KindRequest request = {wl_trace_ref(self->scene->trace), kind};
    wl_background_start(&self->measuring, &work, g_memdup2(&request, sizeof request), self);
}

const GArray *wl_document_latency_table(WlDocument *self)
{
    return table_of(self->scene->trace, self->scene->kind);
}

gboolean wl_document_has_task_row(WlDocument *self, guint32 task)
{
    return wl_scene_find_row(self->scene, &wl_task_row, task) != NULL;
}

void wl_document_show_task(WlDocument *self, guint32 task)
{
    wl_scene_add_task(self->scene, task);
    self->revealed_task = task;
    wl_document_changed(self, WL_CHANGE_ROWS | WL_CHANGE_REVEAL);
}

void wl_document_hide_task(WlDocument *self, guint32 task)
{
    wl_scene_remove_task(self->scene, task);
    wl_document_changed(self, WL_CHANGE_ROWS);
}

guint32 wl_document_revealed_task(WlDocument *self)
{
    return self->revealed_task;
}

void wl_document_set_focus(WlDocument *self, const WlExplanation *focus)
{
    wl_scene_set_focus(self->scene, focus);
    wl_document_changed(self, WL_CHANGE_FOCUS);
}

void wl_document_go_to(WlDocument *self, const WlExplanation *focus)
{
    wl_focus_stage(self->scene, focus);
    self->revealed_task = focus->subject.task;
    wl_document_changed(self, WL_CHANGE_FOCUS | WL_CHANGE_ROWS | WL_CHANGE_REVEAL);
    wl_document_set_selection(self, WL_NO_RANGE);
    wl_document_set_view(self, wl_view_frame(self->scene->trace, wl_focus_range(focus)));
    wl_document_select_event_near(self, focus->subject.start, -1);
}

static void select_ref(WlDocument *self, WlEventRef event, guint64 row)
{
    self->selected_event = row;
    self->scene->cursor = wl_stream_time(event.stream, event.index);
    self->scene->cursor_cpu = event.stream->cpu;
}

void wl_document_select_event(WlDocument *self, guint64 row)
{
    WlScene *scene = self->scene;
    g_autoptr(WlCursor) cursor = wl_cursor_new(scene->trace, MIN(row, scene->trace->n_events));
    WlEventRef event;
    WlChange what = WL_CHANGE_EVENT;
    if (!wl_cursor_next(cursor, &event)) {
        self->selected_event = WL_NO_ROW;
        scene->cursor = WL_NO_TIME;
    } else {
        select_ref(self, event, row);
        if (scene->cursor < scene->view.from || scene->cursor > scene->view.to) {
            scene->view = wl_view_pan(scene->trace, scene->view,
                                      scene->cursor - wl_range_middle(scene->view));
            what |= WL_CHANGE_VIEW;
        }
    }
    wl_document_changed(self, what);
}

guint64 wl_document_selected_event(WlDocument *self)
{
    return self->selected_event;
}

void wl_document_select_event_near(WlDocument *self, WlTime time, int cpu)
{
    const WlTrace *trace = self->scene->trace;
    const GPtrArray *streams = cpu < 0 ? trace->streams : trace->cpus[cpu].streams;
    WlEventRef nearest = {0};
    WlTime least = G_MAXINT64;
    for (guint s = 0; s < streams->len; s++) {
        const WlStream *stream = streams->pdata[s];
        guint32 after = wl_stream_count_before(stream, time, 0);
        for (guint32 i = after - (after > 0); i <= after && i < stream->length; i++) {
            WlTime distance = ABS(wl_stream_time(stream, i) - time);
            if (distance < least) {
                least = distance;
                nearest = (WlEventRef){stream, i};
            }
        }
    }
    if (!nearest.stream)
        return;
    select_ref(self, nearest, wl_order_row_of(trace, nearest));
    wl_document_changed(self, WL_CHANGE_EVENT);
}

static void wl_document_finalize(GObject *object)
{
    WlDocument *self = WL_DOCUMENT(object);
    wl_background_cancel(&self->measuring);
    g_clear_pointer(&self->scene, wl_scene_free);
    G_OBJECT_CLASS(wl_document_parent_class)->finalize(object);
}

static void wl_document_class_init(WlDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_document_finalize;
    g_signal_new("changed", WL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_UINT);
}

static void wl_document_init(WlDocument *self)
{
    self->selected_event = WL_NO_ROW;
    self->revealed_task = WL_NO_TASK;
}
