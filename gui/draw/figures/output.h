/* A figure as pixels or as a file. The same figure gives the same bytes. Any thread may ask. */
#pragma once

#include "base/output.h"
#include "figures/figure.h"

typedef enum {
    WL_FORMAT_PNG,
    WL_FORMAT_SVG,
    WL_FORMAT_PDF,
    WL_N_FORMATS,
} WlFormat;

/* ".png" */
const char *wl_format_suffix(WlFormat format);
gboolean wl_format_of_path(const char *path, WlFormat *format);

/* In pixels at a density of 1. This and the next two fail if the contents cannot be made to fit. */
gboolean wl_figure_measure(const WlFigure *figure, int *width, int *height, GError **error);
/* An ARGB32 image. */
cairo_surface_t *wl_figure_draw(const WlFigure *figure, GError **error);
GBytes *wl_figure_encode(const WlFigure *figure, WlFormat format, GError **error);
/* The error names the file. */
gboolean wl_save_bytes(GBytes *bytes, const char *path, WlReplace replace, GError **error);

/* A surface that appends to `bytes`, and whose units are pixels at `dpi`. */
cairo_surface_t *wl_pdf_surface_new(GByteArray *bytes, int width, int height, double dpi);
cairo_surface_t *wl_svg_surface_new(GByteArray *bytes, int width, int height);
/* Takes the surface and the bytes that it writes to. */
GBytes *wl_surface_finish(cairo_surface_t *surface, GByteArray *bytes, GError **error);
