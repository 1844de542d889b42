/* The table of tasks, and every kind of totals, for the selection or else the whole trace. */
#include <glib/gi18n.h>

#include "background.h"
#include "incidents/pages.h"
#include "incidents/statistics.h"
#include "incidents/table-view.h"
#include "incidents/visit.h"
#include "query.h"

#define WL_TYPE_STATISTICS_PAGE (wl_statistics_page_get_type())
G_DECLARE_FINAL_TYPE(WlStatisticsPage, wl_statistics_page, WL, STATISTICS_PAGE, GtkBox)

struct _WlStatisticsPage {
    GtkBox parent;
    WlDocument *document;
    WlBackground *counting;
    gboolean stale;
    GtkDropDown *by;
    GtkLabel *scope;
    GtkWidget *spinner;
    const WlStatsKind *kind;     /* Of the last request, */
    const WlTableRecipe *recipe; /* which holds this until it is done. */
    WlTableView *table;
};

G_DEFINE_FINAL_TYPE(WlStatisticsPage, wl_statistics_page, GTK_TYPE_BOX)

static gpointer tabulate(gpointer input, WlJob *job)
{
    const WlTableRecipe *recipe = input;
    return recipe->make(recipe->subject, job);
}

/* Until the new table is there, the old one must not pass for what the drop-down names. */
static void hide_table(WlStatisticsPage *self, gboolean hidden)
{
    gtk_widget_set_opacity(GTK_WIDGET(self->table), !hidden);
    gtk_widget_set_can_target(GTK_WIDGET(self->table), !hidden);
}

static void show_table(gpointer owner, gpointer data)
{
    WlStatisticsPage *self = owner;
    wl_table_view_take(self->table, data, g_steal_pointer(&self->recipe));
    hide_table(self, FALSE);
    gtk_widget_set_visible(self->spinner, FALSE);
}

static gboolean has_task_table(const WlTrace *trace)
{
    return trace->contents & WL_HAS_SWITCH && !trace->timeless;
}

/* The kinds that apply to the trace, in order; NULL past the last. */
static const WlStatsKind *offered_kind(const WlTrace *trace, guint position)
{
    const WlStatsKind *kind;
    for (guint i = 0; (kind = wl_stats_kind(i)); i++)
        if ((!kind->applies || kind->applies(trace)) && position-- == 0)
            break;
    return kind;
}

/* NULL for the table of tasks. */
static const WlStatsKind *chosen_kind(WlStatisticsPage *self)
{
    const WlTrace *trace = wl_document_trace(self->document);
    guint position = gtk_drop_down_get_selected(self->by), first = has_task_table(trace);
    return position < first ? NULL : offered_kind(trace, position - first);
}

static void refresh(WlStatisticsPage *self)
{
    static const WlWork work = {tabulate, show_table, (GDestroyNotify)wl_table_recipe_free,
                                (GDestroyNotify)wl_table_data_free};
    self->stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->stale)
        return;
    const WlScene *scene = wl_document_scene(self->document);
    const WlStatsKind *kind = chosen_kind(self);
    g_autofree char *scope = wl_scope_label(scene->trace, wl_scope_range(scene));
    g_autofree char *waits =
        scene->kind == WL_LATENCY_CYCLE
            ? g_strdup(_("Mean, percentiles and maximum are of cycles"))
            : g_strdup_printf(_("Waits are of one kind: %s"), wl_latency_kind_label(scene->kind));
    g_autofree char *text = g_strjoin(" · ", scope, kind ? _(kind->description) : waits, NULL);
    gtk_label_set_text(self->scope, text);
    if (kind != self->kind)
        hide_table(self, TRUE);
    self->kind = kind;
    gtk_widget_set_visible(self->spinner, TRUE);
    WlTableRecipe *recipe = wl_statistics_recipe_new(self->document, kind);
    self->recipe = recipe;
    wl_background_start(&self->counting, &work, recipe, self);
}

static void on_mapped(WlStatisticsPage *self)
{
    if (self->stale)
        refresh(self);
}

static void on_row_activated(WlStatisticsPage *self, guint row)
{
    WlRowTarget target = g_array_index(wl_table_view_data(self->table)->targets, WlRowTarget, row);
    if (target.span.from != WL_NO_TIME)
        wl_go_to_span(self->document, target.task, target.span,
                      wl_document_scene(self->document)->kind);
    else if (target.task != WL_NO_TASK)
        wl_document_show_task(self->document, target.task);
    if (target.event.stream)
        wl_document_select_listed(self->document, (WlListed){0, target.event});
}

static void on_save(WlStatisticsPage *self)
{
    wl_table_view_save_csv(self->table);
}

static void on_changed(WlStatisticsPage *self, WlChange what)
{
    if (what & (WL_CHANGE_SELECTION | WL_CHANGE_KIND))
        refresh(self);
}

GtkWidget *wl_statistics_page_new(WlDocument *document)
{
    WlStatisticsPage *self = g_object_new(WL_TYPE_STATISTICS_PAGE, NULL);
    self->document = g_object_ref(document);
    g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
    if (has_task_table(wl_document_trace(document)))
        gtk_string_list_append(titles, _("States and latency"));
    const WlTrace *trace = wl_document_trace(document);
    const WlStatsKind *kind;
    guint chosen = 0;
    for (guint i = 0; (kind = offered_kind(trace, i)); i++) {
        gtk_string_list_append(titles, _(kind->heading));
        /* Without the scheduler's events, open on what was recorded instead. */
        if (!has_task_table(trace) && kind->applies && chosen == 0)
            chosen = i;
    }
    gtk_drop_down_set_model(self->by, G_LIST_MODEL(titles));
    gtk_drop_down_set_selected(self->by, chosen);
    self->stale = TRUE;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapped), NULL);
    return GTK_WIDGET(self);
}

static void wl_statistics_page_finalize(GObject *object)
{
    WlStatisticsPage *self = WL_STATISTICS_PAGE(object);
    wl_background_cancel(&self->counting);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_statistics_page_parent_class)->finalize(object);
}

static void wl_statistics_page_class_init(WlStatisticsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_statistics_page_finalize;
    g_type_ensure(WL_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/statistics-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlStatisticsPage, by);
    gtk_widget_class_bind_template_child(widget_class, WlStatisticsPage, scope);
    gtk_widget_class_bind_template_child(widget_class, WlStatisticsPage, spinner);
    gtk_widget_class_bind_template_child(widget_class, WlStatisticsPage, table);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static void wl_statistics_page_init(WlStatisticsPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
