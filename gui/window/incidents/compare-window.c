/* An earlier trace against the open one: a table by task name, and the tails of one row. */
#include <glib/gi18n.h>

#include "background.h"
#include "charts/chart-view.h"
#include "incidents/compare.h"
#include "incidents/pages.h"
#include "incidents/table-view.h"
#include "readers/load.h"
#include "widgets/widgets.h"

#define WL_TYPE_COMPARE_WINDOW (wl_compare_window_get_type())
G_DECLARE_FINAL_TYPE(WlCompareWindow, wl_compare_window, WL, COMPARE_WINDOW, AdwWindow)

typedef struct {
    char *path;
    WlTrace *before, *after;
    WlLatencyKind kind;
    GArray *rows; /* WlCompareRow */
    GError *error;
} Comparison;

struct _WlCompareWindow {
    AdwWindow parent;
    Comparison *comparison;
    WlBackground *comparing, *charting;
    AdwWindowTitle *title;
    GtkStack *stack;
    AdwStatusPage *status;
    GtkLabel *warnings;
    WlTableView *table;
    WlChartView *chart;
};

G_DEFINE_FINAL_TYPE(WlCompareWindow, wl_compare_window, ADW_TYPE_WINDOW)

static void clear_comparison(gpointer data)
{
    Comparison *comparison = data;
    g_free(comparison->path);
    g_clear_pointer(&comparison->rows, g_array_unref);
    g_clear_pointer(&comparison->before, wl_trace_unref);
    wl_trace_unref(comparison->after);
    g_clear_error(&comparison->error);
}

static void release_comparison(gpointer comparison)
{
    g_atomic_rc_box_release_full(comparison, clear_comparison);
}

static gpointer compare(gpointer input, WlJob *job)
{
    Comparison *comparison = input;
    comparison->before = wl_trace_load(comparison->path, job, &comparison->error);
    if (comparison->before)
        comparison->rows =
            wl_compare(comparison->before, comparison->after, NULL, comparison->kind, WL_ALL_TIME);
    return comparison;
}

static void add_layer(WlChart *chart, const Comparison *comparison, const WlTrace *trace,
                      const char *name)
{
    g_auto(WlSeries) waits = {0};
    g_auto(WlSeries) parts = {0};
    const WlLatencies *all = wl_latencies(trace, comparison->kind, WL_NO_TASK);
    wl_waits_by_name(trace, name, &all->certain, &waits);
    wl_waits_by_name(trace, name, &all->at_least, &parts);
    for (guint32 i = 0; i < parts.length; i++)
        wl_chart_add_lower_bound(chart, parts.points[i]);
    /* The chart knows the tasks of one trace only. */
    for (guint32 i = 0; i < waits.length; i++)
        waits.points[i].task = WL_NO_TASK;
    wl_chart_add_layer(chart, trace == comparison->before ? _("Before") : _("After"), WL_NO_TASK,
                       &waits);
}

typedef struct {
    Comparison *comparison;
    const char *name;
} Choice;

static gpointer make_chart(gpointer input, WlJob *job)
{
    const Comparison *comparison = ((Choice *)input)->comparison;
    const char *name = ((Choice *)input)->name;
    g_autofree char *title =
        g_strdup_printf(_("%s of %s, both traces"), wl_latency_kind_label(comparison->kind), name);
    WlChart *chart = wl_chart_new(comparison->after, title, WL_ALL_TIME);
    add_layer(chart, comparison, comparison->before, name);
    add_layer(chart, comparison, comparison->after, name);
    wl_chart_finish(chart);
    return chart;
}

static void show_chart(gpointer owner, gpointer result)
{
    WlCompareWindow *self = owner;
    g_autoptr(WlChart) chart = result;
    wl_chart_view_set_chart(self->chart, self->comparison->after, chart);
}

static void free_choice(gpointer choice)
{
    release_comparison(((Choice *)choice)->comparison);
    g_free(choice);
}

static void show_row(WlCompareWindow *self, guint row)
{
    static const WlWork work = {make_chart, show_chart, free_choice,
                                (GDestroyNotify)wl_chart_unref};
    Choice choice = {g_atomic_rc_box_acquire(self->comparison),
                     g_array_index(self->comparison->rows, WlCompareRow, row).name};
    wl_background_start(&self->charting, &work, g_memdup2(&choice, sizeof choice), self);
}

static gint64 worst_cell(const WlCompareSide *side)
{
    return side->waits.count || side->at_least ? wl_compare_worst(side) : WL_EMPTY_CELL;
}

