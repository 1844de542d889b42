/* The ranked list beside the timeline. When it first arrives, the worst incident is put in view. */
#include <glib/gi18n.h>

#include "background.h"
#include "incidents/incidents.h"
#include "incidents/pages.h"
#include "report/account.h"
#include "report/verdict.h"
#include "widgets/typed-time.h"
#include "widgets/widgets.h"

/* Making and laying out all entries at once would hold up a frame. */
#define ENTRIES_PER_FRAME 12

#define WL_TYPE_INCIDENTS_PAGE (wl_incidents_page_get_type())
G_DECLARE_FINAL_TYPE(WlIncidentsPage, wl_incidents_page, WL, INCIDENTS_PAGE, GtkBox)

struct _WlIncidentsPage {
    GtkBox parent;
    WlDocument *document;
    WlIncidents *incidents;
    WlBackground *finding;
    guint n_entries, filling;
    GtkLabel *verdict;
    GtkWidget *verdict_box, *healthy_icon;
    GtkListBox *list;
    GtkEditable *deadline;
};

G_DEFINE_FINAL_TYPE(WlIncidentsPage, wl_incidents_page, GTK_TYPE_BOX)

typedef struct {
    WlTrace *trace;
    WlIncidentOptions options;
} Search;

static void set_label(GtkBuilder *builder, const char *id, const char *text)
{
    GtkLabel *label = GTK_LABEL(gtk_builder_get_object(builder, id));
    gtk_label_set_text(label, text);
    gtk_widget_set_visible(GTK_WIDGET(label), *text != '\0');
}

static void add_entry(WlIncidentsPage *self, const WlIncident *incident)
{
    const WlExplanation *explanation = incident->explanation;
    const WlTask *victim =
        wl_trace_task(wl_document_trace(self->document), explanation->subject.task);
    guint others = incident->others->len;
    g_autofree char *more =
        g_strdup_printf(ngettext("%u more delay", "%u more delays", others), others);
    g_autofree char *what = wl_tell_what(explanation, NULL),
                    *headline =
                        wl_mark_if_inferred(explanation, wl_tell_headline(explanation, NULL));
    g_autofree char *detail = g_strjoin(" · ", what, others ? more : NULL, NULL);

    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(WL_RESOURCES "/incidents/incident-entry.ui");
    set_label(builder, "victim", victim->name);
    set_label(builder, "priority", wl_format_priority(explanation->priority).text);
    set_label(builder, "length", wl_explanation_length_label(explanation, 3).text);
    set_label(builder, "headline", headline);
    set_label(builder, "detail", detail);
    GtkWidget *entry = GTK_WIDGET(gtk_builder_get_object(builder, "entry"));
    if (incident->tier == WL_TIER_SYSTEM)
        gtk_widget_add_css_class(entry, "minor");
    gtk_list_box_append(self->list, entry);
}

static void add_entries(WlIncidentsPage *self, guint wanted)
{
    for (; self->n_entries < MIN(wanted, self->incidents->list->len); self->n_entries++)
        add_entry(self, wl_incident(self->incidents, self->n_entries));
}

static gboolean add_more_entries(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    WlIncidentsPage *self = WL_INCIDENTS_PAGE(widget);
    add_entries(self, self->n_entries + ENTRIES_PER_FRAME);
    if (self->n_entries == self->incidents->list->len)
        self->filling = 0;
    return self->filling != 0;
}

/* NULL past the last. */
static GtkListBoxRow *entry_at(WlIncidentsPage *self, guint index)
{
    if (self->incidents)
        add_entries(self, index + 1);
    return gtk_list_box_get_row_at_index(self->list, (int)index);
}

static void select_focused(WlIncidentsPage *self)
{
    const WlExplanation *focus = wl_document_scene(self->document)->focus;
    for (guint i = 0; focus && self->incidents && i < self->incidents->list->len; i++) {
        const WlSubject *subject = &wl_incident(self->incidents, i)->explanation->subject;
        if (subject->task == focus->subject.task && subject->end == focus->subject.end) {
            gtk_list_box_select_row(self->list, entry_at(self, i));
            return;
        }
    }
    gtk_list_box_unselect_all(self->list);
}

/* The view is left alone if the user, a session or the command line has already chosen one. */
static void show_worst(WlIncidentsPage *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    const WlIncidents *incidents = self->incidents;
    if (!incidents->worst || scene->focus)
        return;
    if (!wl_document_has_chosen_view(self->document) && !incidents->healthy &&
        incidents->list->len > 0)
        wl_document_go_to(self->document, incidents->worst);
    else
        wl_document_set_focus(self->document, incidents->worst);
}

