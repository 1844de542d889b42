#include "events/search.h"

#include <glib/gi18n.h>

#include "background.h"

#include "widgets/widgets.h"

struct _WlSearch {
    GObject parent;
    WlDocument *document;
    char *text;
    GError *error;
    WlPlace fault;
    WlListing *hits; /* NULL while there are no results. */
    WlBackground *running;
    int wanted_step; /* Asked for while running: 1, -1 or 0. */
};

G_DEFINE_FINAL_TYPE(WlSearch, wl_search, G_TYPE_OBJECT)

typedef struct {
    GPtrArray *filter;
    WlListing *events;
    GError *error;
    guint64 n_events;
} Request;

static void free_request(gpointer data)
{
    Request *request = data;
    g_clear_pointer(&request->events, wl_listing_free);
    g_clear_error(&request->error);
    g_ptr_array_unref(request->filter);
    g_free(request);
}

static gpointer run(gpointer input, WlJob *job)
{
    Request *request = input;
    /* The user may still be typing. */
    if (wl_background_hold_back(request->n_events, job))
        wl_listing_narrow(request->events, request->filter, job, &request->error);
    return request;
}

/* Takes `hits`. */
static void show_hits(WlSearch *self, WlListing *hits)
{
    g_autoptr(WlListing) previous = self->hits;
    self->hits = hits;

    if (hits != previous)
        wl_document_set_hits(self->document, hits ? hits->parts[0].events : NULL);
    g_signal_emit_by_name(self, "changed");
}

static void finish(gpointer owner, gpointer result)
{
    WlSearch *self = owner;
    Request *request = result;
    self->error = g_steal_pointer(&request->error);
    show_hits(self, self->error ? NULL : g_steal_pointer(&request->events));
    if (self->wanted_step)
        wl_search_step(self, self->wanted_step > 0);
}

static void restart(WlSearch *self)
{
    static const WlWork work = {run, finish, free_request, NULL};
    wl_background_cancel(&self->running);
    g_clear_error(&self->error);
    self->fault = (WlPlace){0, 0};
    WlListing listed = wl_document_listed(self->document);
    GPtrArray *filter =
        self->text[strspn(self->text, " \t")]
            ? wl_listing_parse_filter(&listed, self->text, &self->fault, &self->error)
            : NULL;
    if (filter) {
        Request request = {.filter = filter,
                           .events = wl_listing_copy(&listed),
                           .n_events = wl_document_trace(self->document)->n_events};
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

static WlListing hits_of(WlSearch *self)
{
    return wl_scene_listing(wl_document_scene(self->document), self->hits);
}

gboolean wl_search_has_found(WlSearch *self, WlListed event)
{
    WlListing hits = hits_of(self);
    return self->hits && event.ref.stream && wl_listing_has(&hits, event);
}

void wl_search_step(WlSearch *self, gboolean forward)
{
    const WlScene *scene = wl_document_scene(self->document);
    WlListing hits = hits_of(self);
    self->wanted_step = !self->running ? 0 : forward ? 1 : -1;
    guint64 count = self->hits ? wl_listing_count(&hits) : 0, before;
    if (count == 0)
        return;
    WlListed event = wl_document_selected_event(self->document);
    if (event.ref.stream && scene->cursor >= scene->view.from && scene->cursor <= scene->view.to)
        before = wl_listing_line_of(&hits, event) + (forward && wl_listing_has(&hits, event));
    else
        before = wl_listing_count_before(&hits, forward ? scene->view.from : scene->view.to + 1);
    wl_document_select_listed(self->document,
                              wl_listing_event_at(&hits, (before + count - !forward) % count));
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
    if (!self->hits)
        return g_strdup("");
    WlListing hits = hits_of(self);
    WlListed event = wl_document_selected_event(self->document);
    guint64 count = wl_listing_count(&hits);
    if (count == 0)
        return g_strdup(_("No matches"));
    if (!wl_search_has_found(self, event))
        return g_strdup_printf(ngettext("%s match", "%s matches", count),
                               wl_format_count(count).text);
    return g_strdup_printf(C_("place among the matches", "%s of %s"),
                           wl_format_count(wl_listing_line_of(&hits, event) + 1).text,
                           wl_format_count(count).text);
}

static void on_document_changed(WlSearch *self, WlChange what)
{
    if (what & WL_CHANGE_LISTED)
        restart(self);
    if (what & WL_CHANGE_EVENT)
        g_signal_emit_by_name(self, "changed");
}

WlSearch *wl_search_new(WlDocument *document)
{
    WlSearch *self = g_object_new(WL_TYPE_SEARCH, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                            G_CONNECT_SWAPPED);

    return self;
}

static void wl_search_finalize(GObject *object)
{
    WlSearch *self = WL_SEARCH(object);
    wl_background_cancel(&self->running);
    g_clear_pointer(&self->hits, wl_listing_free);
    g_clear_object(&self->document);
    g_clear_error(&self->error);
    g_free(self->text);
    G_OBJECT_CLASS(wl_search_parent_class)->finalize(object);
}

static void wl_search_class_init(WlSearchClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_search_finalize;
    wl_class_add_signal(class, "changed");
}

static void wl_search_init(WlSearch *self)
{
    self->text = g_strdup("");
}
