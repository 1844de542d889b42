#include "figures/output.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "figures/sheet.h"

/* Of the medium's own scale: a sparse figure is enlarged, and a full one reduced. */
#define MOST_ZOOM 1.25
#define LEAST_ZOOM_BEFORE_GROWING 0.7
#define ZOOM_STEP 0.96
#define LEAST_SCALE 0.2
/* A vector file that is larger than this for each pixel is drawn again in wider columns. */
#define MOST_BYTES_PER_PIXEL 0.9
#define SLIDE_PIXELS (1920.0 * 1080)
#define MOST_GRAIN 16

const char *wl_format_suffix(WlFormat format)
{
    static const char *const suffixes[WL_N_FORMATS] = {".png", ".svg", ".pdf"};
    return suffixes[format];
}

gboolean wl_format_of_path(const char *path, WlFormat *format)
{
    for (WlFormat known = 0; known < WL_N_FORMATS; known++) {
        if (wl_path_has_suffix(path, wl_format_suffix(known))) {
            *format = known;
            return TRUE;
        }
    }
    return FALSE;
}

typedef struct {
    int width, height; /* Pixels. */
    double scale;
    WlBox contents;
} Page;

/* Returns the height in pixels that the sheet needs. The title changes less than the rows. */
static double try_zoom(WlSheet *sheet, double zoom, Page *page)
{
    WlMedium medium = sheet->figure->medium;
    sheet->emphasis = zoom > 1 ? 1 / zoom : 1 / sqrt(zoom);
    page->scale = medium.scale * zoom;
    double margin = round(medium.margin * sheet->emphasis);
    page->contents = (WlBox){margin, margin * 0.8, medium.width / page->scale - 2 * margin, 0};
    return ceil((wl_sheet_height(sheet, page->contents.width) + 2 * page->contents.y) *
                page->scale);
}

static gboolean fit(WlSheet *sheet, Page *page, GError **error)
{
    WlMedium medium = sheet->figure->medium;
    gboolean is_free = medium.grows && medium.height == 0;
    double zoom = is_free || medium.width / medium.scale < 800 ? 1 : MOST_ZOOM, needed;
    double least_zoom = is_free ? 1 : LEAST_ZOOM_BEFORE_GROWING;
    while ((needed = try_zoom(sheet, zoom, page)) > medium.height) {
        if (medium.grows && zoom <= least_zoom && needed <= WL_MAX_FIGURE_SIDE)
            break;
        zoom *= ZOOM_STEP;
        if (medium.scale * zoom < LEAST_SCALE)
            return wl_fail(
                error, WL_ERROR_LIMIT, _("%u rows and the text do not fit a height of %d pixels"),
                sheet->figure->scene->rows->len, medium.grows ? WL_MAX_FIGURE_SIDE : medium.height);
    }
    page->width = medium.width;
    page->height = MAX((int)needed, medium.height);
    page->contents.height = page->height / page->scale - 2 * page->contents.y;
    return TRUE;
}

gboolean wl_figure_measure(const WlFigure *figure, int *width, int *height, GError **error)
{
    g_auto(WlSheet) sheet;
    wl_sheet_init(&sheet, figure);
    Page page = {0};
    gboolean fits = fit(&sheet, &page, error);
    *width = page.width;
    *height = page.height;
    return fits;
}

static void paint(WlSheet *sheet, cairo_surface_t *surface, Page page)
{
    wl_sheet_begin(sheet, surface, page.width, page.height, page.scale);
    wl_sheet_paint(sheet, page.contents);
    wl_canvas_end(sheet->canvas);
}

cairo_surface_t *wl_figure_draw(const WlFigure *figure, GError **error)
{
    g_auto(WlSheet) sheet;
    wl_sheet_init(&sheet, figure);
    Page page = {0};
    if (!fit(&sheet, &page, error))
        return NULL;
    page.width = MAX((int)lround(page.width * figure->density), 1);
    page.height = MAX((int)lround(page.height * figure->density), 1);
    page.scale *= figure->density;
    if (MAX(page.width, page.height) > WL_MAX_FIGURE_SIDE) {
        wl_fail(error, WL_ERROR_LIMIT, _("An image can have at most %d pixels a side, not %d"),
                WL_MAX_FIGURE_SIDE, MAX(page.width, page.height));
        return NULL;
    }
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, page.width, page.height);
    if (cairo_surface_status(image) != CAIRO_STATUS_SUCCESS) {
        wl_fail(error, WL_ERROR_LIMIT, "%s", cairo_status_to_string(cairo_surface_status(image)));
        cairo_surface_destroy(image);
        return NULL;
    }
    paint(&sheet, image, page);
    return image;
}

static cairo_status_t append_bytes(void *array, const unsigned char *bytes, unsigned int size)
{
    g_byte_array_append(array, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

cairo_surface_t *wl_pdf_surface_new(GByteArray *bytes, int width, int height, double dpi)
{
    double points = 72 / dpi;
    cairo_surface_t *surface =
        cairo_pdf_surface_create_for_stream(append_bytes, bytes, width * points, height * points);
    cairo_surface_set_device_scale(surface, points, points);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Wakeline");
    /* Without this cairo writes the present time, and the bytes differ from run to run. */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    return surface;
}

cairo_surface_t *wl_svg_surface_new(GByteArray *bytes, int width, int height)
{
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    return surface;
}

GBytes *wl_surface_finish(cairo_surface_t *surface, GByteArray *bytes, GError **error)
{
    cairo_status_t status = CAIRO_STATUS_SUCCESS;
    if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(bytes);
    g_byte_array_unref(bytes);
    wl_fail(error, WL_ERROR_LIMIT, "%s", cairo_status_to_string(status));
    return NULL;
}

static GBytes *encode_vectors(const WlFigure *figure, WlFormat format, GError **error)
{
    g_auto(WlSheet) sheet;
    wl_sheet_init(&sheet, figure);
    Page page = {0};
    if (!fit(&sheet, &page, error))
        return NULL;
    double budget = MAX((double)page.width * page.height, SLIDE_PIXELS) * MOST_BYTES_PER_PIXEL;
    for (;; sheet.grain *= 2) {
        GByteArray *bytes = g_byte_array_new();
        cairo_surface_t *surface =
            format == WL_FORMAT_SVG
                ? wl_svg_surface_new(bytes, page.width, page.height)
                : wl_pdf_surface_new(bytes, page.width, page.height, figure->medium.dpi);
        paint(&sheet, surface, page);
        GBytes *file = wl_surface_finish(surface, bytes, error);
        if (!file || (double)g_bytes_get_size(file) <= budget || figure->chart ||
            sheet.grain >= MOST_GRAIN)
            return file;
        g_bytes_unref(file);
    }
}

GBytes *wl_figure_encode(const WlFigure *figure, WlFormat format, GError **error)
{
    if (format != WL_FORMAT_PNG)
        return encode_vectors(figure, format, error);
    cairo_surface_t *image = wl_figure_draw(figure, error);
    return image ? wl_surface_finish(image, g_byte_array_new(), error) : NULL;
}

gboolean wl_save_bytes(GBytes *bytes, const char *path, WlReplace replace, GError **error)
{
    static const char *const signatures[WL_N_FORMATS] = {"\x89PNG", "<svg", "%PDF-"};
    WlFormat format;
    const char *signature = wl_format_of_path(path, &format) ? signatures[format] : NULL;
    if (wl_output_write_bytes((WlDestination){path, replace, signature}, bytes, error))
        return TRUE;
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", name);
    return FALSE;
}