static WlTableData *tabulate(gconstpointer comparison, WlJob *job)
{
    const GArray *rows = ((const Comparison *)comparison)->rows;
    gboolean of_cycles = ((const Comparison *)comparison)->kind == WL_LATENCY_CYCLE;
    const WlTableColumn columns[] = {
        {N_("Task"), WL_CELL_TEXT},
        {N_("Max before"), WL_CELL_DURATION},
        {N_("Max after"), WL_CELL_DURATION},
        {N_("Change"), WL_CELL_CHANGE},
        {N_("p99 before"), WL_CELL_DURATION},
        {N_("p99 after"), WL_CELL_DURATION},
        {N_("p50 before"), WL_CELL_DURATION},
        {N_("p50 after"), WL_CELL_DURATION},
        {of_cycles ? N_("Cycles before") : N_("Waits before"), WL_CELL_COUNT},
        {of_cycles ? N_("Cycles after") : N_("Waits after"), WL_CELL_COUNT},
    };
    WlTableData *data = wl_table_data_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        const WlDistribution none = {
            .p50 = WL_EMPTY_CELL, .p99 = WL_EMPTY_CELL, .max = WL_EMPTY_CELL};
        const WlDistribution *before = row->before.waits.count ? &row->before.waits : &none;
        const WlDistribution *after = row->after.waits.count ? &row->after.waits : &none;
        const gint64 cells[G_N_ELEMENTS(columns)] = {
            wl_table_data_text(data, row->name),
            worst_cell(&row->before),
            worst_cell(&row->after),
            row->change_kind <= WL_CHANGE_STILL_WAITING ? row->change : WL_EMPTY_CELL,
            before->p99,
            after->p99,
            before->p50,
            after->p50,
            (gint64)before->count,
            (gint64)after->count};
        wl_table_data_add_row(data, cells, (WlRowTarget){.task = WL_NO_TASK, .span = WL_NO_RANGE});
        const gboolean is_bound[] = {FALSE, row->before.at_least > row->before.waits.max,
                                     row->after.at_least > row->after.waits.max,
                                     row->change_kind != WL_CHANGE_EXACT};
        for (guint column = 0; column < G_N_ELEMENTS(is_bound); column++)
            if (is_bound[column])
                wl_table_data_mark_lower_bound(data, column);
    }
    return data;
}

static void show_comparison(gpointer owner, gpointer result)
{
    WlCompareWindow *self = owner;
    const Comparison *comparison = result;
    const char *problem = comparison->error
                              ? comparison->error->message
                              : wl_latency_advice(comparison->before, comparison->kind);
    if (!problem && comparison->rows->len == 0)
        problem = comparison->kind == WL_LATENCY_CYCLE
                      ? _("Neither trace has a cycle.")
                      : _("Neither trace has a wait of this kind.");
    if (problem) {
        g_autofree char *markup = g_markup_escape_text(problem, -1);
        adw_status_page_set_title(self->status, _("Nothing to Compare"));
        adw_status_page_set_description(self->status, markup);
        return;
    }
    g_autoptr(GString) warnings = g_string_new(NULL);
    for (guint i = 0; i < comparison->before->warnings->len; i++)
        g_string_append_printf(warnings, _("Earlier trace: %s\n"),
                               (const char *)comparison->before->warnings->pdata[i]);
    gtk_label_set_text(self->warnings, g_strchomp(warnings->str));
    gtk_widget_set_visible(GTK_WIDGET(self->warnings), warnings->len > 0);
    wl_table_view_take(self->table, tabulate(comparison, NULL),
                       &(WlTableRecipe){tabulate, self->comparison, clear_comparison});
    show_row(self, 0);
    gtk_stack_set_visible_child_name(self->stack, "result");
}

void wl_compare_window_open(WlWindow *parent, const char *path)
{
    static const WlWork work = {compare, show_comparison, release_comparison, NULL};
    const WlScene *scene = wl_window_scene(parent);
    WlCompareWindow *self = g_object_new(WL_TYPE_COMPARE_WINDOW, "transient-for", parent, NULL);
    self->comparison = g_atomic_rc_box_new(Comparison);
    *self->comparison = (Comparison){
        .path = g_strdup(path), .after = wl_trace_ref(scene->trace), .kind = scene->kind};

    g_autofree char *before = g_filename_display_basename(path);
    g_autofree char *after = g_filename_display_basename(scene->trace->path);
    g_autofree char *subtitle = g_strdup_printf(_("Before: %s · After: %s"), before, after);
    adw_window_title_set_title(self->title, wl_latency_kind_label(scene->kind));
    adw_window_title_set_subtitle(self->title, subtitle);
    wl_chart_view_set_look(self->chart, (WlChartLook){.style = WL_CHART_TAIL});
    wl_background_start(&self->comparing, &work, g_atomic_rc_box_acquire(self->comparison), self);
    gtk_window_present(GTK_WINDOW(self));
}

static void on_save(WlCompareWindow *self)
{
    wl_table_view_save_csv(self->table);
}

static void wl_compare_window_dispose(GObject *object)
{
    WlCompareWindow *self = WL_COMPARE_WINDOW(object);
    wl_background_cancel(&self->comparing);
    wl_background_cancel(&self->charting);
    g_clear_pointer(&self->comparison, release_comparison);
    G_OBJECT_CLASS(wl_compare_window_parent_class)->dispose(object);
}

static void wl_compare_window_class_init(WlCompareWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_compare_window_dispose;
    g_type_ensure(WL_TYPE_TABLE_VIEW);
    g_type_ensure(WL_TYPE_CHART_VIEW);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/compare-window.ui");
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, title);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, status);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, warnings);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, table);
    gtk_widget_class_bind_template_child(widget_class, WlCompareWindow, chart);
    gtk_widget_class_bind_template_callback(widget_class, show_row);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static void wl_compare_window_init(WlCompareWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_name_by_tooltips(GTK_WIDGET(self));
}
