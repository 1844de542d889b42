#include "events/event-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "events/event-cells.h"
#include "events/filter-menu.h"
#include "events/filters.h"
#include "keys.h"
#include "menus.h"
#include "picture.h"

#define CELL_PADDING 8
#define ROWS_PER_NOTCH 3

/* A row counts all events, as in the document; a line counts those that pass the filters. */
typedef struct {
    WlEventRef ref;
    guint64 row;
} Line;

struct _WlEventView {
    GtkWidget parent;
    WlDocument *document;
    WlDecoder *decoder;
    GtkAdjustment *scroll;
    GPtrArray *shown;
    GArray *lines; /* Of what is shown. */
    guint64 first_shown;
    guint64 anchor; /* The row at the other end of the selection, or WL_NO_ROW. */
    int row_height;
    int edges[WL_N_COLUMNS + 1];
    gboolean must_follow;
};

G_DEFINE_FINAL_TYPE(WlEventView, wl_event_view, GTK_TYPE_WIDGET)

const GPtrArray *wl_event_view_shown(WlEventView *self)
{
    return self->shown;
}

static const WlEventSet *listed(WlEventView *self)
{
    return wl_filters_listed(wl_filters_of(self->document));
}

static guint64 count_lines(WlEventView *self)
{
    return wl_event_set_count(listed(self), wl_document_trace(self->document));
}

/* How many lines come before the row. */
static guint64 line_of(WlEventView *self, guint64 row)
{
    const WlTrace *trace = wl_document_trace(self->document);
    WlEventRef ref;
    return row < trace->n_events && wl_order_event_at(trace, NULL, row, &ref)
               ? wl_order_row_in(trace, listed(self), ref)
               : count_lines(self);
}

static gboolean find_selected_rows(WlEventView *self, guint64 *first, guint64 *last)
{
    guint64 row = wl_document_selected_event(self->document);
    *first = MIN(row, self->anchor);
    *last = self->anchor == WL_NO_ROW ? row : MAX(row, self->anchor);
    return row != WL_NO_ROW;
}

guint64 wl_event_view_selection(WlEventView *self, guint64 *first_line)
{
    guint64 first, last;
    if (!find_selected_rows(self, &first, &last))
        return 0;
    *first_line = line_of(self, first);
    return line_of(self, last + 1) - *first_line;
}

static guint64 top_line(WlEventView *self)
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
    double top = (double)top_line(self), page = gtk_adjustment_get_page_size(self->scroll);
    double row = (double)line_of(self, wl_document_selected_event(self->document));
    if (scene->cursor < scene->view.from || scene->cursor > scene->view.to)
        top = (double)wl_order_count_before_in(scene->trace, listed(self), scene->view.from);
    else if (row == top - 1 || row == top + page)
        top += row < top ? -1 : 1;
    else if (row < top || row >= top + page)
        top = row - floor(page / 3);
    gtk_adjustment_set_value(self->scroll, top);
}

static void fit_scroll(WlEventView *self, double page)
{
    gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0,
                             MAX((double)count_lines(self), page), 1, page, page);
}

static void wl_event_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    measure_columns(self, width);
    fit_scroll(self, MAX(height / self->row_height - 1, 1));
    if (self->must_follow)
        follow_timeline(self);
    self->must_follow = FALSE;
    if (gtk_widget_get_first_child(widget))
        gtk_popover_present(GTK_POPOVER(gtk_widget_get_first_child(widget)));
}

static void read_lines(WlEventView *self, guint count)
{
    const WlTrace *trace = wl_document_trace(self->document);
    guint64 first = MIN(top_line(self), count_lines(self));
    if (first == self->first_shown && self->shown->len == count)
        return;
    self->first_shown = first;
    g_ptr_array_set_size(self->shown, 0);
    g_array_set_size(self->lines, 0);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, listed(self), first);
    for (Line line; self->shown->len < count && wl_cursor_next(cursor, &line.ref);) {
        line.row = listed(self) ? wl_order_row_of(trace, line.ref) : first + self->shown->len;
        g_array_append_val(self->lines, line);
        g_ptr_array_add(self->shown, wl_event_cells(trace, self->decoder, line.ref, line.row));
    }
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

static void draw_notice(WlEventView *self, GtkSnapshot *snapshot, const char *text)
{
    GtkWidget *widget = GTK_WIDGET(self);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    pango_layout_set_width(layout, gtk_widget_get_width(widget) * PANGO_SCALE);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    GdkRGBA color = wl_color_to_rgba(wl_current_theme()->dim_text);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(0, gtk_widget_get_height(widget) / 2.0f));
    gtk_snapshot_append_layout(snapshot, layout, &color);
    gtk_snapshot_restore(snapshot);
}

