#include "figures/flame-figure.h"

#include "charts/flame-painter.h"

#define WIDTH 1280
#define MARGIN 8.0
#define TITLE_HEIGHT 36.0
#define PNG_SCALE 2
#define PDF_DPI 72

GBytes *wl_flame_encode(const WlFlame *flame, guint32 zoomed, const char *title,
                        const WlTheme *theme, WlFormat format, GError **error)
{
    WlBox graph = {0, TITLE_HEIGHT, WIDTH, wl_flame_height(flame, zoomed)};
    int scale = format == WL_FORMAT_PNG ? PNG_SCALE : 1;
    int width = WIDTH * scale, height = (int)(graph.y + graph.height) * scale;
    GByteArray *bytes = g_byte_array_new();
    cairo_surface_t *surface =
        format == WL_FORMAT_PNG   ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height)
        : format == WL_FORMAT_SVG ? wl_svg_surface_new(bytes, width, height)
                                  : wl_pdf_surface_new(bytes, width, height, PDF_DPI);
    if (cairo_surface_status(surface) == CAIRO_STATUS_SUCCESS) {
        g_autoptr(WlCanvas) canvas = wl_canvas_new(WL_FIGURE_FONT);
        wl_canvas_begin(canvas, surface, width, height, scale, theme);
        wl_canvas_fill(canvas, (WlBox){0, 0, WIDTH, graph.y + graph.height}, theme->background);
        wl_canvas_text(canvas, (WlBox){MARGIN, MARGIN, WIDTH - 2 * MARGIN, graph.y - MARGIN}, title,
                       WL_TEXT_BOLD, theme->text);
        wl_flame_paint(flame, zoomed, canvas, graph);
        wl_canvas_end(canvas);
    }
    return wl_surface_finish(surface, bytes, error);
}
