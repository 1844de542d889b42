#include "charts/flame-painter.h"

#include <glib/gi18n-lib.h>

#include "base/limits.h"
#include "layout.h"

#define LEVEL_HEIGHT 18.0
#define MARGIN 8.0
#define PADDING 4.0
#define LEAST_LABELLED_WIDTH 28.0
/* Of the zoomed node; narrower frames would be under half a pixel on most screens. */
#define LEAST_SHARE 0.0003

/* Nodes are depth first, so a node's descendants follow it. */
static gboolean is_within(const WlFlame *flame, guint32 zoomed, guint32 index)
{
    return index < flame->nodes->len &&
           (index == zoomed ||
            wl_flame_node(flame, index)->depth > wl_flame_node(flame, zoomed)->depth);
}

static gboolean is_drawn(const WlFlame *flame, guint32 zoomed, guint32 index)
{
    const WlFlameNode *node = wl_flame_node(flame, index);
    return node->depth < WL_MAX_NESTING && node->total > 0 &&
           node->total >= LEAST_SHARE * wl_flame_node(flame, zoomed)->total;
}

static WlBox box_of(const WlFlame *flame, guint32 zoomed, guint32 index, WlBox box)
{
    const WlFlameNode *node = wl_flame_node(flame, index), *top = wl_flame_node(flame, zoomed);
    WlBox bar = {box.x + MARGIN, box.y + MARGIN + node->depth * LEVEL_HEIGHT,
                 box.width - 2 * MARGIN, LEVEL_HEIGHT};
    if (node->depth > top->depth) {
        bar.x += bar.width * (node->offset - top->offset) / top->total;
        bar.width *= node->total / top->total;
    }
    return bar;
}

double wl_flame_height(const WlFlame *flame, guint32 zoomed)
{
    guint32 depth = 0;
    for (guint32 i = zoomed; is_within(flame, zoomed, i); i++)
        if (is_drawn(flame, zoomed, i))
            depth = MAX(depth, wl_flame_node(flame, i)->depth);
    return 2 * MARGIN + (depth + 1) * LEVEL_HEIGHT;
}

static void paint_node(const WlFlame *flame, guint32 index, WlCanvas *canvas, WlBox bar,
                       gboolean is_outside)
{
    const WlTheme *theme = canvas->theme;
    const char *name = wl_flame_node_name(flame, index);
    gboolean is_plain = is_outside || index == WL_FLAME_ROOT;
    WlColor ink = is_plain ? theme->text : theme->text_on_task;
    bar.height--;
    bar.width -= bar.width > 3;
    wl_canvas_fill(canvas, bar,
                   is_plain ? wl_color_mix(theme->background, theme->text, 0.1)
                            : wl_theme_name_color(theme, name));
    if (bar.width < LEAST_LABELLED_WIDTH)
        return;
    bar.x += PADDING;
    bar.width -= 2 * PADDING;
    WlTextStyle style =
        WL_TEXT_SMALL | (wl_flame_node(flame, index)->depth <= 1 ? WL_TEXT_BOLD : 0);
    double used = wl_canvas_text(canvas, bar, name, style, ink) + 2 * PADDING;
    g_autofree char *weight = wl_flame_node_weight(flame, index);
    bar.x += used;
    bar.width -= used;
    if (bar.width > LEAST_LABELLED_WIDTH &&
        bar.width >= wl_canvas_text_width(canvas, weight, WL_TEXT_SMALL))
        wl_canvas_text(canvas, bar, weight, WL_TEXT_SMALL, wl_color_fade(ink, 0.75));
}

void wl_flame_paint(const WlFlame *flame, guint32 zoomed, WlCanvas *canvas, WlBox box)
{
    if (wl_flame_node(flame, zoomed)->total <= 0) {
        wl_canvas_text(canvas, box, _("Nothing was recorded here"), WL_TEXT_CENTER,
                       canvas->theme->dim_text);
        return;
    }
    for (guint32 i = zoomed; i != WL_FLAME_ROOT;) {
        i = wl_flame_node(flame, i)->parent;
        paint_node(flame, i, canvas, box_of(flame, zoomed, i, box), TRUE);
    }
    for (guint32 i = zoomed; is_within(flame, zoomed, i); i++)
        if (is_drawn(flame, zoomed, i))
            paint_node(flame, i, canvas, box_of(flame, zoomed, i, box), FALSE);
}

guint32 wl_flame_pick(const WlFlame *flame, guint32 zoomed, WlBox box, double x, double y)
{
    for (guint32 i = zoomed; i != WL_FLAME_ROOT;) {
        i = wl_flame_node(flame, i)->parent;
        if (wl_box_holds(box_of(flame, zoomed, i, box), x, y))
            return i;
    }
    for (guint32 i = zoomed; is_within(flame, zoomed, i); i++)
        if (is_drawn(flame, zoomed, i) && wl_box_holds(box_of(flame, zoomed, i, box), x, y))
            return i;
    return WL_NO_FLAME_NODE;
}
