#include <glib/gi18n.h>

#include "background.h"
#include "charts/chart-view.h"
#include "events/plots.h"
#include "plots/plot.h"
#include "query.h"
#include "row-kinds.h"

struct _WlPlotsPage {
    AdwBin parent;
    WlDocument *document;
    GArray *plots; /* GQuark, as in the drop-down. */
    WlBackground *making, *charting;
    gboolean is_listing;
    gboolean shows_intervals, is_linear;

    GtkStack *pages;
    GtkWidget *empty, *filled;
    GtkDropDown *which_plot, *plot_style;
    GtkLabel *plot_scope;
    WlChartView *plot_chart;
};

G_DEFINE_FINAL_TYPE(WlPlotsPage, wl_plots_page, ADW_TYPE_BIN)

typedef struct {
    WlTrace *trace;
    GArray *plots;
} Batch;

static void promise(const Batch *batch, int change)
{
    for (guint i = 0; i < batch->plots->len; i++)
        wl_plot_promise(batch->trace, g_array_index(batch->plots, GQuark, i), change);
}

static void free_batch(gpointer data)
{
    Batch *batch = data;
    promise(batch, -1);
    g_array_unref(batch->plots);
    wl_trace_unref(batch->trace);
    g_free(batch);
}

static gpointer make_plots(gpointer input, WlJob *job)
{
    const Batch *batch = input;
    for (guint i = 0; i < batch->plots->len; i++)
        wl_plot_get(batch->trace, g_array_index(batch->plots, GQuark, i), job);
    return NULL;
}

static void redraw(gpointer owner, gpointer result)
{
    wl_document_redraw(WL_PLOTS_PAGE(owner)->document);
}

typedef struct {
    WlTrace *trace;
    GQuark definition;
    WlRange range;
    const WlPlot *plot;
    WlChart *chart;
} Study;

static void free_study(gpointer data)
{
    Study *study = data;
    g_clear_pointer(&study->chart, wl_chart_unref);
    wl_trace_unref(study->trace);
    g_free(study);
}

static gpointer run_study(gpointer input, WlJob *job)
{
    Study *study = input;
    const WlPlot *plot = study->plot = wl_plot_get(study->trace, study->definition, job);
    if (!plot)
        return study;
    g_autofree char *title = wl_plot_title(study->definition);
    study->chart = (plot->is_interval ? wl_chart_new : wl_chart_new_of_numbers)(study->trace, title,
                                                                                study->range);
    wl_chart_add_layer(study->chart, NULL, WL_NO_TASK, &plot->points);
    wl_chart_finish(study->chart);
    return study;
}

static void update_look(WlPlotsPage *self)
{
    wl_chart_view_set_look(self->plot_chart,
                           (WlChartLook){.style = gtk_drop_down_get_selected(self->plot_style),
                                         .linear = self->is_linear});
}

static void show_study(gpointer owner, gpointer result)
{
    WlPlotsPage *self = owner;
    const Study *study = result;
    WlDistribution values = wl_chart_distribution(study->chart);
    self->shows_intervals = study->plot->is_interval;
    /* Sizes and the like span decades, as intervals do. */
    self->is_linear = !self->shows_intervals && values.max / 1000 < MAX(values.p50, 1);
    g_autoptr(GString) scope = g_string_new(NULL);
    g_string_printf(scope,
                    study->range.from == WL_NO_TIME ? _("%s in the whole trace")
                                                    : _("%s in the selection"),
                    wl_format_count(values.count).text);
    if (study->plot->left_out > 0)
        g_string_append_printf(scope,
                               self->shows_intervals
                                   ? _(" · %s of the trace’s are uncertain and left out")
                                   : _(" · %s of the trace’s cannot be plotted"),
                               wl_format_count(study->plot->left_out).text);
    gtk_label_set_text(self->plot_scope, scope->str);
    wl_chart_view_set_chart(self->plot_chart, study->trace, study->chart);
    update_look(self);
}

static GQuark chosen_plot(WlPlotsPage *self)
{
    guint index = gtk_drop_down_get_selected(self->which_plot);
    return index < self->plots->len ? g_array_index(self->plots, GQuark, index) : 0;
}

