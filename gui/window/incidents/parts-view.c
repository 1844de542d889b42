#include "incidents/parts-view.h"

#include "base/decimals.h"
#include "focus.h"
#include "palette.h"
#include "report/account.h"
#include "widgets/appearance.h"
#include "widgets/swatch.h"
#include "widgets/widgets.h"

struct _WlPartsView {
    GtkBox parent;
    WlDocument *document;
    const WlExplanation *focus;
    GtkDrawingArea *bar;
    GtkListBox *list;
};

G_DEFINE_FINAL_TYPE(WlPartsView, wl_parts_view, GTK_TYPE_BOX)

static double share_of(const WlExplanation *focus, const WlPart *part)
{
    return (double)part->length / (double)MAX(wl_explanation_length(focus), 1);
}

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    WlPartsView *self = data;
    const WlExplanation *focus = self->focus;
    if (!focus)
        return;
    g_auto(WlTheme) theme = wl_scene_theme(wl_document_scene(self->document), wl_current_theme());
    double x = 0;
    for (guint i = 0; i < focus->parts->len; i++) {
        const WlPart *part = &g_array_index(focus->parts, WlPart, i);
        double length = share_of(focus, part) * width;
        GdkRGBA color =
            wl_color_to_rgba(wl_part_color(&theme, wl_document_trace(self->document), part));
        gdk_cairo_set_source_rgba(cr, &color);
        cairo_rectangle(cr, x, 0, length > 3 ? length - 1 : length, height);
        cairo_fill(cr);
        x += length;
    }
}

static void go_to_part(WlPartsView *self, guint index)
{
    const WlPart part = g_array_index(self->focus->parts, WlPart, index);
    if (part.end <= part.start)
        return;
    WlDocument *document = self->document;
    wl_document_set_view(
        document, wl_view_frame(wl_document_trace(document), (WlRange){part.start, part.end}));
    wl_document_select_event_near(document, part.start, part.cpu);
}

static void on_row_activated(WlPartsView *self, GtkListBoxRow *row)
{
    go_to_part(self, gtk_list_box_row_get_index(row));
}

static void on_bar_released(WlPartsView *self, int count, double x)
{
    const WlExplanation *focus = self->focus;
    double left = x / gtk_widget_get_width(GTK_WIDGET(self->bar));
    for (guint i = 0; focus && i < focus->parts->len; i++) {
        left -= share_of(focus, &g_array_index(focus->parts, WlPart, i));
        if (left < 0) {
            go_to_part(self, i);
            return;
        }
    }
}

static GtkWidget *new_figure(const char *text, int width, gboolean dim)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 1.0, "width-chars", width, NULL);
    gtk_widget_set_css_classes(label, (const char *[]){"numeric", dim ? "dim-label" : NULL, NULL});
    return label;
}

static GtkWidget *new_row(const WlScene *scene, const WlExplanation *focus, const WlPart *part)
{
    GtkWidget *swatch = wl_swatch_new();
    wl_swatch_set_part(WL_SWATCH(swatch), scene, part);
    double percent = 100 * share_of(focus, part);
    g_autofree char *share =
        g_strconcat(percent < 0.1 ? "< " : "", wl_format_percent(MAX(percent, 0.1), 1).text, NULL);

    g_autofree char *label = wl_tell_part(focus, part, NULL);
    GtkBox *row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    gtk_box_append(row, swatch);
    gtk_box_append(row,
                   g_object_new(GTK_TYPE_LABEL, "label", label, "tooltip-text", label, "xalign",
                                0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    gtk_box_append(row, new_figure(wl_format_duration_digits(part->length, 4).text, 8, FALSE));
    gtk_box_append(row, new_figure(share, 6, TRUE));
    return GTK_WIDGET(row);
}

void wl_parts_view_show(WlPartsView *self, WlDocument *document, const WlExplanation *focus)
{
    self->document = document;
    self->focus = focus;
    wl_list_box_clear(self->list);
    for (guint i = 0; i < focus->parts->len; i++)
        gtk_list_box_append(self->list, new_row(wl_document_scene(document), focus,
                                                &g_array_index(focus->parts, WlPart, i)));
    gtk_widget_queue_draw(GTK_WIDGET(self->bar));
}

static void wl_parts_view_class_init(WlPartsViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/parts-view.ui");
    gtk_widget_class_bind_template_child(widget_class, WlPartsView, bar);
    gtk_widget_class_bind_template_child(widget_class, WlPartsView, list);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_bar_released);
}

static void wl_parts_view_init(WlPartsView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->bar, draw_bar, self, NULL);
    wl_follow_theme(GTK_WIDGET(self->bar));
}
