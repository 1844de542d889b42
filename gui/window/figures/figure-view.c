#include "figures/figure-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "background.h"
#include "figures/output.h"
#include "widgets/appearance.h"

#define CHECK_SIZE 12

struct _WlFigureView {
    GtkWidget parent;
    WlFigure *figure;
    gboolean fills;
    GdkTexture *texture;
    WlPaper paper; /* The texture's. */
    WlBackground *drawing;
    gboolean stale;    /* One drawing at a time: the next starts when this one is done. */
    int width, height; /* Device pixels. */
};

G_DEFINE_FINAL_TYPE(WlFigureView, wl_figure_view, GTK_TYPE_WIDGET)

typedef struct {
    WlFigure *figure;
    int width, height;
    cairo_surface_t *image;
    char *status;
} Drawing;

static void free_drawing(gpointer data)
{
    Drawing *drawing = data;
    wl_figure_free(drawing->figure);
    cairo_surface_destroy(drawing->image);
    g_free(drawing->status);
    g_free(drawing);
}

static gpointer draw(gpointer input, WlJob *job)
{
    Drawing *drawing = input;
    WlFigure *figure = drawing->figure;
    g_autoptr(GError) error = NULL;
    int width, height;
    if (wl_job_check(job, &error) && wl_figure_measure(figure, &width, &height, &error)) {
        drawing->status = g_strdup_printf(_("%ld × %ld pixels"), lround(width * figure->density),
                                          lround(height * figure->density));
        figure->density = MIN((double)drawing->width / width, (double)drawing->height / height);
        drawing->image = wl_job_check(job, &error) ? wl_figure_draw(figure, &error) : NULL;
    }
    if (error) {
        g_free(drawing->status);
        drawing->status = g_strdup(error->message);
    }
    return drawing;
}

static GdkTexture *to_texture(cairo_surface_t *image)
{
    int height = cairo_image_surface_get_height(image);
    gsize stride = cairo_image_surface_get_stride(image);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(
        cairo_image_surface_get_data(image), stride * height, (GDestroyNotify)cairo_surface_destroy,
        cairo_surface_reference(image));
    return gdk_memory_texture_new(cairo_image_surface_get_width(image), height, GDK_MEMORY_DEFAULT,
                                  bytes, stride);
}

static void redraw(WlFigureView *self);

static void on_drawn(gpointer owner, gpointer result)
{
    WlFigureView *self = owner;
    const Drawing *drawing = result;
    g_clear_object(&self->texture);
    self->texture = drawing->image ? to_texture(drawing->image) : NULL;
    self->paper = drawing->figure->paper;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (self->stale)
        redraw(self);
    else
        g_signal_emit_by_name(self, "drawn", drawing->status, self->texture != NULL);
}

static void redraw(WlFigureView *self)
{
    static const WlWork work = {draw, on_drawn, free_drawing, NULL};
    self->stale = self->drawing || !self->figure || self->width <= 0 || self->height <= 0;
    if (self->stale)
        return;
    Drawing *drawing = g_new(Drawing, 1);
    *drawing = (Drawing){wl_figure_copy(self->figure), self->width, self->height, NULL, NULL};
    if (self->fills)
        drawing->figure->medium = wl_medium_of_size(MAX(self->width, WL_MIN_FIGURE_SIDE),
                                                    MAX(self->height, WL_MIN_FIGURE_SIDE));
    wl_background_start(&self->drawing, &work, drawing, self);
}

void wl_figure_view_show(WlFigureView *self, WlFigure *figure, gboolean fills)
{
    g_clear_pointer(&self->figure, wl_figure_free);
    self->figure = figure;
    self->fills = fills;
    redraw(self);
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    WlFigureView *self = WL_FIGURE_VIEW(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (self->width == width * scale && self->height == height * scale)
        return;
    self->width = width * scale;
    self->height = height * scale;
    redraw(self);
}

static void snapshot_checks(GtkSnapshot *snapshot, const graphene_rect_t *area,
                            const WlTheme *theme)
{
    GdkRGBA even = wl_color_to_rgba(theme->background), odd = wl_color_to_rgba(theme->grid);
    float x = area->origin.x, y = area->origin.y, size = CHECK_SIZE;
    gtk_snapshot_push_repeat(snapshot, area, NULL);
    gtk_snapshot_append_color(snapshot, &even, &GRAPHENE_RECT_INIT(x, y, 2 * size, 2 * size));
    gtk_snapshot_append_color(snapshot, &odd, &GRAPHENE_RECT_INIT(x, y, size, size));
    gtk_snapshot_append_color(snapshot, &odd, &GRAPHENE_RECT_INIT(x + size, y + size, size, size));
    gtk_snapshot_pop(snapshot);
}

static void snapshot_figure(GtkWidget *widget, GtkSnapshot *snapshot)
{
    WlFigureView *self = WL_FIGURE_VIEW(widget);
    if (!self->texture)
        return;
    float room_x = gtk_widget_get_width(widget), room_y = gtk_widget_get_height(widget);
    float width = gdk_texture_get_width(self->texture);
    float height = gdk_texture_get_height(self->texture);
    float scale = MIN(room_x / width, room_y / height);
    graphene_rect_t area =
        GRAPHENE_RECT_INIT(floorf((room_x - width * scale) / 2),
                           floorf((room_y - height * scale) / 2), width * scale, height * scale);
    if (!self->fills) {
        GskRoundedRect outline;
        gsk_rounded_rect_init_from_rect(&outline, &area, 0);
        gtk_snapshot_append_outset_shadow(snapshot, &outline, &(GdkRGBA){0, 0, 0, 0.3f}, 0, 1, 1,
                                          6);
    }
    if (wl_paper_is_transparent(self->paper))
        snapshot_checks(snapshot, &area, wl_paper_theme(self->paper));
    gtk_snapshot_append_texture(snapshot, self->texture, &area);
}

static void wl_figure_view_dispose(GObject *object)
{
    WlFigureView *self = WL_FIGURE_VIEW(object);
    wl_background_cancel(&self->drawing);
    g_clear_pointer(&self->figure, wl_figure_free);
    g_clear_object(&self->texture);
    G_OBJECT_CLASS(wl_figure_view_parent_class)->dispose(object);
}

static void wl_figure_view_class_init(WlFigureViewClass *class)
{
    G_OBJECT_CLASS(class)->dispose = wl_figure_view_dispose;
    GTK_WIDGET_CLASS(class)->size_allocate = size_allocate;
    GTK_WIDGET_CLASS(class)->snapshot = snapshot_figure;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("drawn", WL_TYPE_FIGURE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void wl_figure_view_init(WlFigureView *self)
{
}
