#include "incidents/table-view.h"

#include <glib/gi18n.h>

#include "widgets/choosers.h"
#include "widgets/delivery.h"
#include "widgets/index-model.h"
#include "widgets/widgets.h"

#define CELLS_PER_FRAME 150
#define PAGES_AHEAD 3

struct _WlTableView {
    AdwBin parent;
    WlTableData *data;
    WlTableRecipe *recipe;
    WlIndexModel *rows;
    GtkSliceListModel *revealed; /* The first of the sorted rows; it grows frame by frame. */
    guint revealing;
    GtkColumnView *view;
};

G_DEFINE_FINAL_TYPE(WlTableView, wl_table_view, ADW_TYPE_BIN)

typedef struct {
    WlTableView *table;
    guint index;
    gboolean is_text;
} Column;

const WlTableData *wl_table_view_data(WlTableView *self)
{
    return self->data;
}

static void on_setup(GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", column->is_text ? 0.0 : 1.0, NULL);
    if (column->is_text)
        g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 14, "max-width-chars",
                     40, NULL);
    gtk_widget_add_css_class(label, "numeric");
    gtk_list_item_set_child(item, label);
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
    g_autofree char *text = wl_table_data_format(
        column->table->data, wl_index_of_item(gtk_list_item_get_item(item)), column->index);
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)), text);
}

static int compare_items(gconstpointer a, gconstpointer b, gpointer data)
{
    const Column *column = data;
    return wl_table_data_compare(column->table->data, wl_index_of_item((gpointer)a),
                                 wl_index_of_item((gpointer)b), column->index);
}

static void add_column(WlTableView *self, guint index)
{
    const WlTableColumn *own = &g_array_index(self->data->columns, WlTableColumn, index);
    Column *column = g_memdup2(&(Column){self, index, own->kind == WL_CELL_TEXT}, sizeof(Column));
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data_full(G_OBJECT(factory), "column", column, g_free);
    g_signal_connect(factory, "setup", G_CALLBACK(on_setup), column);
    g_signal_connect(factory, "bind", G_CALLBACK(on_bind), column);

    g_autoptr(GtkColumnViewColumn) widget = gtk_column_view_column_new(
        self->data->has_literal_titles ? own->title : _(own->title), factory);
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(compare_items, column, NULL);
    gtk_column_view_column_set_sorter(widget, GTK_SORTER(sorter));
    gtk_column_view_column_set_expand(widget, column->is_text);
    gtk_column_view_append_column(self->view, widget);
}

/* GTK has no property for this. The titles are the children of the view's first child. */
static void align_titles(WlTableView *self)
{
    GtkWidget *title =
        gtk_widget_get_first_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));
    for (guint i = 0; title && i < self->data->columns->len;
         i++, title = gtk_widget_get_next_sibling(title)) {
        GtkWidget *content = gtk_widget_get_first_child(title);
        if (!GTK_IS_BOX(content) ||
            g_array_index(self->data->columns, WlTableColumn, i).kind == WL_CELL_TEXT)
            continue;
        gtk_widget_set_halign(content, GTK_ALIGN_END);
        /* The sort arrow takes room even while it is hidden. */
        gtk_box_reorder_child_after(GTK_BOX(content), gtk_widget_get_last_child(content), NULL);
    }
}

static gboolean have_same_columns(const WlTableData *a, const WlTableData *b)
{
    if (!a || a->columns->len != b->columns->len)
        return FALSE;
    for (guint i = 0; i < a->columns->len; i++)
        if (!g_str_equal(g_array_index(a->columns, WlTableColumn, i).title,
                         g_array_index(b->columns, WlTableColumn, i).title) ||
            g_array_index(a->columns, WlTableColumn, i).kind !=
                g_array_index(b->columns, WlTableColumn, i).kind)
            return FALSE;
    return TRUE;
}

static guint rows_per_frame(WlTableView *self)
{
    return CELLS_PER_FRAME / MAX(self->data->columns->len, 1) + 1;
}

/* Widgets are slow to destroy as well, so those far below wait until the table is scrolled. */
static gboolean wants_more(WlTableView *self)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    return self->data && gtk_slice_list_model_get_size(self->revealed) < self->data->targets->len &&
           (gtk_adjustment_get_value(scroll) > 0 ||
            gtk_adjustment_get_upper(scroll) <= PAGES_AHEAD * gtk_adjustment_get_page_size(scroll));
}

static gboolean reveal_more(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    WlTableView *self = WL_TABLE_VIEW(widget);
    if (!wants_more(self)) {
        self->revealing = 0;
        return G_SOURCE_REMOVE;
    }
    guint size = gtk_slice_list_model_get_size(self->revealed);
    gtk_slice_list_model_set_size(
        self->revealed, wl_list_next_count(size, rows_per_frame(self), self->data->targets->len));
    return G_SOURCE_CONTINUE;
}

static void go_on_revealing(WlTableView *self)
{
    if (!self->revealing && wants_more(self))
        self->revealing = gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_more, NULL, NULL);
}

static void start_revealing(WlTableView *self)
{
    if (self->data)
        gtk_slice_list_model_set_size(self->revealed, rows_per_frame(self));
    go_on_revealing(self);
}

