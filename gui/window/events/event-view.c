#include "events/event-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "events/event-cells.h"
#include "picture.h"

#define CELL_PADDING 8
#define ROWS_PER_NOTCH 3

struct _WlEventView {
    GtkWidget parent;
    WlDocument *document;
    WlDecoder *decoder;
    GtkAdjustment *scroll;
    GPtrArray *shown;
    guint64 first_shown;
    int row_height;
    int edges[WL_N_COLUMNS + 1];
    gboolean must_follow;
};

G_DEFINE_FINAL_TYPE(WlEventView, wl_event_view, GTK_TYPE_WIDGET)

const GPtrArray *wl_event_view_shown(WlEventView *self)
{
    return self->shown;
}

static guint64 count_rows(WlEventView *self)
{
    return wl_document_trace(self->document)->n_events;
}

static guint64 top_row(WlEventView *self)
{
    return (guint64)llround(gtk_adjustment_get_value(self->scroll));
}

static PangoLayout *new_layout(WlEventView *self)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    return layout;
}

static void measure_columns(WlEventView *self, int total_width)
{
    g_autoptr(PangoLayout) layout = new_layout(self);
    for (guint column = 0; column < WL_N_COLUMNS; column++) {
        g_autofree char *sample = wl_event_column_sample(column, wl_document_trace(self->document));
        int sample_width, title_width;
        pango_layout_set_text(layout, sample, -1);
        pango_layout_get_pixel_size(layout, &sample_width, NULL);
        pango_layout_set_text(layout, wl_event_column_title(column), -1);
        pango_layout_get_pixel_size(layout, &title_width, &self->row_height);
        self->edges[column + 1] =
            self->edges[column] + MAX(sample_width, title_width) + 2 * CELL_PADDING + 2;
    }
    self->edges[WL_N_COLUMNS] = MAX(total_width, self->edges[WL_N_COLUMNS]);
    self->row_height += 4;
}

/* Shows the selected event if it is in the timeline's view, and else the start of that view. */
static void follow_timeline(WlEventView *self)
{
    const WlScene *scene = wl_document_scene(self->document);
    double top = (double)top_row(self), page = gtk_adjustment_get_page_size(self->scroll);
    double row = (double)wl_document_selected_event(self->document);
    if (scene->cursor < scene->view.from || scene->cursor > scene->view.to)
        top = (double)wl_order_count_before(scene->trace, scene->view.from);
    else if (row == top - 1 || row == top + page)
        top += row < top ? -1 : 1;
    else if (row < top || row >= top + page)
        top = row - floor(page / 3);
    gtk_adjustment_set_value(self->scroll, top);
}

static void wl_event_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    measure_columns(self, width);
    int page = MAX(height / self->row_height - 1, 1);
    gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0,
                             (double)MAX(count_rows(self), (guint64)page), 1, page, page);
    if (self->must_follow)
        follow_timeline(self);
    self->must_follow = FALSE;
}

static void read_rows(WlEventView *self, guint count)
{
    const WlTrace *trace = wl_document_trace(self->document);
    guint64 first = MIN(top_row(self), trace->n_events);
    if (first == self->first_shown && self->shown->len == count)
        return;
    self->first_shown = first;
    g_ptr_array_set_size(self->shown, 0);
    g_autoptr(WlCursor) cursor = wl_cursor_new(trace, first);
    for (WlEventRef ref; self->shown->len < count && wl_cursor_next(cursor, &ref);)
        g_ptr_array_add(self->shown,
                        wl_event_cells(trace, self->decoder, ref, first + self->shown->len));
}

static void draw_cell(WlEventView *self, GtkSnapshot *snapshot, PangoLayout *layout, guint column,
                      int y, const char *text, WlColor color)
{
    int width = self->edges[column + 1] - self->edges[column] - 2 * CELL_PADDING;
    pango_layout_set_text(layout, text, -1);
    pango_layout_set_width(layout, width * PANGO_SCALE);
    pango_layout_set_alignment(layout, wl_event_column_is_number(column) ? PANGO_ALIGN_RIGHT
                                                                         : PANGO_ALIGN_LEFT);
    GdkRGBA rgba = wl_color_to_rgba(color);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot,
                           &GRAPHENE_POINT_INIT(self->edges[column] + CELL_PADDING, y + 2));
    gtk_snapshot_append_layout(snapshot, layout, &rgba);
    gtk_snapshot_restore(snapshot);
}

static void draw_stripe(WlEventView *self, GtkSnapshot *snapshot, int y, int height, WlColor color)
{
    GdkRGBA rgba = wl_color_to_rgba(color);
    gtk_snapshot_append_color(snapshot, &rgba,
                              &GRAPHENE_RECT_INIT(0, y, self->edges[WL_N_COLUMNS], height));
}

