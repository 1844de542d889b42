/*
 * Shapes and text on any cairo surface, in logical pixels, with edges on device pixels.
 *
 * A frame has tens of thousands of one-pixel boxes, which cost cairo 25 ms. On an image they are
 * written straight into the pixels instead. Do not transform or clip the cairo context directly,
 * and call wl_canvas_set_color() before each stroke or fill of your own.
 */
#pragma once

#include <pango/pangocairo.h>

#include "base/namer.h"
#include "theme.h"

typedef struct WlBox {
    double x, y, width, height;
} WlBox;

static inline gboolean wl_boxes_overlap(WlBox a, WlBox b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

typedef struct {
    int left, top, right, bottom;
} WlPixelBox;

#define WL_MAX_PAINTERS 4

typedef struct WlCanvas {
    cairo_t *cr;
    double scale; /* Device pixels to a logical one. */
    const WlTheme *theme;

    guint32 *pixels; /* NULL unless the target is an image. */
    int stride;
    WlPixelBox bounds, clip;
    gboolean cairo_lacks_clip;
    PangoContext *pango;
    PangoFontDescription *font;
    GHashTable *layouts;
    struct WlBatch *batch; /* NULL if the target is an image. */
    struct WlCanvas *twins[WL_MAX_PAINTERS - 1];

    /* The rest is for figures, and NULL in the window. */
    WlNamer *namer; /* Whoever draws a name asks it first. */
    /* WlBox for each text drawn. Text that would touch one, or would be cut, is left out. */
    GArray *labels;
} WlCanvas;

static inline int wl_canvas_pixel(const WlCanvas *canvas, double logical)
{
    /* The bias makes the cast round down for negative numbers too. */
    return (int)(CLAMP(logical * canvas->scale, -1e6, 1e6) + (1e6 + 0.5)) - 1000000;
}

/* Keep it from frame to frame, for its cache of text. `font` is as in "Cantarell 11". */
WlCanvas *wl_canvas_new(const char *font);
void wl_canvas_free(WlCanvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlCanvas, wl_canvas_free)

/* `width` and `height` are in device pixels. */
void wl_canvas_begin(WlCanvas *canvas, cairo_surface_t *surface, int width, int height,
                     double scale, const WlTheme *theme);
void wl_canvas_end(WlCanvas *canvas);
/* Begins a canvas on the same pixels, with fonts of its own, for another thread to draw and end. */
WlCanvas *wl_canvas_begin_twin(WlCanvas *canvas, guint index);

/* Narrows the clip, and returns the old one for wl_canvas_unclip(). */
WlPixelBox wl_canvas_clip(WlCanvas *canvas, WlBox box);
void wl_canvas_unclip(WlCanvas *canvas, WlPixelBox previous);

void wl_canvas_set_color(WlCanvas *canvas, WlColor color);
/* At least one device pixel in each direction. */
void wl_canvas_fill(WlCanvas *canvas, WlBox box, WlColor color);
/* Fills `count` device pixels from the strip's left edge, each with its own opacity, of 255. */
void wl_canvas_tint_columns(WlCanvas *canvas, WlBox strip, WlColor color, const guint8 *opacities,
                            guint count);
void wl_canvas_outline(WlCanvas *canvas, WlBox box, double thickness, WlColor color);
void wl_canvas_fill_rounded(WlCanvas *canvas, WlBox box, double radius, WlColor color);
void wl_canvas_hatch(WlCanvas *canvas, WlBox box, WlColor color);
void wl_canvas_dot(WlCanvas *canvas, double x, double y, double radius, WlColor color);
/* Its tip is at x, y, and it points along dx, dy. */
void wl_canvas_arrowhead(WlCanvas *canvas, double x, double y, double dx, double dy, WlColor color);

typedef enum {
    WL_TEXT_NORMAL = 0,
    WL_TEXT_SMALL = 1 << 0,
    WL_TEXT_TINY = 1 << 1,
    WL_TEXT_BOLD = 1 << 2,
    WL_TEXT_CENTER = 1 << 3,
    WL_TEXT_RIGHT = 1 << 4,
} WlTextStyle;

double wl_canvas_text_width(WlCanvas *canvas, const char *text, WlTextStyle style);
/* One line, centred on the box's height and shortened to its width. Returns the width drawn. */
double wl_canvas_text(WlCanvas *canvas, WlBox box, const char *text, WlTextStyle style,
                      WlColor color);
/* Text that the caller has laid out, with its top left corner at x, y. */
void wl_canvas_show(WlCanvas *canvas, PangoLayout *layout, double x, double y, WlColor color);