static void draw_background(WlEventView *self, GtkSnapshot *snapshot, guint index, int y)
{
    const WlTheme *theme = wl_current_theme();
    const WlEventSet *hits = wl_document_scene(self->document)->hits;
    const Line *line = &g_array_index(self->lines, Line, index);
    guint64 first, last;
    if (find_selected_rows(self, &first, &last) && line->row >= first && line->row <= last)
        draw_stripe(
            self, snapshot, y, self->row_height,
            wl_color_fade(theme->marker, gtk_widget_has_focus(GTK_WIDGET(self)) ? 0.3 : 0.18));
    else if ((self->first_shown + index) % 2)
        draw_stripe(self, snapshot, y, self->row_height, theme->panel);
    GdkRGBA mark = wl_color_to_rgba(theme->marker);
    if (hits && wl_event_set_has(hits, line->ref.stream, line->ref.index))
        gtk_snapshot_append_color(snapshot, &mark,
                                  &GRAPHENE_RECT_INIT(0, y + 1, 3, self->row_height - 2));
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

    read_lines(self, gtk_widget_get_height(widget) / self->row_height);
    if (self->shown->len == 0 && listed(self))
        draw_notice(self, snapshot, _("No events pass the filters"));
    for (guint i = 0; i < self->shown->len; i++) {
        int y = (int)(i + 1) * self->row_height;
        draw_background(self, snapshot, i, y);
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
    if (index < 0 || (guint)index >= self->shown->len)
        return NULL;
    *row = g_array_index(self->lines, Line, index).row;
    return self->shown->pdata[index];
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

static void select_row(WlEventView *self, guint64 row, GdkModifierType modifiers)
{
    guint64 anchor =
        self->anchor != WL_NO_ROW ? self->anchor : wl_document_selected_event(self->document);
    wl_document_select_event(self->document, row);
    self->anchor = modifiers & GDK_SHIFT_MASK ? anchor : WL_NO_ROW;
}

static void show_menu(WlEventView *self, double x, double y)
{
    g_autoptr(GMenu) menu = g_menu_new();
    GMenu *section = wl_menu_add_section(menu);
    guint64 row;
    GStrv cells = cells_at(self, y, &row);
    if (cells) {
        g_menu_append(section, _("Show Details"), "win.show-details");
        g_menu_append(section, _("Copy"), "win.copy-events");
        g_menu_append(section, _("Plot…"), "win.new-plot");
        if (*cells[WL_COLUMN_TASK])
            wl_filter_menu_add_task(menu, cells[WL_COLUMN_TASK]);
        wl_filter_menu_add_event(menu, cells[WL_COLUMN_EVENT]);
        wl_filter_menu_add_cpu(menu, (int)g_ascii_strtoll(cells[WL_COLUMN_CPU], NULL, 10));
    }
    section = wl_menu_add_section(menu);
    g_menu_append(section, _("Clear Filters"), "win.clear-filters");
    g_menu_append(section, _("Save List as CSV…"), "win.save-list");
    wl_menu_pop_up(GTK_WIDGET(self), menu, x, y);
}

static void show_menu_at_selection(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlEventView *self = WL_EVENT_VIEW(widget);
    double y = 0;
    for (guint i = 0; i < self->lines->len; i++)
        if (g_array_index(self->lines, Line, i).row == wl_document_selected_event(self->document))
            y = (i + 1.5) * self->row_height;
    show_menu(self, self->edges[WL_COLUMN_EVENT], y);
}

static void on_pressed(WlEventView *self, int count, double x, double y, GtkEventController *click)
{
    gboolean wants_menu =
        gdk_event_triggers_context_menu(gtk_event_controller_get_current_event(click));
    guint64 row, first, last;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    gboolean has_row = cells_at(self, y, &row) != NULL;
    if (has_row &&
        !(wants_menu && find_selected_rows(self, &first, &last) && row >= first && row <= last))
        select_row(self, row, gtk_event_controller_get_current_event_state(click));
    if (wants_menu)
        show_menu(self, x, y);
    else if (has_row && count == 2)
        gtk_widget_activate_action(GTK_WIDGET(self), "win.show-details", NULL);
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

static gboolean on_key(WlEventView *self, guint key, guint code, GdkModifierType modifiers)
{
    const WlTrace *trace = wl_document_trace(self->document);
    gint64 count = (gint64)count_lines(self),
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
        /* The selected event may be one that the filters hide, between two lines. */
        gint64 from = selected == WL_NO_ROW ? (gint64)top_line(self) - (moves[i].step == 1)
                      : moves[i].step > 0   ? (gint64)line_of(self, selected + 1) - 1
                                            : (gint64)line_of(self, selected);
        WlEventRef ref;
        if (wl_order_event_at(trace, listed(self), CLAMP(from + moves[i].step, 0, count - 1), &ref))
            select_row(self, wl_order_row_of(trace, ref), modifiers);
        return TRUE;
    }
    return FALSE;
}

/* A screen reader speaks the focused widget's name when it changes. */
static void announce_selection(WlEventView *self)
{
    const WlTrace *trace = wl_document_trace(self->document);
    guint64 row = wl_document_selected_event(self->document);
    g_autofree char *text = NULL;
    WlEventRef ref;
    if (row != WL_NO_ROW && wl_order_event_at(trace, NULL, row, &ref)) {
        g_auto(GStrv) cells = wl_event_cells(trace, self->decoder, ref, row);
        text = g_strdup_printf(_("%s by %s on CPU %s at %s: %s"), cells[WL_COLUMN_EVENT],
                               cells[WL_COLUMN_TASK], cells[WL_COLUMN_CPU], cells[WL_COLUMN_TIME],
                               cells[WL_COLUMN_TEXT]);
    }
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   text ? text : _("Events"), -1);
}

static void on_changed(WlEventView *self, WlChange what)
{
    if (what & WL_CHANGE_EVENT) {
        self->anchor = WL_NO_ROW;
        announce_selection(self);
    }
    /* Until it first has a size, the first allocation does this. */
    if (what & (WL_CHANGE_VIEW | WL_CHANGE_EVENT) && !self->must_follow)
        follow_timeline(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_filtered(WlEventView *self)
{
    self->first_shown = WL_NO_ROW;
    fit_scroll(self, gtk_adjustment_get_page_size(self->scroll));
    on_changed(self, WL_CHANGE_VIEW);
}

static const WlKey keys[] = {
    {"Return", "win.show-details", NULL},
    {"<Control>c", "win.copy-events", N_("Copy the selected events")},
    {"Menu <Shift>F10", "list.show-menu", N_("Menu of the selected event")},
};

void wl_event_list_list_keys(void)
{
    wl_keys_list(N_("Events"), keys, G_N_ELEMENTS(keys));
}

GtkWidget *wl_event_list_new(WlDocument *document)
{
    WlEventView *self = g_object_new(WL_TYPE_EVENT_VIEW, "hexpand", TRUE, NULL);
    self->document = g_object_ref(document);
    self->decoder = wl_decoder_new(wl_document_trace(document));
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(wl_filters_of(document), "applied", G_CALLBACK(on_filtered), self,
                            G_CONNECT_SWAPPED);

    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "view");
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self));
    gtk_box_append(GTK_BOX(box), gtk_scrollbar_new(GTK_ORIENTATION_VERTICAL, self->scroll));
    return box;
}

