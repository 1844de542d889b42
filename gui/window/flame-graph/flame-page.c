#include "flame-graph/flame-page.h"

#include <glib/gi18n.h>

#include "background.h"
#include "base/program.h"
#include "figures/flame-figure.h"
#include "flame-graph/flame-view.h"
#include "query.h"
#include "timeline/description.h"
#include "widgets/appearance.h"
#include "widgets/choosers.h"
#include "widgets/delivery.h"

/* As in the drop-down. */
enum {
    REACH_INCIDENT,
    REACH_TRACE,
};

struct _WlFlamePage {
    GtkBox parent;
    WlDocument *document;
    WlFlameKind kinds[WL_N_FLAME_KINDS]; /* Those on offer. */
    guint32 task;
    WlBackground *adding;
    gboolean stale;
    char *title;        /* Of the graph that is shown, */
    char *coming_title; /* and of the one being added up. */
    WlMaking making;    /* Of the file whose name is being chosen. */

    GtkDropDown *flame_kind, *flame_reach;
    GtkLabel *scope;
    GtkWidget *all_tasks, *spinner, *flame_export;
    WlFlameView *view;
};

G_DEFINE_FINAL_TYPE(WlFlamePage, wl_flame_page, GTK_TYPE_BOX)

typedef struct {
    WlTrace *trace;
    WlFlameKind kind;
    WlRange range;
    GArray *tasks;
} Request;

static gpointer add_up(gpointer input, WlJob *job)
{
    const Request *request = input;
    g_autoptr(WlSelection) tasks = wl_selection_of_ids(request->trace, request->tasks);
    return wl_flame_new(request->trace, request->kind, request->range, tasks, NULL, job);
}

static void set_busy(WlFlamePage *self, gboolean busy)
{
    gtk_widget_set_visible(self->spinner, busy);
    gtk_widget_set_sensitive(self->flame_export, !busy);
}

static void show_flame(gpointer owner, gpointer flame)
{
    WlFlamePage *self = owner;
    g_free(self->title);
    self->title = g_steal_pointer(&self->coming_title);
    wl_flame_view_take(self->view, flame);
    set_busy(self, FALSE);
}

static void free_request(gpointer request)
{
    wl_trace_unref(((Request *)request)->trace);
    g_array_unref(((Request *)request)->tasks);
    g_free(request);
}

/* Between the incident and the whole trace. A selection or a single task comes before both. */
static gboolean has_choice(WlFlamePage *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    return scene->focus && scene->selection.from == WL_NO_TIME && self->task == WL_NO_TASK;
}

static const WlExplanation *followed_incident(WlFlamePage *self)
{
    return has_choice(self) && gtk_drop_down_get_selected(self->flame_reach) == REACH_INCIDENT
               ? wl_document_scene(self->document)->focus
               : NULL;
}

static char *list_tasks(const Request *request)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < request->tasks->len; i++) {
        g_autofree char *title =
            wl_task_title(wl_trace_task(request->trace, g_array_index(request->tasks, guint32, i)));
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", title);
    }
    return g_string_free(list, list->len == 0);
}

static void show_scope(WlFlamePage *self, const Request *request)
{
    g_autofree char *when = followed_incident(self)
                                ? wl_describe_range(request->trace, request->range)
                                : wl_scope_label(request->trace, request->range);
    g_autofree char *who = list_tasks(request);
    g_autofree char *text = g_strjoin(" · ", when, who, NULL);
    /* The drop-down says "Whole trace" already. */
    gtk_label_set_text(self->scope, has_choice(self) && !who ? "" : text);
    gtk_widget_set_visible(GTK_WIDGET(self->flame_reach), has_choice(self));
    gtk_widget_set_visible(self->all_tasks, self->task != WL_NO_TASK);
    g_free(self->coming_title);
    self->coming_title = g_strjoin(" · ", wl_flame_label(request->kind), text, NULL);
}

static void add_participant(Request *request, guint32 task)
{
    if (task == WL_NO_TASK || wl_trace_task(request->trace, task)->is_idle)
        return;
    for (guint i = 0; i < request->tasks->len; i++)
        if (g_array_index(request->tasks, guint32, i) == task)
            return;
    g_array_append_val(request->tasks, task);
}

/* The same tasks get rows in the timeline. */
static void narrow_to_incident(Request *request, const WlExplanation *incident)
{
    request->range = wl_focus_range(incident);
    add_participant(request, incident->subject.task);
    for (guint i = 0; i < incident->chain->len; i++)
        add_participant(request, g_array_index(incident->chain, WlLink, i).task);
    add_participant(request, incident->culprit);
    if (incident->waker_kind == WL_WAKER_TASK)
        add_participant(request, incident->waker);
}

static Request *new_request(WlFlamePage *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    Request *request = g_new(Request, 1);
    *request = (Request){wl_trace_ref(scene->trace),
                         self->kinds[gtk_drop_down_get_selected(self->flame_kind)],
                         wl_scope_range(scene), g_array_new(FALSE, FALSE, sizeof(guint32))};
    if (self->task != WL_NO_TASK)
        g_array_append_val(request->tasks, self->task);
    else if (followed_incident(self))
        narrow_to_incident(request, followed_incident(self));
    return request;
}

