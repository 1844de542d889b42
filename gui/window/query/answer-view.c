#include "query/answer-view.h"

#include <glib/gi18n.h>

#include "background.h"
#include "charts/chart-view.h"
#include "incidents/table-view.h"
#include "incidents/visit.h"
#include "query.h"
#include "query/plot.h"
#include "widgets/choosers.h"
#include "widgets/delivery.h"

#define STALE_OPACITY 0.35

struct _WlAnswerView {
    GtkBox parent;
    WlDocument *document;
    WlSqlResult *result; /* NULL while a message is shown. */
    GArray *upwards;     /* guint: the columns in that drop-down. */
    WlBackground *charting;
    gboolean is_listing;

    GtkStack *answer_pages;
    GtkLabel *answer_status, *answer_message;
    GtkWidget *answer_spinner, *axes, *views, *save_answer, *message_page;
    GtkToggleButton *as_table, *as_plot;
    GtkDropDown *upward, *across, *split;
    WlTableView *answer_table;
    WlChartView *answer_chart;
};

G_DEFINE_FINAL_TYPE(WlAnswerView, wl_answer_view, GTK_TYPE_BOX)

void wl_answer_view_set_document(WlAnswerView *self, WlDocument *document)
{
    g_set_object(&self->document, document);
}

typedef struct {
    WlSqlResult *result;
    WlSqlPlot plot;
} Plotting;

static void free_plotting(gpointer data)
{
    wl_sql_result_unref(((Plotting *)data)->result);
    g_free(data);
}

static gpointer make_chart(gpointer input, WlJob *job)
{
    const Plotting *plotting = input;
    return wl_sql_plot_chart(plotting->result, plotting->plot);
}

static void show_chart(gpointer owner, gpointer made)
{
    WlAnswerView *self = owner;
    g_autoptr(WlChart) chart = made;
    WlDistribution values = wl_chart_distribution(chart);
    gboolean spans_decades = values.max / 100 > MAX(values.p50, 1);
    wl_chart_view_set_chart(self->answer_chart, self->result->trace, chart);
    wl_chart_view_set_look(self->answer_chart,
                           (WlChartLook){.linear = !spans_decades || wl_chart_has_bars(chart)});
}

static void refresh(WlAnswerView *self)
{
    static const WlWork work = {make_chart, show_chart, free_plotting,
                                (GDestroyNotify)wl_chart_unref};
    if (self->is_listing)
        return;
    gboolean can_plot = self->result && self->upwards->len > 0;
    gboolean plots = can_plot && gtk_toggle_button_get_active(self->as_plot);
    gtk_widget_set_sensitive(self->views, self->result != NULL);
    gtk_widget_set_sensitive(self->save_answer, self->result != NULL);
    gtk_widget_set_sensitive(GTK_WIDGET(self->as_plot), can_plot);
    gtk_widget_set_visible(self->axes, plots);
    gtk_widget_set_visible(GTK_WIDGET(self->answer_status), !plots);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "answer.export", plots);
    gtk_stack_set_visible_child(self->answer_pages, !self->result ? self->message_page
                                                    : plots       ? GTK_WIDGET(self->answer_chart)
                                                                  : GTK_WIDGET(self->answer_table));
    wl_background_cancel(&self->charting);
    if (!plots)
        return;
    guint upward = g_array_index(self->upwards, guint, gtk_drop_down_get_selected(self->upward));
    Plotting plotting = {wl_sql_result_ref(self->result),
                         {(int)gtk_drop_down_get_selected(self->across), (int)upward,
                          (int)gtk_drop_down_get_selected(self->split) - 1}};
    wl_background_start(&self->charting, &work, g_memdup2(&plotting, sizeof plotting), self);
}

static void offer(GtkDropDown *drop_down, GtkStringList *names, guint chosen)
{
    gtk_drop_down_set_model(drop_down, G_LIST_MODEL(names));
    gtk_drop_down_set_selected(drop_down, chosen);
}

static void offer_columns(WlAnswerView *self)
{
    const WlSqlResult *result = self->result;
    WlSqlPlot plot = wl_sql_plot_suggest(result);
    g_autoptr(GtkStringList) all = gtk_string_list_new(NULL);
    g_autoptr(GtkStringList) numbers = gtk_string_list_new(NULL);
    g_autoptr(GtkStringList) splits = gtk_string_list_new((const char *[]){_("One colour"), NULL});
    guint chosen = 0;
    g_array_set_size(self->upwards, 0);
    for (guint i = 0; i < result->n_columns; i++) {
        /* A column without a name is called by its whole expression. */
        g_autofree char *start =
            g_utf8_substring(result->columns[i], 0, MIN(g_utf8_strlen(result->columns[i], -1), 20));
        gtk_string_list_append(all, start);
        gtk_string_list_append(splits, start);
        if (!wl_sql_plot_takes_upward(result, i))
            continue;
        chosen = (int)i == plot.upward ? self->upwards->len : chosen;
        g_array_append_val(self->upwards, i);
        gtk_string_list_append(numbers, start);
    }
    self->is_listing = TRUE;
    offer(self->across, all, plot.across);
    offer(self->upward, numbers, chosen);
    offer(self->split, splits, plot.split + 1);
    if (self->upwards->len == 0)
        gtk_toggle_button_set_active(self->as_table, TRUE);
    self->is_listing = FALSE;
}

