#include "arrange.h"
#include "base/compare.h"
#include "document-private.h"
#include "landmarks.h"
#include "row-data.h"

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

void wl_document_prepare(const WlTrace *trace, WlLatencyKind kind)
{
    wl_latencies(trace, kind, WL_NO_TASK);
    table_of(trace, kind);
}

static void on_row_data(gpointer document)
{
    wl_scene_fit_heights(WL_DOCUMENT(document)->scene);
    wl_document_changed(document, WL_CHANGE_ROWS);
}

WlDocument *wl_document_new(WlScene *scene)
{
    WlDocument *self = g_object_new(WL_TYPE_DOCUMENT, NULL);
    self->scene = scene;
    scene->loader = wl_row_loader_new(on_row_data, self);
    if (g_variant_n_children(scene->filters) > 0)
        wl_document_run_filters(self);
    if (scene->focus)
        self->revealed_task = self->selected_task = scene->focus->subject.task;
    return self;
}

const WlTrace *wl_document_trace(WlDocument *self)
{
    return self->scene->trace;
}

const WlScene *wl_document_scene(WlDocument *self)
{
    return self->scene;
}

void wl_document_changed(WlDocument *self, WlChange what)
{
    g_signal_emit_by_name(self, "changed", what);
}

void wl_document_redraw(WlDocument *self)
{
    wl_document_changed(self, 0);
}

static WlChange move_view(WlDocument *self, WlRange view, gboolean glides)
{
    view = wl_view_clamp_within(wl_scene_whole(self->scene), view);
    if (view.from == self->scene->view.from && view.to == self->scene->view.to)
        return 0;
    wl_history_leave(&self->history, self->scene->view, glides);
    self->scene->view = view;
    return WL_CHANGE_VIEW;
}

void wl_document_set_view(WlDocument *self, WlRange view)
{
    if (move_view(self, view, FALSE))
        wl_document_changed(self, WL_CHANGE_VIEW);
}

gboolean wl_document_has_chosen_view(WlDocument *self)
{
    const WlScene *scene = self->scene;
    for (guint i = 0; i < scene->rows->len; i++)
        if (((const WlRow *)scene->rows->pdata[i])->kind == scene->kinds->task)
            return TRUE;
    return self->keeps_view || wl_scene_selected_row(scene) ||
           wl_range_length(scene->view) != wl_range_length(wl_scene_whole(scene));
}

void wl_document_keep_view(WlDocument *self)
{
    self->keeps_view = TRUE;
}

void wl_document_glide_view(WlDocument *self, WlRange view)
{
    if (move_view(self, view, TRUE))
        wl_document_changed(self, WL_CHANGE_VIEW);
}

gboolean wl_document_can_step_history(WlDocument *self, int direction)
{
    return wl_history_can_step(&self->history, direction);
}

void wl_document_step_history(WlDocument *self, int direction)
{
    WlRange view = wl_history_step(&self->history, self->scene->view, direction);
    self->scene->view = wl_view_clamp_within(wl_scene_whole(self->scene), view);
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
    WlRange extent = wl_scene_extent(self->scene);
    self->scene->marks[mark] = time == WL_NO_TIME ? time : CLAMP(time, extent.from, extent.to);
    wl_document_changed(self, WL_CHANGE_MARKS);
}

void wl_document_count_from_mark(WlDocument *self, gboolean counts)
{
    self->scene->counts_from_mark = counts;
    wl_document_changed(self, WL_CHANGE_MARKS);
}

void wl_document_set_plot(WlDocument *self, gboolean linear_axis, WlPlotsWhom whom)
{
    self->scene->linear_axis = linear_axis;
    self->scene->plots_victim = whom == WL_PLOTS_VICTIM && self->scene->focus;
    self->scene->plots_spans &= self->scene->plots_victim;
    if (whom != WL_PLOTS_VICTIM)
        self->scene->plots_chosen_only = whom == WL_PLOTS_CHOSEN;
    wl_document_changed(self, WL_CHANGE_PLOT);
}

void wl_document_set_hits(WlDocument *self, const WlEventSet *hits)
{
    WlEventSet *previous = self->scene->hits;
    self->scene->hits = hits ? wl_event_set_ref(hits) : NULL;
    g_clear_pointer(&previous, wl_event_set_unref);
    wl_document_redraw(self);
}

void wl_document_put_note(WlDocument *self, guint index, WlRange range, const char *text)
{
    if (index < self->scene->notes->len)
        g_array_remove_index(self->scene->notes, index);
    if (text)
        wl_notes_add(self->scene->notes, range, text);
    wl_document_changed(self, WL_CHANGE_NOTES);
}