static void refresh(WlFlamePage *self)
{
    static const WlWork work = {add_up, show_flame, free_request, (GDestroyNotify)wl_flame_unref};
    self->stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->stale)
        return;
    Request *request = new_request(self);
    show_scope(self, request);
    set_busy(self, TRUE);
    wl_background_start(&self->adding, &work, request, self);
}

void wl_flame_page_set_task(WlFlamePage *self, guint32 task)
{
    self->task = task;
    refresh(self);
}

static void on_all_tasks(WlFlamePage *self)
{
    wl_flame_page_set_task(self, WL_NO_TASK);
}

static void on_mapped(WlFlamePage *self)
{
    if (self->stale)
        refresh(self);
}

static void on_changed(WlFlamePage *self, WlChange what)
{
    /* A graph that the focus has no bearing on keeps its zoom. */
    gboolean choice_changed =
        has_choice(self) != gtk_widget_get_visible(GTK_WIDGET(self->flame_reach));
    if (what & WL_CHANGE_SELECTION ||
        (what & WL_CHANGE_FOCUS && (followed_incident(self) || choice_changed)))
        refresh(self);
}

typedef struct {
    WlFlame *flame;
    guint32 zoomed;
    char *title;
    const WlTheme *theme;
    Request *request;
} Order;

static void free_order(gpointer order)
{
    wl_flame_unref(((Order *)order)->flame);
    g_free(((Order *)order)->title);
    free_request(((Order *)order)->request);
    g_free(order);
}

static GBytes *make_figure(gconstpointer data, WlFormat format, GError **error)
{
    const Order *order = data;
    return wl_flame_encode(order->flame, order->zoomed, order->title, order->theme, format, error);
}

/* Made again, since the graph that is shown has translated names in it. */
static GBytes *make_folded(gconstpointer order, WlFormat format, GError **error)
{
    WlSpeech speech = wl_speech_begin_plain();
    WlFlame *flame = add_up(((const Order *)order)->request, NULL);
    char *lines = wl_flame_fold(flame);
    wl_flame_unref(flame);
    wl_speech_end(speech);
    return g_bytes_new_take(lines, strlen(lines));
}

static void write_file(gpointer owner, const char *path)
{
    WlFlamePage *self = owner;

    Order order = {wl_flame_ref(wl_flame_view_flame(self->view)), wl_flame_view_zoomed(self->view),
                   g_strdup(self->title), wl_current_theme(), new_request(self)};
    wl_deliver(owner, self->making, g_memdup2(&order, sizeof order), path);
}

static void export(GtkWidget *widget, const char *action, GVariant *ending)
{
    WlFlamePage *self = WL_FLAME_PAGE(widget);
    if (!wl_flame_view_flame(self->view))
        return;
    g_autofree char *name = g_strconcat("flame.", g_variant_get_string(ending, NULL), NULL);
    gboolean is_figure = wl_format_of_path(name, &self->making.format);
    self->making.make = is_figure ? make_figure : make_folded;
    self->making.free = free_order;
    wl_choose_file_to_save(GTK_WINDOW(gtk_widget_get_root(widget)),
                           is_figure ? _("Export the Flame Graph") : _("Save the Folded Stacks"),
                           name, write_file, self);
}

GtkWidget *wl_flame_page_new(WlDocument *document)
{
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    WlFlameKind kinds[WL_N_FLAME_KINDS];
    guint count = 0;
    for (WlFlameKind kind = 0; kind < WL_N_FLAME_KINDS; kind++) {
        if (wl_flame_is_available(wl_document_trace(document), kind)) {
            kinds[count++] = kind;
            gtk_string_list_append(titles, wl_flame_label(kind));
        }
    }
    if (count == 0)
        return NULL;
    WlFlamePage *self = g_object_new(WL_TYPE_FLAME_PAGE, NULL);
    self->document = g_object_ref(document);
    memcpy(self->kinds, kinds, count * sizeof *kinds);
    gtk_drop_down_set_model(self->flame_kind, G_LIST_MODEL(titles));
    self->stale = TRUE;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapped), NULL);
    return GTK_WIDGET(self);
}

static void wl_flame_page_dispose(GObject *object)
{
    wl_background_cancel(&WL_FLAME_PAGE(object)->adding);
    G_OBJECT_CLASS(wl_flame_page_parent_class)->dispose(object);
}

static void wl_flame_page_finalize(GObject *object)
{
    WlFlamePage *self = WL_FLAME_PAGE(object);
    g_clear_object(&self->document);
    g_free(self->title);
    g_free(self->coming_title);
    G_OBJECT_CLASS(wl_flame_page_parent_class)->finalize(object);
}

static void wl_flame_page_class_init(WlFlamePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_flame_page_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_flame_page_finalize;
    g_type_ensure(WL_TYPE_FLAME_VIEW);
    gtk_widget_class_install_action(widget_class, "flame.export", "s", export);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/flame-graph/flame-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, flame_kind);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, flame_reach);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, scope);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, all_tasks);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, spinner);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, flame_export);
    gtk_widget_class_bind_template_child(widget_class, WlFlamePage, view);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_all_tasks);
}

static void wl_flame_page_init(WlFlamePage *self)
{
    self->task = WL_NO_TASK;
    gtk_widget_init_template(GTK_WIDGET(self));
}