static void show_incidents(gpointer owner, gpointer result)
{
    WlIncidentsPage *self = owner;
    g_autoptr(WlIncidents) previous = self->incidents;
    const WlIncidents *incidents = self->incidents = result;
    wl_list_box_clear(self->list);
    self->n_entries = 0;
    if (!self->filling)
        self->filling = gtk_widget_add_tick_callback(owner, add_more_entries, NULL, NULL);

    g_autofree char *verdict = wl_tell_verdict(incidents, NULL);
    gtk_label_set_text(self->verdict, verdict);
    gtk_widget_set_visible(self->verdict_box, incidents->healthy || incidents->list->len == 0 ||
                                                  incidents->n_uncertain > 0);
    gtk_widget_set_visible(self->healthy_icon, incidents->healthy);
    if (!previous)
        show_worst(self);
    select_focused(self);
}

static gpointer find(gpointer input, WlJob *job)
{
    Search *search = input;
    /* The first frame needs the cores more. */
    if (!wl_background_hold_back(search->trace->n_events, job))
        return NULL;
    WlIncidents *found = wl_find_incidents(search->trace, &search->options, job, NULL);
    /* Making a headline may read the stacks, and the main thread makes the headlines. */
    for (guint i = 0; found && i < found->list->len && wl_job_check(job, NULL); i++)
        wl_explanation_stack(wl_incident(found, i)->explanation, WL_STACK_OF_VICTIM);
    return found;
}

static void free_search(gpointer search)
{
    wl_trace_unref(((Search *)search)->trace);
    g_free(search);
}

static void refresh(WlIncidentsPage *self)
{
    static const WlWork work = {find, show_incidents, free_search,
                                (GDestroyNotify)wl_incidents_free};
    Search search = {.options = WL_DEFAULT_INCIDENT_OPTIONS};
    if (!wl_duration_entry_read(self->deadline, &search.options.deadline))
        return;
    search.trace = wl_trace_ref(wl_document_trace(self->document));
    wl_background_start(&self->finding, &work, g_memdup2(&search, sizeof search), self);
}

static void on_row_activated(WlIncidentsPage *self, GtkListBoxRow *row)
{
    const WlIncident *incident = wl_incident(self->incidents, gtk_list_box_row_get_index(row));
    wl_document_go_to(self->document, incident->explanation);
    gtk_list_box_select_row(self->list, row);
    /* The flame graph follows the incident too, so it may stay in front. */
    WlWorkspace *workspace = wl_workspace_of(GTK_WIDGET(self));
    GtkWidget *flame_graph = wl_workspace_page(workspace, WL_PAGE_FLAME_GRAPH);
    if (!flame_graph || !gtk_widget_get_mapped(flame_graph))
        wl_workspace_show_page(workspace, WL_PAGE_WHY);
}

void wl_incidents_page_step(GtkWidget *page, int direction)
{
    WlIncidentsPage *self = WL_INCIDENTS_PAGE(page);
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    row = entry_at(self, row ? MAX(gtk_list_box_row_get_index(row) + direction, 0) : 0);
    if (!row)
        return;
    on_row_activated(self, row);
    /* The list scrolls to its focused row. */
    if (gtk_widget_get_mapped(page))
        gtk_widget_grab_focus(GTK_WIDGET(row));
}

static void on_changed(WlIncidentsPage *self, WlChange what)
{
    if (what & WL_CHANGE_FOCUS)
        select_focused(self);
}

GtkWidget *wl_incidents_page_new(WlDocument *document)
{
    WlIncidentsPage *self = g_object_new(WL_TYPE_INCIDENTS_PAGE, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    refresh(self);
    return GTK_WIDGET(self);
}

static void wl_incidents_page_finalize(GObject *object)
{
    WlIncidentsPage *self = WL_INCIDENTS_PAGE(object);
    wl_background_cancel(&self->finding);
    g_clear_pointer(&self->incidents, wl_incidents_free);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_incidents_page_parent_class)->finalize(object);
}

static void wl_incidents_page_class_init(WlIncidentsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_incidents_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/incidents-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlIncidentsPage, verdict);
    gtk_widget_class_bind_template_child(widget_class, WlIncidentsPage, verdict_box);
    gtk_widget_class_bind_template_child(widget_class, WlIncidentsPage, healthy_icon);
    gtk_widget_class_bind_template_child(widget_class, WlIncidentsPage, list);
    gtk_widget_class_bind_template_child(widget_class, WlIncidentsPage, deadline);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
}

static void wl_incidents_page_init(WlIncidentsPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
