#include "figures/figure.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "paint.h"

#define FONT "Cantarell, Sans"
/* Text is sized as if the figure were this wide. */
#define LOGICAL_WIDTH 1280.0
#define LEAST_SCALE 0.2
#define MOST_STRETCH 1.8

static cairo_status_t append_bytes(void *array, const unsigned char *bytes, unsigned int size)
{
    g_byte_array_append(array, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

gboolean wl_figure_write_png(const WlFigure *figure, WlScene *scene, const char *path,
                             GError **error)
{
    const WlLayoutOptions options = {.heading_width = WL_HEADING_WIDTH};
    double natural = wl_layout_natural_height(scene, options);
    double scale = MAX(figure->width / LOGICAL_WIDTH, 1);
    int height =
        figure->height ? figure->height : (int)MIN(ceil(natural * scale), WL_MAX_FIGURE_SIDE);
    scale = MIN(scale, height / natural);
    if (scale < LEAST_SCALE)
        return wl_fail(error, WL_ERROR_LIMIT, _("%u rows do not fit a height of %d pixels"),
                       scene->rows->len, height);
    double stretch = MIN((height / scale - natural) / natural + 1, MOST_STRETCH);
    for (guint i = 0; i < scene->rows->len; i++)
        ((WlRow *)scene->rows->pdata[i])->height *= stretch;

    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, figure->width, height);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_status_t status = cairo_surface_status(surface);
    if (status == CAIRO_STATUS_SUCCESS) {
        g_autoptr(WlCanvas) canvas = wl_canvas_new(FONT);
        g_auto(WlLayout) layout = {0};
        wl_layout_init(&layout, scene, (WlBox){0, 0, figure->width / scale, height / scale},
                       options);
        wl_canvas_begin(canvas, surface, figure->width, height, scale, figure->theme);
        wl_paint(canvas, scene, &layout);
        wl_canvas_end(canvas);
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    }
    cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return wl_fail(error, WL_ERROR_LIMIT, "%s", cairo_status_to_string(status));
    return g_file_set_contents(path, (const char *)bytes->data, bytes->len, error);
}