static void wl_event_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    const WlTheme *theme = wl_current_theme();
    g_autoptr(PangoLayout) layout = new_layout(self);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    draw_stripe(self, snapshot, 0, gtk_widget_get_height(widget), theme->background);
    draw_stripe(self, snapshot, self->row_height - 1, 1, theme->rule);
    for (guint column = 0; column < WL_N_COLUMNS; column++)
        draw_cell(self, snapshot, layout, column, 0, wl_event_column_title(column),
                  theme->dim_text);

    read_rows(self, gtk_widget_get_height(widget) / self->row_height);
    for (guint i = 0; i < self->shown->len; i++) {
        int y = (int)(i + 1) * self->row_height;
        guint64 row = self->first_shown + i;
        if (row == wl_document_selected_event(self->document))
            draw_stripe(self, snapshot, y, self->row_height,
                        wl_color_fade(theme->marker, gtk_widget_has_focus(widget) ? 0.3 : 0.18));
        else if (row % 2)
            draw_stripe(self, snapshot, y, self->row_height, theme->panel);
        for (guint column = 0; column < WL_N_COLUMNS; column++) {
            gboolean is_minor =
                column == WL_COLUMN_ROW || column == WL_COLUMN_PID || column == WL_COLUMN_FLAGS;
            draw_cell(self, snapshot, layout, column, y, ((GStrv)self->shown->pdata[i])[column],
                      is_minor ? theme->dim_text : theme->text);
        }
    }
}

static GStrv cells_at(WlEventView *self, double y, guint64 *row)
{
    int index = (int)y / MAX(self->row_height, 1) - 1;
    *row = self->first_shown + index;
    return index >= 0 && (guint)index < self->shown->len ? self->shown->pdata[index] : NULL;
}

static gboolean wl_event_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                            GtkTooltip *tooltip)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    guint64 row;
    GStrv cells = cells_at(self, y, &row);
    if (by_keyboard || !cells || x < self->edges[WL_COLUMN_TEXT])
        return FALSE;
    g_autoptr(PangoLayout) layout = new_layout(self);
    int width;
    pango_layout_set_text(layout, cells[WL_COLUMN_TEXT], -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    gtk_tooltip_set_text(tooltip, cells[WL_COLUMN_TEXT]);
    gtk_tooltip_set_tip_area(
        tooltip, &(GdkRectangle){x - 40, y - y % self->row_height, 80, self->row_height});
    return self->edges[WL_COLUMN_TEXT] + width + 2 * CELL_PADDING > gtk_widget_get_width(widget);
}

static void on_pressed(WlEventView *self, int count, double x, double y)
{
    guint64 row;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    if (cells_at(self, y, &row))
        wl_document_select_event(self->document, row);
}

static gboolean on_scroll(WlEventView *self, double dx, double dy,
                          GtkEventControllerScroll *controller)
{
    gboolean by_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    gtk_adjustment_set_value(self->scroll,
                             gtk_adjustment_get_value(self->scroll) +
                                 (by_wheel ? dy * ROWS_PER_NOTCH : dy / self->row_height));
    return TRUE;
}

static gboolean on_key(WlEventView *self, guint key)
{
    gint64 count = (gint64)count_rows(self),
           page = (gint64)gtk_adjustment_get_page_size(self->scroll);
    const struct {
        guint key;
        gint64 step;
    } moves[] = {{GDK_KEY_Up, -1},          {GDK_KEY_Down, 1},      {GDK_KEY_Page_Up, -page},
                 {GDK_KEY_Page_Down, page}, {GDK_KEY_Home, -count}, {GDK_KEY_End, count}};
    guint64 selected = wl_document_selected_event(self->document);
    for (gsize i = 0; count > 0 && i < G_N_ELEMENTS(moves); i++) {
        if (moves[i].key != key)
            continue;
        gint64 from =
            selected == WL_NO_ROW ? (gint64)top_row(self) - (moves[i].step == 1) : (gint64)selected;
        wl_document_select_event(self->document, CLAMP(from + moves[i].step, 0, count - 1));
        return TRUE;
    }
    return FALSE;
}

static void on_changed(WlEventView *self, WlChange what)
{
    if (!(what & (WL_CHANGE_VIEW | WL_CHANGE_EVENT)))
        return;
    self->must_follow = TRUE;
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

GtkWidget *wl_event_list_new(WlDocument *document)
{
    WlEventView *self = g_object_new(WL_TYPE_EVENT_VIEW, "hexpand", TRUE, NULL);
    self->document = g_object_ref(document);
    self->decoder = wl_decoder_new(wl_document_trace(document));
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);

    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "view");
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self));
    gtk_box_append(GTK_BOX(box), gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll));
    return box;
}

static void wl_event_view_finalize(GObject *object)
{
    WlEventView *self = WL_EVENT_VIEW(object);
    g_ptr_array_unref(self->shown);
    g_clear_pointer(&self->decoder, wl_decoder_free);
    g_clear_object(&self->scroll);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_event_view_parent_class)->finalize(object);
}

static void wl_event_view_class_init(WlEventViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_event_view_finalize;
    widget_class->size_allocate = wl_event_view_size_allocate;
    widget_class->snapshot = wl_event_view_snapshot;
    widget_class->query_tooltip = wl_event_view_query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "eventview");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GRID);
}

static void add_input(WlEventView *self, gpointer controller, const char *signal,
                      GCallback callback)
{
    g_signal_connect_swapped(controller, signal, callback, self);
    gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

static void wl_event_view_init(WlEventView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->shown = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    self->must_follow = TRUE;
    self->scroll = g_object_ref_sink(gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    g_signal_connect_object(self->scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(gtk_widget_queue_draw), NULL);
    gtk_widget_set_focusable(widget, TRUE);
    gtk_widget_set_has_tooltip(widget, TRUE);
    gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Events"),
                                   -1);
    wl_follow_theme(widget);

    add_input(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
    add_input(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    add_input(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
              G_CALLBACK(on_scroll));
}