static void wl_event_view_dispose(GObject *object)
{
    for (GtkWidget *menu; (menu = gtk_widget_get_first_child(GTK_WIDGET(object)));)
        gtk_widget_unparent(menu);
    G_OBJECT_CLASS(wl_event_view_parent_class)->dispose(object);
}

static void wl_event_view_finalize(GObject *object)
{
    WlEventView *self = WL_EVENT_VIEW(object);
    g_ptr_array_unref(self->shown);
    g_array_unref(self->lines);
    g_clear_pointer(&self->decoder, wl_decoder_free);
    g_clear_object(&self->scroll);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_event_view_parent_class)->finalize(object);
}

static void wl_event_view_class_init(WlEventViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_event_view_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_event_view_finalize;
    widget_class->size_allocate = wl_event_view_size_allocate;
    widget_class->snapshot = wl_event_view_snapshot;
    widget_class->query_tooltip = wl_event_view_query_tooltip;
    gtk_widget_class_install_action(widget_class, "list.show-menu", NULL, show_menu_at_selection);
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
    self->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    self->anchor = WL_NO_ROW;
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

    wl_keys_bind(widget, keys, G_N_ELEMENTS(keys));
    add_input(self, g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "pressed",
              G_CALLBACK(on_pressed));
    add_input(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    add_input(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
              G_CALLBACK(on_scroll));
}
