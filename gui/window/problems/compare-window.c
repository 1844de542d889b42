/* An earlier trace against the open one: the verdict, a table, and the tails of one of its rows. */
#include <glib/gi18n.h>

#include "background.h"
#include "charts/chart-compare.h"
#include "charts/chart-view.h"
#include "incidents/table-view.h"
#include "problems/compare-tables.h"
#include "problems/pages.h"
#include "readers/load.h"
#include "report/change-words.h"
#include "widgets/widgets.h"

#define WL_TYPE_COMPARE_WINDOW (wl_compare_window_get_type())
G_DECLARE_FINAL_TYPE(WlCompareWindow, wl_compare_window, WL, COMPARE_WINDOW, AdwWindow)

/* Beside the WlCompared. */
#define CHANGES WL_N_COMPARED
#define MAIN_CHANGE G_MAXUINT

struct _WlCompareWindow {
    AdwWindow parent;
    WlComparison *comparison;
    WlBackground *comparing, *charting;
    AdwWindowTitle *title;
    GtkStack *stack, *tables;
    AdwStatusPage *status;
    GtkLabel *warnings, *headline, *verdict;
    GtkWidget *actions;
    WlChartView *chart;
};

G_DEFINE_FINAL_TYPE(WlCompareWindow, wl_compare_window, ADW_TYPE_WINDOW)

typedef struct {
    WlComparison *comparison;
    guint table, row;
} Choice;

static gpointer make_chart(gpointer input, WlJob *job)
{
    const Choice *choice = input;
    const WlComparison *comparison = choice->comparison;
    if (choice->row == MAIN_CHANGE)
        return wl_chart_of_main_change(comparison);
    if (choice->table == CHANGES)
        return wl_chart_of_change(
            comparison, &g_array_index(comparison->changes, WlProblemChange, choice->row));
    return wl_chart_of_comparison(
        comparison, choice->table,
        g_array_index(comparison->rows[choice->table], WlCompareRow, choice->row).name);
}

static void show_chart(gpointer owner, gpointer result)
{
    WlCompareWindow *self = owner;
    g_autoptr(WlChart) chart = result;
    wl_chart_view_set_chart(self->chart, self->comparison->after->trace, chart);
}

static void free_choice(gpointer choice)
{
    wl_comparison_unref(((Choice *)choice)->comparison);
    g_free(choice);
}

static void show_row(WlCompareWindow *self, guint row, GObject *table)
{
    static const WlWork work = {make_chart, show_chart, free_choice,
                                (GDestroyNotify)wl_chart_unref};
    Choice choice = {wl_comparison_ref(self->comparison),
                     table ? GPOINTER_TO_UINT(g_object_get_data(table, "table")) : 0, row};
    wl_background_start(&self->charting, &work, g_memdup2(&choice, sizeof choice), self);
}

static void add_table(WlCompareWindow *self, guint table, const char *title,
                      WlTableData *(*make)(gconstpointer, WlJob *))
{
    g_autoptr(WlTableData) data = make(self->comparison, NULL);
    if (data->targets->len == 0)
        return;
    WlTableView *view = g_object_new(WL_TYPE_TABLE_VIEW, NULL);
    wl_table_view_take(view, g_steal_pointer(&data),
                       &(WlTableRecipe){make, self->comparison, wl_comparison_clear});
    g_object_set_data(G_OBJECT(view), "table", GUINT_TO_POINTER(table));
    g_signal_connect_swapped(view, "row-activated", G_CALLBACK(show_row), self);
    gtk_stack_add_titled(self->tables, GTK_WIDGET(view), NULL, title);
}

static void show_failure(WlCompareWindow *self, const char *reason)
{
    g_autofree char *markup = g_markup_escape_text(reason, -1);
    adw_status_page_set_title(self->status, _("Nothing to Compare"));
    adw_status_page_set_description(self->status, markup);
}