static void refresh(WlPlotsPage *self)
{
    static const WlWork work = {run_study, show_study, free_study, NULL};
    if (self->is_listing || !gtk_widget_get_mapped(GTK_WIDGET(self)) || !chosen_plot(self))
        return;
    const WlScene *scene = wl_document_scene(self->document);
    Study study = {.trace = wl_trace_ref(scene->trace),
                   .definition = chosen_plot(self),
                   .range = wl_scope_range(scene)};
    wl_background_start(&self->charting, &work, g_memdup2(&study, sizeof study), self);
}

static gboolean holds(const GArray *plots, GQuark plot)
{
    for (guint i = 0; i < plots->len; i++)
        if (g_array_index(plots, GQuark, i) == plot)
            return TRUE;
    return FALSE;
}

static void list_plots(WlPlotsPage *self)
{
    static const WlWork work = {make_plots, redraw, free_batch, NULL};
    const WlScene *scene = wl_document_scene(self->document);
    g_autoptr(GArray) plots = g_array_new(FALSE, FALSE, sizeof(GQuark));
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    guint newest = GTK_INVALID_LIST_POSITION;
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (!wl_row_is_primary(row, &wl_own_plot_row))
            continue;
        if (!holds(self->plots, row->id))
            newest = plots->len;
        g_array_append_val(plots, row->id);
        gtk_string_list_take(titles, wl_plot_title(row->id));
    }
    if (newest == GTK_INVALID_LIST_POSITION && plots->len == self->plots->len)
        return;
    g_array_unref(self->plots);
    self->plots = g_array_ref(plots);
    Batch batch = {wl_trace_ref(scene->trace), g_array_ref(plots)};
    promise(&batch, 1);
    wl_background_start(&self->making, &work, g_memdup2(&batch, sizeof batch), self);

    self->is_listing = TRUE;
    gtk_drop_down_set_model(self->which_plot, G_LIST_MODEL(titles));
    gtk_drop_down_set_selected(self->which_plot, newest < plots->len ? newest : 0);
    self->is_listing = FALSE;
    gtk_stack_set_visible_child(self->pages, plots->len > 0 ? self->filled : self->empty);
    refresh(self);
}

static void on_changed(WlPlotsPage *self, WlChange what)
{
    if (what & WL_CHANGE_ROWS)
        list_plots(self);
    if (what & WL_CHANGE_SELECTION)
        refresh(self);
}

static void on_picked(WlPlotsPage *self, const WlPoint *sample)
{
    if (!self->shows_intervals) {
        wl_document_go_to_time(self->document, sample->time, -1);
        return;
    }
    WlRange span = {sample->time, sample->time + sample->value};
    wl_document_set_mark(self->document, 0, span.from);
    wl_document_set_mark(self->document, 1, span.to);
    wl_document_set_view(self->document, wl_view_frame(wl_document_trace(self->document), span));
    wl_document_select_event_near(self->document, span.from, -1);
}

static void on_export(WlPlotsPage *self)
{
    wl_chart_view_export(self->plot_chart);
}

static void on_remove(WlPlotsPage *self)
{
    if (chosen_plot(self))
        wl_document_toggle_row(self->document, (WlRowKey){0, &wl_own_plot_row, chosen_plot(self)});
}

GtkWidget *wl_plots_page_new(WlDocument *document)
{
    WlPlotsPage *self = g_object_new(WL_TYPE_PLOTS_PAGE, NULL);
    self->document = g_object_ref(document);
    gtk_drop_down_set_selected(self->plot_style, WL_CHART_HISTOGRAM);
    list_plots(self);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
    return GTK_WIDGET(self);
}

static void wl_plots_page_finalize(GObject *object)
{
    WlPlotsPage *self = WL_PLOTS_PAGE(object);
    wl_background_cancel(&self->making);
    wl_background_cancel(&self->charting);
    g_array_unref(self->plots);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_plots_page_parent_class)->finalize(object);
}

static void wl_plots_page_class_init(WlPlotsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_plots_page_finalize;
    g_type_ensure(WL_TYPE_CHART_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/events/plots-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, pages);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, empty);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, filled);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, which_plot);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, plot_style);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, plot_scope);
    gtk_widget_class_bind_template_child(widget_class, WlPlotsPage, plot_chart);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, update_look);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_export);
    gtk_widget_class_bind_template_callback(widget_class, on_remove);
}

static void wl_plots_page_init(WlPlotsPage *self)
{
    self->plots = g_array_new(FALSE, FALSE, sizeof(GQuark));
    gtk_widget_init_template(GTK_WIDGET(self));
}
