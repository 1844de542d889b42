#include "source/code-view.h"

#define GUTTER_PADDING 10
/* Of the view's height, above the marked line. */
#define SHARE_ABOVE 0.4

struct _WlCodeView {
    GtkTextView parent;
    GtkWidget *gutter;
    int first;  /* The number of the buffer's first line. */
    int marked; /* Likewise a number, not an index. */
    guint scrolling;
};

G_DEFINE_FINAL_TYPE(WlCodeView, wl_code_view, GTK_TYPE_TEXT_VIEW)

/* Translucent, so that it suits both the light and the dark style. */
static const GdkRGBA mark_color = {0.91f, 0.35f, 0.05f, 0.2f};

static PangoLayout *lay_out_number(WlCodeView *self, int number)
{
    g_autofree char *text = g_strdup_printf("%d", number);
    return gtk_widget_create_pango_layout(GTK_WIDGET(self), text);
}

static void draw_numbers(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    WlCodeView *self = data;
    GdkRectangle visible;
    GtkTextIter line;
    GdkRGBA ink;
    gtk_style_context_get_color(gtk_widget_get_style_context(data), &ink);
    gtk_text_view_get_visible_rect(data, &visible);
    gtk_text_view_get_line_at_y(data, &line, visible.y, NULL);
    int count = gtk_text_buffer_get_line_count(gtk_text_view_get_buffer(data));
    for (int index = gtk_text_iter_get_line(&line), y = 0; index < count && y < height; index++) {
        int line_height, number_width;
        gtk_text_iter_set_line(&line, index);
        gtk_text_view_get_line_yrange(data, &line, &y, &line_height);
        gtk_text_view_buffer_to_window_coords(data, GTK_TEXT_WINDOW_LEFT, 0, y, NULL, &y);
        gboolean is_marked = self->first + index == self->marked;
        if (is_marked) {
            gdk_cairo_set_source_rgba(cr, &mark_color);
            cairo_rectangle(cr, 0, y, width, line_height);
            cairo_fill(cr);
        }
        g_autoptr(PangoLayout) number = lay_out_number(self, self->first + index);
        pango_layout_get_pixel_size(number, &number_width, NULL);
        cairo_set_source_rgba(cr, ink.red, ink.green, ink.blue, is_marked ? 1 : 0.55);
        cairo_move_to(cr, width - GUTTER_PADDING - number_width,
                      y + gtk_text_view_get_pixels_above_lines(data));
        pango_cairo_show_layout(cr, number);
    }
}

/*
 * GTK measures the lines bit by bit, and its own scrolling to a mark misses a line far down. So
 * this follows the cursor's line in each frame, until the last line has a height and all is still.
 */
static gboolean scroll_to_cursor(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    GtkTextView *view = GTK_TEXT_VIEW(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(view);
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(view));
    GtkTextIter cursor, end;
    int y, last_height;
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    gtk_text_buffer_get_end_iter(buffer, &end);
    gtk_text_view_get_line_yrange(view, &cursor, &y, NULL);
    gtk_text_view_get_line_yrange(view, &end, NULL, &last_height);
    double before = gtk_adjustment_get_value(scroll);
    gtk_adjustment_set_value(scroll, y - (int)(gtk_widget_get_height(widget) * SHARE_ABOVE));
    if (gtk_widget_get_height(widget) == 0 || last_height == 0 ||
        gtk_adjustment_get_value(scroll) != before)
        return G_SOURCE_CONTINUE;
    WL_CODE_VIEW(widget)->scrolling = 0;
    return G_SOURCE_REMOVE;
}

void wl_code_view_show(WlCodeView *self, const WlSourceExcerpt *excerpt, int line)
{
    GtkTextView *view = GTK_TEXT_VIEW(self);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(view);
    self->first = excerpt->first;
    self->marked = line;
    gtk_text_buffer_set_text(buffer, excerpt->text->str, (int)excerpt->text->len);

    g_autoptr(PangoLayout) widest = lay_out_number(self, excerpt->last);
    int width;
    pango_layout_get_pixel_size(widest, &width, NULL);
    gtk_widget_set_size_request(self->gutter, width + 2 * GUTTER_PADDING, -1);
    gtk_widget_queue_draw(self->gutter);

    GtkTextIter start, end;
    gtk_text_buffer_get_iter_at_line(buffer, &start, MIN(line, excerpt->last) - excerpt->first);
    end = start;
    gtk_text_iter_forward_line(&end);
    if (line <= excerpt->last)
        gtk_text_buffer_apply_tag_by_name(buffer, "marked", &start, &end);
    gtk_text_buffer_place_cursor(buffer, &start);
    gtk_adjustment_set_value(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self)), 0);
    if (!self->scrolling)
        self->scrolling =
            gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_cursor, NULL, NULL);
}

/* GTK does not draw a gutter again when the text scrolls, or when its lines get their heights. */
static void follow_scrolling(WlCodeView *self)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self));
    g_signal_connect_object(scroll, "value-changed", G_CALLBACK(gtk_widget_queue_draw),
                            self->gutter, G_CONNECT_SWAPPED);
    g_signal_connect_object(scroll, "changed", G_CALLBACK(gtk_widget_queue_draw), self->gutter,
                            G_CONNECT_SWAPPED);
}

static void wl_code_view_dispose(GObject *object)
{
    g_signal_handlers_disconnect_by_func(object, follow_scrolling, NULL);
    G_OBJECT_CLASS(wl_code_view_parent_class)->dispose(object);
}

static void wl_code_view_class_init(WlCodeViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = wl_code_view_dispose;
}

static void wl_code_view_init(WlCodeView *self)
{
    GtkTextView *view = GTK_TEXT_VIEW(self);
    g_object_set(self, "editable", FALSE, "monospace", TRUE, "pixels-above-lines", 1,
                 "pixels-below-lines", 1, NULL);
    gtk_text_buffer_create_tag(gtk_text_view_get_buffer(view), "marked",
                               "paragraph-background-rgba", &mark_color, NULL);
    self->gutter = gtk_drawing_area_new();
    /* GTK 4.8 paints a gutter twice, which would darken one that is not opaque. */
    gtk_widget_add_css_class(self->gutter, "view");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->gutter), draw_numbers, self, NULL);
    gtk_text_view_set_gutter(view, GTK_TEXT_WINDOW_LEFT, self->gutter);
    g_signal_connect(self, "notify::vadjustment", G_CALLBACK(follow_scrolling), NULL);
}