static gpointer measure_kind(gpointer input, WlJob *job)
{
    KindRequest *request = input;
    wl_document_prepare(request->trace, request->kind);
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

void wl_document_set_focus(WlDocument *self, const WlExplanation *focus)
{
    wl_scene_set_focus(self->scene, focus);
    wl_document_changed(self, WL_CHANGE_FOCUS | WL_CHANGE_PLOT);
}

void wl_document_go_to(WlDocument *self, const WlExplanation *focus)
{
    wl_focus_stage(self->scene, focus);
    self->revealed_task = self->selected_task = focus->subject.task;
    wl_document_changed(self, WL_CHANGE_FOCUS | WL_CHANGE_PLOT | WL_CHANGE_ROWS | WL_CHANGE_REVEAL);
    wl_document_set_selection(self, WL_NO_RANGE);
    wl_document_set_view(self, wl_view_frame(self->scene->trace, wl_focus_range(focus)));
    wl_document_select_event_near(self, focus->subject.start, -1);
}

void wl_document_go_to_incident(WlDocument *self, const WlExplanation *focus)
{
    const WlSubject *subject = &focus->subject;
    if (wl_subject_is_latency(subject))
        wl_document_set_kind(self, subject->latency);
    self->scene->plots_spans = subject->kind == WL_SUBJECT_MARKER;
    self->scene->plots_victim = self->scene->plots_spans || wl_subject_is_latency(subject);
    wl_document_go_to(self, focus);
}

WL_DEFINE_ASCENDING(compare_times, WlPoint, time)

void wl_document_set_instances(WlDocument *self, GArray *points)
{
    g_array_sort(points, compare_times);
    g_clear_pointer(&self->scene->instances, g_array_unref);
    self->scene->instances = points->len ? g_array_ref(points) : NULL;
    wl_document_redraw(self);
}

static void put_cursor_on(WlDocument *self, WlListed event)
{
    WlListing all = wl_scene_listing(self->scene, NULL);
    self->selected_event = event;
    self->scene->cursor = event.ref.stream ? wl_listing_time_of(&all, event) : WL_NO_TIME;
    self->scene->cursor_cpu = event.ref.stream && event.source == 0 ? event.ref.stream->cpu : -1;
}

static void traces_changed(WlDocument *self, WlListed selected)
{
    put_cursor_on(self, selected);
    wl_document_changed(self, WL_CHANGE_TRACES | WL_CHANGE_VIEW | WL_CHANGE_ROWS | WL_CHANGE_EVENT);
}

gboolean wl_document_shift_trace(WlDocument *self, guint source, WlTime offset)
{
    if (!wl_scene_shift_trace(self->scene, source, offset))
        return FALSE;
    traces_changed(self, self->selected_event);
    return TRUE;
}

void wl_document_close_trace(WlDocument *self, guint source)
{
    /* Keeps it alive until the widgets have let go of its events. */
    g_autoptr(WlTrace) closed = wl_trace_ref(wl_scene_trace_of(self->scene, source));
    wl_row_loader_forget(self->scene->loader, closed);
    wl_scene_remove_trace(self->scene, source);
    traces_changed(self, self->selected_event.source == 0 ? self->selected_event : (WlListed){0});
    /* A filter may have named what only that trace had. */
    wl_document_run_filters(self);
}

static WlChange pan_to_cursor(WlDocument *self, gboolean glides)
{
    WlRange view = self->scene->view;
    WlTime cursor = self->scene->cursor;
    if (cursor >= view.from && cursor <= view.to)
        return 0;
    return move_view(self, wl_range_shift(view, cursor - wl_range_middle(view)), glides);
}

void wl_document_select_listed(WlDocument *self, WlListed event)
{
    const WlStream *stream = event.ref.stream;
    put_cursor_on(self, event);
    if (stream && event.source == 0) {
        const WlTask *task =
            wl_trace_task_at(self->scene->trace, wl_stream_pid(stream, event.ref.index),
                             stream->cpu, self->scene->cursor);
        if (task && !task->is_idle)
            self->selected_task = task->id;
    }
    wl_document_changed(self, WL_CHANGE_EVENT | (stream ? pan_to_cursor(self, TRUE) : 0));
}

void wl_document_select_event(WlDocument *self, guint64 row)
{
    const WlTrace *trace = self->scene->trace;
    WlListed event = {0};
    if (row < trace->n_events)
        wl_order_event_at(trace, NULL, row, &event.ref);
    wl_document_select_listed(self, event);
}

WlListed wl_document_selected_event(WlDocument *self)
{
    return self->selected_event;
}

static gboolean select_near(WlDocument *self, guint source, WlTime time, int cpu)
{
    WlEventRef nearest = wl_find_nearest_event(wl_scene_trace_of(self->scene, source),
                                               time - wl_scene_offset_of(self->scene, source), cpu);
    if (nearest.stream)
        put_cursor_on(self, (WlListed){source, nearest});
    return nearest.stream != NULL;
}

void wl_document_select_event_in(WlDocument *self, guint source, WlTime time, int cpu)
{
    if (select_near(self, source, time, cpu))
        wl_document_changed(self, WL_CHANGE_EVENT);
}

void wl_document_select_event_near(WlDocument *self, WlTime time, int cpu)
{
    wl_document_select_event_in(self, 0, time, cpu);
}

void wl_document_go_to_time(WlDocument *self, WlTime time, int cpu)
{
    select_near(self, 0, time, cpu);
    self->scene->cursor = time;
    wl_document_changed(self, WL_CHANGE_EVENT | pan_to_cursor(self, FALSE));
}

void wl_document_say(WlDocument *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(self->message);
    self->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wl_document_changed(self, WL_CHANGE_MESSAGE);
}

const char *wl_document_message(WlDocument *self)
{
    return self->message;
}

static void wl_document_finalize(GObject *object)
{
    WlDocument *self = WL_DOCUMENT(object);
    wl_background_cancel(&self->measuring);
    wl_background_cancel(&self->filtering);
    g_clear_pointer(&self->listed, wl_listing_free);
    g_ptr_array_unref(self->filter_errors);
    g_free(self->message);
    wl_row_loader_free(self->scene->loader);
    wl_scene_free(self->scene);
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
    self->revealed_task = self->selected_task = WL_NO_TASK;
    self->filter_errors = g_ptr_array_new_with_free_func(g_free);
}
