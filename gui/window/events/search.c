#include "events/search.h"

#include <glib/gi18n.h>

#include "background.h"
#include "events/filters.h"

struct _WlSearch {
    GObject parent;
    WlDocument *document;
    char *text;
    GError *error;
    WlPlace fault;
    WlBackground *running;
    int wanted_step; /* Asked for while running: 1, -1 or 0. */
};

G_DEFINE_FINAL_TYPE(WlSearch, wl_search, G_TYPE_OBJECT)

typedef struct {
    WlFilter *filter;
    WlEventSet *within, *hits;
    GError *error;
} Request;

static void free_request(gpointer data)
{
    Request *request = data;
    g_clear_pointer(&request->within, wl_event_set_unref);
    g_clear_pointer(&request->hits, wl_event_set_unref);
    g_clear_error(&request->error);
    wl_filter_free(request->filter);
    g_free(request);
}

static gpointer run(gpointer input, WlJob *job)
{
    Request *request = input;
    request->hits = wl_filter_run(request->filter, request->within, job, &request->error);
    return request;
}

static void show_hits(WlSearch *self, WlEventSet *hits)
{
    WlScene *scene = wl_document_scene(self->document);
    g_autoptr(WlEventSet) previous = scene->hits;
    scene->hits = hits;
    if (hits != previous)
        wl_document_changed(self->document, WL_CHANGE_PLOT);
    g_signal_emit_by_name(self, "changed");
}

static void finish(gpointer owner, gpointer result)
{
    WlSearch *self = owner;
    Request *request = result;
    self->error = g_steal_pointer(&request->error);
    show_hits(self, g_steal_pointer(&request->hits));
    if (self->wanted_step)
        wl_search_step(self, self->wanted_step > 0);
}

static void restart(WlSearch *self)
{
    static const WlWork work = {run, finish, free_request, NULL};
    wl_background_cancel(&self->running);
    g_clear_error(&self->error);
    self->fault = (WlPlace){0, 0};
    WlFilter *filter = self->text[strspn(self->text, " \t")]
                           ? wl_filter_parse(wl_document_trace(self->document), self->text,
                                             &self->fault, &self->error)
                           : NULL;
    if (filter) {
        const WlEventSet *listed = wl_filters_listed(wl_filters_of(self->document));
        Request request = {.filter = filter, .within = listed ? wl_event_set_ref(listed) : NULL};
        wl_background_start(&self->running, &work, g_memdup2(&request, sizeof request), self);
    }
    show_hits(self, NULL);
}

void wl_search_set_text(WlSearch *self, const char *text)
{
    if (g_str_equal(text, self->text))
        return;
    g_free(self->text);
    self->text = g_strdup(text);
    self->wanted_step = 0;
    restart(self);
}

static gboolean find_selected(WlSearch *self, WlEventRef *event)
{
    guint64 row = wl_document_selected_event(self->document);
    return row != WL_NO_ROW &&
           wl_order_event_at(wl_document_trace(self->document), NULL, row, event);
}

void wl_search_step(WlSearch *self, gboolean forward)
{
    const WlScene *scene = wl_document_scene(self->document);
    const WlTrace *trace = scene->trace;
    self->wanted_step = !self->running ? 0 : forward ? 1 : -1;
    guint64 count = scene->hits ? wl_event_set_count(scene->hits, trace) : 0, before;
    if (count == 0)
        return;
    WlEventRef event;
    if (scene->cursor >= scene->view.from && scene->cursor <= scene->view.to &&
        find_selected(self, &event))
        before = wl_order_row_in(trace, scene->hits, event) +
                 (forward && wl_event_set_has(scene->hits, event.stream, event.index));
    else
        before = wl_order_count_before_in(trace, scene->hits,
                                          forward ? scene->view.from : scene->view.to + 1);
    if (wl_order_event_at(trace, scene->hits, (before + count - !forward) % count, &event))
        wl_document_select_event(self->document, wl_order_row_of(trace, event));
}

gboolean wl_search_is_busy(WlSearch *self)
{
    return self->running != NULL;
}

const char *wl_search_error(WlSearch *self, WlPlace *place)
{
    *place = self->fault;
    return self->error ? self->error->message : NULL;
}

char *wl_search_tally(WlSearch *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    if (!scene->hits)
        return g_strdup("");
    guint64 count = wl_event_set_count(scene->hits, scene->trace);
    WlEventRef event;
    if (count == 0)
        return g_strdup(_("No matches"));
    if (!find_selected(self, &event) || !wl_event_set_has(scene->hits, event.stream, event.index))
        return g_strdup_printf(ngettext("%s match", "%s matches", count),
                               wl_format_count(count).text);
    return g_strdup_printf(
        _("%s of %s"), wl_format_count(wl_order_row_in(scene->trace, scene->hits, event) + 1).text,
        wl_format_count(count).text);
}

static void on_document_changed(WlSearch *self, WlChange what)
{
    if (what & WL_CHANGE_EVENT)
        g_signal_emit_by_name(self, "changed");
}

WlSearch *wl_search_new(WlDocument *document)
{
    WlSearch *self = g_object_new(WL_TYPE_SEARCH, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(wl_filters_of(document), "applied", G_CALLBACK(restart), self,
                            G_CONNECT_SWAPPED);
    return self;
}

static void wl_search_finalize(GObject *object)
{
    WlSearch *self = WL_SEARCH(object);
    wl_background_cancel(&self->running);
    g_clear_object(&self->document);
    g_clear_error(&self->error);
    g_free(self->text);
    G_OBJECT_CLASS(wl_search_parent_class)->finalize(object);
}

static void wl_search_class_init(WlSearchClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_search_finalize;
    g_signal_new("changed", WL_TYPE_SEARCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void wl_search_init(WlSearch *self)
{
    self->text = g_strdup("");
}
