#include "widgets/picture.h"

#include "widgets/appearance.h"

void wl_picture_clear(WlPicture *picture)
{
    g_clear_pointer(&picture->canvas, wl_canvas_free);
    g_clear_pointer(&picture->font, g_free);
    g_clear_object(&picture->texture);
    for (gsize i = 0; i < G_N_ELEMENTS(picture->surfaces); i++)
        g_clear_pointer(&picture->surfaces[i], cairo_surface_destroy);
}

void wl_picture_invalidate(WlPicture *picture, GtkWidget *widget)
{
    picture->stale = TRUE;
    gtk_widget_queue_draw(widget);
}

static void on_settings_changed(GtkWidget *widget)
{
    WlPicture *picture = g_object_get_data(G_OBJECT(widget), "picture");
    picture->zoom = wl_text_zoom(widget);
    picture->stale = TRUE;
    gtk_widget_queue_resize(widget);
}

void wl_picture_follow_text_size(WlPicture *picture, GtkWidget *widget)
{
    g_object_set_data(G_OBJECT(widget), "picture", picture);
    g_signal_connect_object(gtk_widget_get_settings(widget), "notify",
                            G_CALLBACK(on_settings_changed), widget, G_CONNECT_SWAPPED);
    on_settings_changed(widget);
}

static void follow_font(WlPicture *picture, GtkWidget *widget)
{
    g_autofree char *font = NULL;
    g_object_get(gtk_widget_get_settings(widget), "gtk-font-name", &font, NULL);
    if (picture->canvas && g_strcmp0(font, picture->font) == 0)
        return;
    wl_picture_clear(picture);
    picture->canvas = wl_canvas_new(font ? font : "Sans");
    picture->font = g_steal_pointer(&font);
}

/* Fresh pixels cost more in page faults than the painting does, so take any that GTK has let go. */
static cairo_surface_t *find_surface(WlPicture *picture, int width, int height)
{
    cairo_surface_t **slot = &picture->surfaces[0];
    while (*slot && cairo_surface_get_reference_count(*slot) > 1 &&
           slot + 1 < picture->surfaces + G_N_ELEMENTS(picture->surfaces))
        slot++;
    if (*slot && cairo_surface_get_reference_count(*slot) == 1 &&
        cairo_image_surface_get_width(*slot) == width &&
        cairo_image_surface_get_height(*slot) == height) {
        memset(cairo_image_surface_get_data(*slot), 0,
               (gsize)cairo_image_surface_get_stride(*slot) * height);
    } else {
        g_clear_pointer(slot, cairo_surface_destroy);
        *slot = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    }
    return cairo_surface_reference(*slot);
}

/* GTK would hand over a recording surface, on which the many small fills are slow. */
static GdkTexture *render(WlPicture *picture, GtkWidget *widget, int scale, WlPaintFunc paint)
{
    WlBox bounds = {0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
    int width = (int)bounds.width * scale, height = (int)bounds.height * scale;
    cairo_surface_t *surface = find_surface(picture, width, height);
    if (cairo_surface_status(surface) != CAIRO_STATUS_SUCCESS)
        return NULL;
    double zoom = MAX(picture->zoom, 1);
    wl_canvas_begin(picture->canvas, surface, width, height, scale * zoom, picture->theme);
    paint(widget, picture->canvas, (WlBox){0, 0, bounds.width / zoom, bounds.height / zoom});
    wl_canvas_end(picture->canvas);

    gsize stride = cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
}

void wl_picture_snapshot(WlPicture *picture, GtkWidget *widget, GtkSnapshot *snapshot,
                         WlPaintFunc paint)
{
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    int scale = gtk_widget_get_scale_factor(widget);
    if (width <= 0 || height <= 0)
        return;
    follow_font(picture, widget);
    if (picture->stale || !picture->texture || picture->theme != wl_current_theme() ||
        gdk_texture_get_width(picture->texture) != width * scale ||
        gdk_texture_get_height(picture->texture) != height * scale) {
        picture->theme = wl_current_theme();
        picture->stale = FALSE;
        g_clear_object(&picture->texture);
        picture->texture = render(picture, widget, scale, paint);
    }
    if (picture->texture)
        gtk_snapshot_append_texture(snapshot, picture->texture,
                                    &GRAPHENE_RECT_INIT(0, 0, width, height));
}
