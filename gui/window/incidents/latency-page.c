/* Latencies, periods or marker spans as a chart, for the selection or else the whole trace. */

#include "background.h"
#include "charts/chart-view.h"
#include "incidents/chart-request.h"
#include "incidents/pages.h"
#include "incidents/visit.h"
#include "latency/samples.h"
#include "widgets/typed-time.h"

/* The drop-down lists the latency kinds, then periods, then markers. */
#define PERIODS WL_N_LATENCY_KINDS
#define MOST_MARKERS 200

#define WL_TYPE_LATENCY_PAGE (wl_latency_page_get_type())
G_DECLARE_FINAL_TYPE(WlLatencyPage, wl_latency_page, WL, LATENCY_PAGE, GtkBox)

struct _WlLatencyPage {
    GtkBox parent;
    WlDocument *document;
    WlBackground *charting;
    GArray *markers; /* WlName; NULL until the page is first shown. */
    gboolean stale;
    GtkDropDown *quantity, *whose, *split, *style, *scale;
    GtkEditable *threshold;
    GtkLabel *scope;
    WlChartView *chart;
};

G_DEFINE_FINAL_TYPE(WlLatencyPage, wl_latency_page, GTK_TYPE_BOX)

static gpointer make_chart(gpointer request, WlJob *job)
{
    return wl_chart_request_run(request);
}

static void show_chart(gpointer owner, gpointer result)
{
    WlLatencyPage *self = owner;
    g_autoptr(WlChart) chart = result;
    wl_chart_view_set_chart(self->chart, wl_document_trace(self->document), chart);
}

static void free_request(gpointer request)
{
    wl_query_clear(&((WlChartRequest *)request)->query);
    g_free(request);
}

static void refresh(WlLatencyPage *self)
{
    static const WlWork work = {make_chart, show_chart, free_request,
                                (GDestroyNotify)wl_chart_unref};
    self->stale = !self->markers || !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->stale)
        return;
    guint quantity = gtk_drop_down_get_selected(self->quantity);
    WlChartRequest *request = g_new0(WlChartRequest, 1);
    wl_query_init(&request->query, self->document);
    request->chosen_only = gtk_drop_down_get_selected(self->whose) == 1;
    request->split = gtk_drop_down_get_selected(self->split);
    request->plotted = quantity < PERIODS    ? WL_PLOT_LATENCY
                       : quantity == PERIODS ? WL_PLOT_PERIODS
                                             : WL_PLOT_MARKER;
    if (request->plotted == WL_PLOT_LATENCY)
        request->query.kind = quantity;
    if (request->plotted == WL_PLOT_MARKER)
        request->marker = g_array_index(self->markers, WlName, quantity - PERIODS - 1);

    g_autofree char *scope = wl_scope_label(request->query.trace, request->query.range);
    gtk_label_set_text(self->scope, scope);
    wl_background_start(&self->charting, &work, request, self);
}

static void list_quantities(WlLatencyPage *self)
{
    const WlTrace *trace = wl_document_trace(self->document);
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    for (guint kind = 0; kind < WL_N_LATENCY_KINDS; kind++)
        gtk_string_list_take(titles, wl_plotted_title(trace, WL_PLOT_LATENCY, kind, 0));
    gtk_string_list_take(titles, wl_plotted_title(trace, WL_PLOT_PERIODS, 0, 0));

    GArray *markers = g_array_new(FALSE, FALSE, sizeof(WlName));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GArray *kinds = wl_marker_kinds(trace);
    guint chosen = wl_document_scene(self->document)->kind;
    guint64 most = 0;
    for (guint i = 0; i < kinds->len && markers->len < MOST_MARKERS; i++) {
        WlName name = g_array_index(kinds, WlMarkerKind, i).name;
        if (name == WL_NO_NAME || !g_hash_table_add(seen, GUINT_TO_POINTER(name)))
            continue;
        g_array_append_val(markers, name);
        /* Without switches there are no latencies, so the commonest marker is shown first. */
        guint64 count = g_array_index(kinds, WlMarkerKind, i).count;
        if (!(trace->contents & WL_HAS_SWITCH) && count > most) {
            most = count;
            chosen = PERIODS + markers->len;
        }
        gtk_string_list_take(titles, wl_plotted_title(trace, WL_PLOT_MARKER, 0, name));
    }
    gtk_drop_down_set_model(self->quantity, G_LIST_MODEL(titles));
    gtk_drop_down_set_selected(self->quantity, chosen);
    self->markers = markers;
}

static void update_look(WlLatencyPage *self)
{
    if (!self->document)
        return;
    WlChartLook look = {gtk_drop_down_get_selected(self->style),
                        gtk_drop_down_get_selected(self->scale) == 1, 0};
    wl_duration_entry_read(self->threshold, &look.threshold);
    gtk_widget_set_sensitive(GTK_WIDGET(self->scale), look.style != WL_CHART_TAIL);
    wl_chart_view_set_look(self->chart, look);
}

static void on_mapped(WlLatencyPage *self)
{
    if (!self->markers)
        list_quantities(self);
    if (self->stale)
        refresh(self);
}

static void on_picked(WlLatencyPage *self, const WlPoint *sample)
{
    guint quantity = gtk_drop_down_get_selected(self->quantity);
    wl_go_to_span(self->document, sample->task,
                  (WlRange){sample->time, sample->time + sample->value},
                  quantity < PERIODS ? quantity : WL_LATENCY_WAKEUP);
}

static void on_export(WlLatencyPage *self)
{
    wl_chart_view_export(self->chart);
}

static void on_changed(WlLatencyPage *self, WlChange what)
{
    if (what & WL_CHANGE_KIND && self->markers &&
        gtk_drop_down_get_selected(self->quantity) < PERIODS)
        gtk_drop_down_set_selected(self->quantity, wl_document_scene(self->document)->kind);
    if (what & WL_CHANGE_SELECTION ||
        (what & WL_CHANGE_ROWS && gtk_drop_down_get_selected(self->whose) == 1))
        refresh(self);
}

GtkWidget *wl_latency_page_new(WlDocument *document)
{
    WlLatencyPage *self = g_object_new(WL_TYPE_LATENCY_PAGE, NULL);
    self->document = g_object_ref(document);
    self->stale = TRUE;
    gtk_drop_down_set_selected(self->style, WL_CHART_HISTOGRAM);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapped), NULL);
    return GTK_WIDGET(self);
}

static void wl_latency_page_finalize(GObject *object)
{
    WlLatencyPage *self = WL_LATENCY_PAGE(object);
    wl_background_cancel(&self->charting);
    g_clear_pointer(&self->markers, g_array_unref);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_latency_page_parent_class)->finalize(object);
}

static void wl_latency_page_class_init(WlLatencyPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_latency_page_finalize;
    g_type_ensure(WL_TYPE_CHART_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/latency-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, quantity);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, whose);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, split);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, style);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, scale);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, threshold);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, scope);
    gtk_widget_class_bind_template_child(widget_class, WlLatencyPage, chart);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, update_look);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_export);
}

static void wl_latency_page_init(WlLatencyPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
