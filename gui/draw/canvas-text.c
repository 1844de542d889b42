/* A canvas's text, and its cache of layouts. */
#include "canvas.h"

#define FONT_SIZE 13.0

/* `width` is 0 for no limit. */
static PangoLayout *lay_out(WlCanvas *canvas, const char *text, WlTextStyle style, int width)
{
    style &= WL_TEXT_SMALL | WL_TEXT_TINY | WL_TEXT_BOLD;
    g_autofree char *key = g_strdup_printf("%d %d %s", style, width, text);
    PangoLayout *layout = g_hash_table_lookup(canvas->layouts, key);
    if (layout)
        return layout;

    double size = FONT_SIZE - (style & WL_TEXT_TINY ? 3 : style & WL_TEXT_SMALL ? 1.5 : 0);
    pango_font_description_set_absolute_size(canvas->font, size * PANGO_SCALE);
    pango_font_description_set_weight(canvas->font, style & WL_TEXT_BOLD ? PANGO_WEIGHT_BOLD
                                                                         : PANGO_WEIGHT_NORMAL);
    layout = pango_layout_new(canvas->pango);
    pango_layout_set_font_description(layout, canvas->font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_text(layout, text, -1);
    if (width > 0) {
        pango_layout_set_width(layout, width * PANGO_SCALE);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    }
    g_hash_table_insert(canvas->layouts, g_steal_pointer(&key), layout);
    return layout;
}

static double width_of(PangoLayout *layout)
{
    int width;
    pango_layout_get_size(layout, &width, NULL);
    return (double)width / PANGO_SCALE;
}

double wl_canvas_text_width(WlCanvas *canvas, const char *text, WlTextStyle style)
{
    return width_of(lay_out(canvas, text, style, 0));
}

double wl_canvas_text(WlCanvas *canvas, WlBox box, const char *text, WlTextStyle style,
                      WlColor color)
{
    PangoLayout *layout = lay_out(canvas, text, style, 0);
    if (width_of(layout) > box.width + 0.01) {
        /* In coarse steps, so that zooming finds most of them in the cache. */
        int width = (int)box.width / 8 * 8;
        /* A figure's bar goes without a label rather than have half a word. */
        if (width < 16 || (canvas->labels && style & WL_TEXT_CENTER))
            return 0;
        layout = lay_out(canvas, text, style, width);
    }
    int height;
    pango_layout_get_size(layout, NULL, &height);
    double width = width_of(layout), slack = box.width - width;
    double x = box.x + (style & WL_TEXT_RIGHT ? slack : style & WL_TEXT_CENTER ? slack / 2 : 0);
    double baseline = (double)pango_layout_get_baseline(layout) / PANGO_SCALE;
    double y = box.y + (box.height - (double)height / PANGO_SCALE) / 2 + baseline;
    wl_canvas_show(canvas, layout, wl_canvas_pixel(canvas, x) / canvas->scale,
                   wl_canvas_pixel(canvas, y) / canvas->scale - baseline, color);
    return width;
}

static gboolean claim_room(WlCanvas *canvas, PangoLayout *layout, double x, double y)
{
    PangoRectangle ink;
    pango_layout_get_extents(layout, &ink, NULL);
    WlBox box = {x + pango_units_to_double(ink.x), y + pango_units_to_double(ink.y),
                 pango_units_to_double(ink.width), pango_units_to_double(ink.height)};
    WlPixelBox clip = canvas->clip;
    if (wl_canvas_pixel(canvas, box.x + 1) < clip.left ||
        wl_canvas_pixel(canvas, box.y + 1) < clip.top ||
        wl_canvas_pixel(canvas, box.x + box.width - 1) > clip.right ||
        wl_canvas_pixel(canvas, box.y + box.height - 1) > clip.bottom)
        return FALSE;
    for (guint i = 0; i < canvas->labels->len; i++)
        if (wl_boxes_overlap(box, g_array_index(canvas->labels, WlBox, i)))
            return FALSE;
    g_array_append_val(canvas->labels, box);
    return TRUE;
}

void wl_canvas_show(WlCanvas *canvas, PangoLayout *layout, double x, double y, WlColor color)
{
    if (canvas->labels && !claim_room(canvas, layout, x, y))
        return;
    wl_canvas_set_color(canvas, color);
    cairo_move_to(canvas->cr, x, y);
    pango_cairo_show_layout(canvas->cr, layout);
    cairo_new_path(canvas->cr);
}