static void show_comparison(WlCompareWindow *self)
{
    const WlComparison *comparison = self->comparison;
    const WlTrace *before = comparison->before->trace;
    add_table(self, CHANGES, _("Problems"), wl_tabulate_changes);

    add_table(self, WL_COMPARED_CYCLES, _("Cycles"), wl_tabulate_cycles);
    add_table(self, WL_COMPARED_SPANS, _("Marker spans"), wl_tabulate_spans);
    add_table(self, WL_COMPARED_WAITS, wl_latency_kind_label(comparison->kind), wl_tabulate_waits);
    if (!gtk_stack_get_visible_child(self->tables)) {
        show_failure(self, wl_trace_advice(before) ? wl_trace_advice(before)
                                                   : _("Neither trace has a wait of this kind."));
        return;
    }
    g_autoptr(GString) warnings = g_string_new(NULL);
    for (guint i = 0; i < before->warnings->len; i++)
        g_string_append_printf(warnings, _("Earlier trace: %s\n"),
                               (const char *)before->warnings->pdata[i]);
    if (wl_latency_advice(before, comparison->kind))
        g_string_append_printf(warnings, _("Earlier trace: %s\n"),
                               wl_latency_advice(before, comparison->kind));
    gtk_label_set_text(self->warnings, g_strchomp(warnings->str));
    gtk_widget_set_visible(GTK_WIDGET(self->warnings), warnings->len > 0);
    g_autofree char *headline = wl_tell_comparison_title(comparison, NULL);
    g_autofree char *verdict = wl_tell_comparison(comparison);
    gtk_label_set_text(self->headline, headline);
    gtk_label_set_text(self->verdict, verdict);
    show_row(self, MAIN_CHANGE, NULL);
    gtk_widget_set_sensitive(self->actions, TRUE);
    gtk_stack_set_visible_child_name(self->stack, "result");
}

typedef struct {
    char *path;
    WlTrace *after;
    WlLatencyKind kind;
    WlComparison *comparison;
    GError *error;
} Request;

static gpointer compare(gpointer input, WlJob *job)
{
    Request *request = input;
    g_autoptr(WlTrace) before = wl_trace_load(request->path, job, &request->error);
    const WlComparisonOptions options = {.kind = request->kind, .range = WL_ALL_TIME};
    if (before)
        request->comparison =
            wl_comparison_new(before, request->after, &options, job, &request->error);
    return request;
}

static void on_compared(gpointer owner, gpointer result)
{
    WlCompareWindow *self = owner;
    Request *request = result;
    self->comparison = g_steal_pointer(&request->comparison);
    if (self->comparison)
        show_comparison(self);
    else
        show_failure(self, request->error->message);
}

static void free_request(gpointer data)
{
    Request *request = data;
    g_free(request->path);
    g_clear_pointer(&request->comparison, wl_comparison_unref);
    wl_trace_unref(request->after);
    g_clear_error(&request->error);
    g_free(request);
}

void wl_compare_window_open(WlWindow *parent, const char *path)
{
    static const WlWork work = {compare, on_compared, free_request, NULL};
    const WlScene *scene = wl_window_scene(parent);
    WlCompareWindow *self = g_object_new(WL_TYPE_COMPARE_WINDOW, "transient-for", parent, NULL);
    /* Cycles have a table of their own. */
    Request request = {g_strdup(path), wl_trace_ref(scene->trace),
                       scene->kind == WL_LATENCY_CYCLE ? WL_LATENCY_WAKEUP : scene->kind, NULL,
                       NULL};
    g_autofree char *before = g_filename_display_basename(path);
    g_autofree char *after = g_filename_display_basename(scene->trace->path);
    g_autofree char *subtitle = g_strdup_printf(_("Before: %s · After: %s"), before, after);
    adw_window_title_set_subtitle(self->title, subtitle);
    wl_chart_view_set_look(self->chart, (WlChartLook){.style = WL_CHART_TAIL});
    wl_background_start(&self->comparing, &work, g_memdup2(&request, sizeof request), self);
    gtk_window_present(GTK_WINDOW(self));
}

static void on_save(WlCompareWindow *self)
{
    wl_table_view_save_csv(WL_TABLE_VIEW(gtk_stack_get_visible_child(self->tables)));
}

static void on_export(WlCompareWindow *self)
{
    if (wl_chart_view_chart(self->chart))
        wl_chart_view_export(self->chart);
}

static void wl_compare_window_dispose(GObject *object)
{
    WlCompareWindow *self = WL_COMPARE_WINDOW(object);
    wl_background_cancel(&self->comparing);
    wl_background_cancel(&self->charting);
    g_clear_pointer(&self->comparison, wl_comparison_unref);
    G_OBJECT_CLASS(wl_compare_window_parent_class)->dispose(object);
}

static void wl_compare_window_class_init(WlCompareWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_compare_window_dispose;
    g_type_ensure(WL_TYPE_CHART_VIEW);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/problems/compare-window.ui");
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, title);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, status);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, warnings);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, headline);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, verdict);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, tables);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, actions);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, chart);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
    gtk_widget_class_bind_template_callback(widget_class, on_export);
}

static void wl_compare_window_init(WlCompareWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_name_by_tooltips(GTK_WIDGET(self));
}