void wl_table_view_take(WlTableView *self, WlTableData *data, const WlTableRecipe *recipe)
{
    g_clear_pointer(&self->recipe, wl_table_recipe_free);
    self->recipe = recipe ? wl_table_recipe_copy(recipe) : NULL;
    wl_index_model_count_to(self->rows, 0);
    g_autoptr(WlTableData) old = self->data;
    self->data = data;
    if (!have_same_columns(old, data)) {
        GListModel *columns = gtk_column_view_get_columns(self->view);
        gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
        while (g_list_model_get_n_items(columns) > 0) {
            g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
            gtk_column_view_remove_column(self->view, column);
        }
        for (guint i = 0; i < data->columns->len; i++)
            add_column(self, i);
        align_titles(self);
        /* A user's own columns may be many, and scroll rather than shrink. */
        gtk_scrollable_set_hscroll_policy(GTK_SCROLLABLE(self->view), data->has_literal_titles
                                                                          ? GTK_SCROLL_NATURAL
                                                                          : GTK_SCROLL_MINIMUM);
    }
    for (guint i = 0; i < data->columns->len; i++) {
        g_autoptr(GtkColumnViewColumn) column =
            g_list_model_get_item(gtk_column_view_get_columns(self->view), i);
        gtk_column_view_column_set_visible(column, wl_table_data_shows(data, i));
    }
    start_revealing(self);
    wl_index_model_count_to(self->rows, data->targets->len);
}

static guint32 row_at(WlTableView *self, guint position)
{
    g_autoptr(GObject) item =
        g_list_model_get_item(gtk_slice_list_model_get_model(self->revealed), position);
    return wl_index_of_item(item);
}

typedef struct {
    WlTableRecipe *recipe;
    GArray *rows; /* guint32, as they are sorted. */
} CsvOrder;

static GBytes *make_csv(gconstpointer data, WlFormat format, GError **error)
{
    const CsvOrder *order = data;
    return g_string_free_to_bytes(wl_table_recipe_to_csv(order->recipe, order->rows));
}

static void free_csv_order(gpointer data)
{
    CsvOrder *order = data;
    wl_table_recipe_free(order->recipe);
    g_array_unref(order->rows);
    g_free(order);
}

static void write_csv(gpointer owner, const char *path)
{
    WlTableView *self = owner;
    CsvOrder order = {wl_table_recipe_copy(self->recipe),
                      g_array_new(FALSE, FALSE, sizeof(guint32))};
    for (guint i = 0; i < self->data->targets->len; i++)
        g_array_append_vals(order.rows, &(guint32){row_at(self, i)}, 1);
    wl_deliver(owner, (WlMaking){.make = make_csv, .free = free_csv_order},
               g_memdup2(&order, sizeof order), path);
}

void wl_table_view_save_csv(WlTableView *self)
{
    if (self->data)
        wl_choose_file_to_save(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                               _("Save the Table"), "table.csv", write_csv, self);
}

static void on_activate(WlTableView *self, guint position)
{
    g_signal_emit_by_name(self, "row-activated", row_at(self, position));
}

static void wl_table_view_dispose(GObject *object)
{
    WlTableView *self = WL_TABLE_VIEW(object);
    /* The sorter and the adjustment still signal while the view is taken apart. */
    if (self->view) {
        g_signal_handlers_disconnect_by_data(gtk_column_view_get_sorter(self->view), self);
        g_signal_handlers_disconnect_by_data(
            gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)), self);
        self->view = NULL;
    }
    G_OBJECT_CLASS(wl_table_view_parent_class)->dispose(object);
}

static void wl_table_view_finalize(GObject *object)
{
    WlTableView *self = WL_TABLE_VIEW(object);
    g_clear_pointer(&self->data, wl_table_data_free);
    g_clear_pointer(&self->recipe, wl_table_recipe_free);
    g_clear_object(&self->rows);
    G_OBJECT_CLASS(wl_table_view_parent_class)->finalize(object);
}

static void wl_table_view_class_init(WlTableViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_table_view_finalize;
    G_OBJECT_CLASS(class)->dispose = wl_table_view_dispose;
    g_signal_new("row-activated", WL_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void wl_table_view_init(WlTableView *self)
{
    self->rows = wl_index_model_new();
    self->view = GTK_COLUMN_VIEW(gtk_column_view_new(NULL));
    /* Connected first, so that it runs before the sorted model's own handler. */
    g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                            G_CALLBACK(start_revealing), self, G_CONNECT_SWAPPED);
    GtkSortListModel *sorted =
        gtk_sort_list_model_new(G_LIST_MODEL(g_object_ref(self->rows)),
                                g_object_ref(gtk_column_view_get_sorter(self->view)));
    self->revealed = gtk_slice_list_model_new(G_LIST_MODEL(sorted), 0, 0);
    g_autoptr(GtkNoSelection) selection = gtk_no_selection_new(G_LIST_MODEL(self->revealed));
    gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(selection));
    gtk_column_view_set_single_click_activate(self->view, TRUE);
    gtk_column_view_set_reorderable(self->view, FALSE);
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "data-table");
    gtk_widget_add_css_class(GTK_WIDGET(self->view), "figures");
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(on_activate), self);
    adw_bin_set_child(ADW_BIN(self),
                      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
    g_signal_connect_object(scroll, "changed", G_CALLBACK(go_on_revealing), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(scroll, "value-changed", G_CALLBACK(go_on_revealing), self,
                            G_CONNECT_SWAPPED);
}
