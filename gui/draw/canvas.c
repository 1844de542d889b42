#include "canvas.h"

#include <math.h>
#include <wchar.h>

#include "batch.h"

#define HATCH_STEP 6
#define MAX_CACHED_LAYOUTS 4000
/* Blending more pixels than this is faster through cairo. */
#define MOST_PIXELS_BLENDED 1000

static WlCanvas *new_canvas(PangoFontMap *fonts, PangoFontDescription *font)
{
    WlCanvas *canvas = g_new0(WlCanvas, 1);
    canvas->font = font;
    canvas->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
    canvas->pango = pango_font_map_create_context(fonts);

    /* Unhinted metrics make a layout the same at every scale and on every surface. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(canvas->pango, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(canvas->pango, FALSE);
    return canvas;
}

WlCanvas *wl_canvas_new(const char *font)
{
    return new_canvas(pango_cairo_font_map_get_default(), pango_font_description_from_string(font));
}

void wl_canvas_free(WlCanvas *canvas)
{
    for (gsize i = 0; i < G_N_ELEMENTS(canvas->twins); i++)
        g_clear_pointer(&canvas->twins[i], wl_canvas_free);
    g_hash_table_unref(canvas->layouts);
    g_object_unref(canvas->pango);
    pango_font_description_free(canvas->font);
    g_free(canvas);
}

void wl_canvas_begin(WlCanvas *canvas, cairo_surface_t *surface, int width, int height,
                     double scale, const WlTheme *theme)
{
    cairo_surface_flush(surface);
    canvas->pixels = NULL;
    if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
        canvas->pixels = (guint32 *)cairo_image_surface_get_data(surface);
        canvas->stride = cairo_image_surface_get_stride(surface) / 4;
    } else {
        canvas->batch = wl_batch_new(width);
    }
    canvas->cr = cairo_create(surface);
    cairo_scale(canvas->cr, scale, scale);
    canvas->scale = scale;
    canvas->theme = theme;
    canvas->clip = canvas->bounds = (WlPixelBox){0, 0, width, height};
    if (g_hash_table_size(canvas->layouts) > MAX_CACHED_LAYOUTS)
        g_hash_table_remove_all(canvas->layouts);
}

WlCanvas *wl_canvas_begin_twin(WlCanvas *canvas, guint index)
{
    if (!canvas->twins[index]) {
        g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
        canvas->twins[index] = new_canvas(fonts, pango_font_description_copy(canvas->font));
    }
    WlCanvas *twin = canvas->twins[index];
    WlPixelBox bounds = canvas->bounds;
    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        (guint8 *)canvas->pixels, cairo_image_surface_get_format(cairo_get_target(canvas->cr)),
        bounds.right, bounds.bottom, canvas->stride * 4);
    wl_canvas_begin(twin, surface, bounds.right, bounds.bottom, canvas->scale, canvas->theme);
    cairo_surface_destroy(surface);
    wl_canvas_unclip(twin, canvas->clip);
    return twin;
}

static void flush(WlCanvas *canvas)
{
    if (canvas->batch)
        wl_batch_flush(canvas->batch, canvas->cr);
}

void wl_canvas_end(WlCanvas *canvas)
{
    flush(canvas);
    g_clear_pointer(&canvas->batch, wl_batch_free);
    if (canvas->pixels)
        cairo_surface_mark_dirty(cairo_get_target(canvas->cr));
    g_clear_pointer(&canvas->cr, cairo_destroy);
}

static inline WlPixelBox to_clipped_pixels(const WlCanvas *canvas, WlBox box)
{
    int left = wl_canvas_pixel(canvas, box.x), top = wl_canvas_pixel(canvas, box.y);
    int right = wl_canvas_pixel(canvas, box.x + box.width),
        bottom = wl_canvas_pixel(canvas, box.y + box.height);
    return (WlPixelBox){MAX(left, canvas->clip.left), MAX(top, canvas->clip.top),
                        MIN(MAX(right, left + 1), canvas->clip.right),
                        MIN(MAX(bottom, top + 1), canvas->clip.bottom)};
}

static void trace_pixels(WlCanvas *canvas, WlPixelBox box)
{
    double scale = canvas->scale;
    cairo_rectangle(canvas->cr, box.left / scale, box.top / scale,
                    MAX(box.right - box.left, 0) / scale, MAX(box.bottom - box.top, 0) / scale);
}

/* The caller may have begun a path already. */
static void pass_on_clip(WlCanvas *canvas)
{
    cairo_path_t *path = cairo_copy_path(canvas->cr);
    cairo_new_path(canvas->cr);
    cairo_reset_clip(canvas->cr);
    trace_pixels(canvas, canvas->clip);
    cairo_clip(canvas->cr);
    cairo_append_path(canvas->cr, path);
    cairo_path_destroy(path);
    canvas->cairo_lacks_clip = FALSE;
}

void wl_canvas_unclip(WlCanvas *canvas, WlPixelBox previous)
{
    flush(canvas);
    canvas->clip = previous;
    canvas->cairo_lacks_clip = TRUE;
    /* On an image, most rows are drawn without cairo. */
    if (!canvas->pixels)
        pass_on_clip(canvas);
}

WlPixelBox wl_canvas_clip(WlCanvas *canvas, WlBox box)
{
    WlPixelBox previous = canvas->clip;
    wl_canvas_unclip(canvas, to_clipped_pixels(canvas, box));
    return previous;
}

void wl_canvas_set_color(WlCanvas *canvas, WlColor color)
{
    flush(canvas);
    if (canvas->cairo_lacks_clip)
        pass_on_clip(canvas);
    wl_color_set_source(color, canvas->cr);
}

static inline guint weight_of(guint8 opacity)
{
    return opacity + (opacity >> 7);
}

/* `weight` is of 256; `over` is opaque ARGB. Two channels at a time. */
static inline guint32 blend(guint32 under, guint32 over, guint weight)
{
    guint32 even = (over & 0xff00ff) * weight + (under & 0xff00ff) * (256 - weight);
    guint32 odd = (over >> 8 & 0xff00ff) * weight + (under >> 8 & 0xff00ff) * (256 - weight);
    return (even >> 8 & 0xff00ff) | (odd & 0xff00ff00);
}

/* At a figure's fractional scale, lines would otherwise differ in weight by where they fall. */
static WlBox even_out_line(const WlCanvas *canvas, WlBox box)
{
    double weight = MAX(round(canvas->scale), 1) / canvas->scale;
    return (WlBox){box.x, box.y, box.width == 1 ? weight : box.width,
                   box.height == 1 ? weight : box.height};
}

void wl_canvas_fill(WlCanvas *canvas, WlBox box, WlColor color)
{
    if (canvas->labels)
        box = even_out_line(canvas, box);
    WlPixelBox area = to_clipped_pixels(canvas, box);
    if (area.left >= area.right || area.top >= area.bottom || (color & 255) == 0)
        return;
    if (!canvas->pixels) {
        wl_batch_add_box(canvas->batch, area, color);
        return;
    }
    guint32 opaque = color >> 8 | 0xff000000;
    guint weight = weight_of(color & 255);
    int width = area.right - area.left, stride = canvas->stride;
    guint32 *line = canvas->pixels + (gsize)area.top * stride + area.left;
    guint32 *end = line + (gsize)(area.bottom - area.top) * stride;
    if (weight == 256 && width == 1) {
        for (; line < end; line += stride)
            *line = opaque;
    } else if (weight == 256) {
        for (; line < end; line += stride)
            wmemset((wchar_t *)line, (wchar_t)opaque, width);
    } else if (width * (area.bottom - area.top) <= MOST_PIXELS_BLENDED) {
        for (; line < end; line += stride)
            for (int x = 0; x < width; x++)
                line[x] = blend(line[x], opaque, weight);
    } else {
        wl_canvas_set_color(canvas, color);
        trace_pixels(canvas, area);
        cairo_fill(canvas->cr);
    }
}

static void tint_pixels(WlCanvas *canvas, WlPixelBox area, WlColor color, const guint8 *opacities)
{
    gsize stride = canvas->stride;
    guint32 *top = canvas->pixels + area.top * stride, *end = canvas->pixels + area.bottom * stride;
    for (int x = area.left; x < area.right; x++, opacities++) {
        if (!*opacities)
            continue;
        guint weight = weight_of(*opacities);
        /* A strip's backdrop is mostly the same from top to bottom. */
        guint32 under = top[x], tinted = blend(under, color >> 8 | 0xff000000, weight);
        for (guint32 *line = top; line < end; line += stride)
            line[x] = line[x] == under ? tinted : blend(line[x], color >> 8 | 0xff000000, weight);
    }
}

void wl_canvas_tint_columns(WlCanvas *canvas, WlBox strip, WlColor color, const guint8 *opacities,
                            guint count)
{
    int left = wl_canvas_pixel(canvas, strip.x);
    strip.width = count / canvas->scale;
    WlPixelBox area = to_clipped_pixels(canvas, strip);
    area.right = MIN(area.right, left + (int)count);
    if (area.top >= area.bottom)
        return;
    if (canvas->pixels)
        tint_pixels(canvas, area, color, opacities + (area.left - left));
    for (int x = area.left, first = x; !canvas->pixels && x < area.right; first = x) {
        guint8 opacity = opacities[first - left];
        while (x < area.right && opacities[x - left] == opacity)
            x++;
        if (opacity > 0)
            wl_batch_add_box(canvas->batch, (WlPixelBox){first, area.top, x, area.bottom},
                             (color & ~255u) | opacity);
    }
}

void wl_canvas_outline(WlCanvas *canvas, WlBox box, double thickness, WlColor color)
{
    double right = box.x + box.width - thickness, bottom = box.y + box.height - thickness;
    wl_canvas_fill(canvas, (WlBox){box.x, box.y, box.width, thickness}, color);
    wl_canvas_fill(canvas, (WlBox){box.x, bottom, box.width, thickness}, color);
    wl_canvas_fill(canvas, (WlBox){box.x, box.y, thickness, box.height}, color);
    wl_canvas_fill(canvas, (WlBox){right, box.y, thickness, box.height}, color);
}

void wl_canvas_fill_rounded(WlCanvas *canvas, WlBox box, double radius, WlColor color)
{
    cairo_t *cr = canvas->cr;
    double left = box.x + radius, right = box.x + box.width - radius;
    double top = box.y + radius, bottom = box.y + box.height - radius;
    cairo_new_path(cr);
    cairo_arc(cr, right, top, radius, -G_PI_2, 0);
    cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
    cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(cr, left, top, radius, G_PI, G_PI + G_PI_2);
    wl_canvas_set_color(canvas, color);
    cairo_fill(cr);
}

static void hatch_pixels(WlCanvas *canvas, WlPixelBox area, WlColor color)
{
    int step = MAX(wl_canvas_pixel(canvas, HATCH_STEP), 2),
        thickness = MAX(wl_canvas_pixel(canvas, 1.4), 1);
    for (int y = area.top; y < area.bottom; y++) {
        guint32 *line = canvas->pixels + (gsize)y * canvas->stride;
        for (int start = area.left - (area.left + y) % step; start < area.right; start += step)
            for (int x = MAX(start, area.left); x < MIN(start + thickness, area.right); x++)
                line[x] = blend(line[x], color >> 8 | 0xff000000, color & 255);
    }
}

void wl_canvas_hatch(WlCanvas *canvas, WlBox box, WlColor color)
{
    if (canvas->pixels) {
        hatch_pixels(canvas, to_clipped_pixels(canvas, box), color);
        return;
    }
    /* A sliver shows no lines, and each would cost a clip. */
    if (box.width < HATCH_STEP / 2.0) {
        wl_canvas_fill(canvas, box, wl_color_fade(color, 0.3));
        return;
    }
    WlPixelBox previous = wl_canvas_clip(canvas, box);
    double left = canvas->clip.left / canvas->scale, right = canvas->clip.right / canvas->scale;
    double bottom = box.y + box.height;
    for (int line = (int)((left + box.y) / HATCH_STEP); line * HATCH_STEP < right + bottom;
         line++) {
        cairo_move_to(canvas->cr, line * HATCH_STEP - box.y, box.y);
        cairo_line_to(canvas->cr, line * HATCH_STEP - bottom, bottom);
    }
    wl_canvas_set_color(canvas, color);
    cairo_set_line_width(canvas->cr, 1);
    cairo_stroke(canvas->cr);
    wl_canvas_unclip(canvas, previous);
}

void wl_canvas_dot(WlCanvas *canvas, double x, double y, double radius, WlColor color)
{
    if (!canvas->pixels) {
        double scale = canvas->scale;
        wl_batch_add_dot(canvas->batch, x * scale, y * scale, radius * scale, color);
        return;
    }
    double reach = radius + 0.5 / canvas->scale;
    WlPixelBox area =
        to_clipped_pixels(canvas, (WlBox){x - reach, y - reach, 2 * reach, 2 * reach});
    float center_x = x * canvas->scale - 0.5, center_y = y * canvas->scale - 0.5;
    float edge = radius * canvas->scale + 0.5;
    guint32 opaque = color >> 8 | 0xff000000;
    float opacity = (float)(color & 255);
    for (int row = area.top; row < area.bottom; row++) {
        guint32 *line = canvas->pixels + (gsize)row * canvas->stride;
        float dy = row - center_y;
        for (int column = area.left; column < area.right; column++) {
            float dx = column - center_x, cover = edge - sqrtf(dx * dx + dy * dy);
            line[column] = blend(line[column], opaque, (int)(CLAMP(cover, 0, 1) * opacity));
        }
    }
}

void wl_canvas_arrowhead(WlCanvas *canvas, double x, double y, double dx, double dy, WlColor color)
{
    double length = hypot(dx, dy);
    if (length == 0)
        return;
    dx *= 7 / length;
    dy *= 7 / length;
    cairo_new_path(canvas->cr);
    cairo_move_to(canvas->cr, x, y);
    cairo_line_to(canvas->cr, x - dx - dy / 2, y - dy + dx / 2);
    cairo_line_to(canvas->cr, x - dx + dy / 2, y - dy - dx / 2);
    wl_canvas_set_color(canvas, color);
    cairo_fill(canvas->cr);
}