static void set_waiting(WlAnswerView *self, gboolean waits)
{
    gtk_widget_set_visible(self->answer_spinner, waits);
    gtk_widget_set_opacity(GTK_WIDGET(self->answer_pages), waits ? STALE_OPACITY : 1);
}

void wl_answer_view_wait(WlAnswerView *self)
{
    set_waiting(self, TRUE);
    gtk_label_set_text(self->answer_status, _("Running…"));
}

void wl_answer_view_say(WlAnswerView *self, const char *text)
{
    set_waiting(self, FALSE);
    g_clear_pointer(&self->result, wl_sql_result_unref);
    wl_chart_view_set_chart(self->answer_chart, NULL, NULL);
    gtk_label_set_text(self->answer_status, "");
    gtk_label_set_text(self->answer_message, text);
    gtk_widget_remove_css_class(GTK_WIDGET(self->answer_message), "error");
    refresh(self);
}

static char *describe(const WlSqlResult *result)
{
    WlLabel count = wl_format_count(result->n_rows);
    g_autofree char *scope = wl_scope_label(result->trace, result->range);
    g_autofree char *rows =
        result->has_more
            ? g_strdup_printf(_("The first %s rows; saving writes all"), count.text)
            : g_strdup_printf(ngettext("%s row", "%s rows", result->n_rows), count.text);
    return g_strjoin(" · ", rows, scope, NULL);
}

void wl_answer_view_show(WlAnswerView *self, WlSqlResult *result, WlTableData *table)
{
    if (!table) {
        wl_answer_view_say(self, result->error->message);
        gtk_widget_add_css_class(GTK_WIDGET(self->answer_message), "error");
        return;
    }
    set_waiting(self, FALSE);
    g_clear_pointer(&self->result, wl_sql_result_unref);
    self->result = wl_sql_result_ref(result);
    wl_chart_view_set_chart(self->answer_chart, NULL, NULL);
    wl_table_view_take(self->answer_table, table, NULL);
    g_autofree char *status = describe(result);
    gtk_label_set_text(self->answer_status, status);
    offer_columns(self);
    refresh(self);
}

static void go_to_row(WlAnswerView *self, guint row)
{
    if (!self->result || row >= self->result->n_rows)
        return;
    WlSqlPlace place =
        wl_sql_result_place(self->result, row, wl_document_scene(self->document)->kind);
    if (place.span.to > place.span.from) {
        wl_go_to_span(self->document, place.task, place.span, place.kind);
        return;
    }
    if (place.task != WL_NO_TASK)
        wl_document_show_task(self->document, place.task);
    if (place.span.from != WL_NO_TIME)
        wl_document_go_to_time(self->document, place.span.from, place.cpu);
}

static void on_picked(WlAnswerView *self, const WlPoint *sample)
{
    go_to_row(self, sample->tag);
}

static void save_to(gpointer owner, const char *path)
{
    WlAnswerView *self = owner;
    if (self->result)
        wl_deliver(
            owner,
            (WlMaking){.stream = wl_sql_result_save, .free = (GDestroyNotify)wl_sql_result_unref},
            wl_sql_result_ref(self->result), path);
}

static void save(GtkWidget *widget, const char *action, GVariant *name)
{
    wl_choose_file_to_save(GTK_WINDOW(gtk_widget_get_root(widget)), _("Save the Rows"),
                           g_variant_get_string(name, NULL), save_to, widget);
}

static void export_plot(GtkWidget *widget, const char *action, GVariant *unused)
{
    wl_chart_view_export(WL_ANSWER_VIEW(widget)->answer_chart);
}

static void wl_answer_view_dispose(GObject *object)
{
    WlAnswerView *self = WL_ANSWER_VIEW(object);
    self->is_listing = TRUE; /* The drop-downs signal while they are taken apart. */
    wl_background_cancel(&self->charting);
    G_OBJECT_CLASS(wl_answer_view_parent_class)->dispose(object);
}

static void wl_answer_view_finalize(GObject *object)
{
    WlAnswerView *self = WL_ANSWER_VIEW(object);
    g_clear_pointer(&self->result, wl_sql_result_unref);
    g_array_unref(self->upwards);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_answer_view_parent_class)->finalize(object);
}

static void wl_answer_view_class_init(WlAnswerViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_answer_view_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_answer_view_finalize;
    g_type_ensure(WL_TYPE_TABLE_VIEW);
    g_type_ensure(WL_TYPE_CHART_VIEW);
    gtk_widget_class_install_action(widget_class, "answer.save", "s", save);
    gtk_widget_class_install_action(widget_class, "answer.export", NULL, export_plot);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/query/answer-view.ui");
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_pages);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_status);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_message);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_spinner);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, axes);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, views);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, save_answer);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, message_page);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, as_table);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, as_plot);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, upward);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, across);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, split);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_table);
    gtk_widget_class_bind_template_child(widget_class, WlAnswerView, answer_chart);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, go_to_row);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
}

static void wl_answer_view_init(WlAnswerView *self)
{
    self->upwards = g_array_new(FALSE, FALSE, sizeof(guint));
    self->is_listing = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
    self->is_listing = FALSE;
}
