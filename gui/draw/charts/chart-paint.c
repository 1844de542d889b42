#include <glib/gi18n-lib.h>
#include <math.h>

#include "charts/chart-axes.h"
#include "palette.h"
#include "scatter.h"

#define MOST_PLAIN_DOTS 2000
#define FEW_DOTS 60
#define WIDEST_BAR 56

typedef struct {
    const WlChart *chart;
    WlChartLook look;
    WlChartAxes axes;
    WlCanvas *canvas;
    WlColor colors[WL_MAX_CHART_LAYERS];
} Painting;

/* A task keeps its colour, unless an earlier layer has it. */
static void choose_colors(Painting *painting)
{
    static const guint8 far_apart[WL_N_TASK_COLORS] = {3, 0, 1, 2, 4, 7, 6, 10, 5, 9, 8, 11};
    const WlChart *chart = painting->chart;
    const WlTheme *theme = painting->canvas->theme;
    g_auto(WlTheme) of_trace = wl_scene_theme(&(WlScene){.trace = chart->trace}, theme);
    theme = theme->chosen ? theme : &of_trace;
    for (guint i = 0, spare = 0; i < chart->n_layers; i++) {
        guint32 task = chart->layers[i].task;
        WlColor color =
            task == WL_NO_TASK ? 0 : wl_theme_task_color(theme, wl_trace_task(chart->trace, task));
        for (guint earlier = 0; (!color || earlier < i) && spare < WL_N_TASK_COLORS;) {
            if (color && color != painting->colors[earlier++])
                continue;
            color = theme->tasks[far_apart[spare++]];
            earlier = 0;
        }
        painting->colors[i] = color;
    }
}

static WlColor ink_of(const Painting *painting, guint layer)
{
    const WlTheme *theme = painting->canvas->theme;
    return wl_color_mix(painting->colors[layer], theme->text, theme->dot_shade * 0.7);
}

static void paint_scatter(const Painting *painting, guint layer)
{
    const WlSeries *samples = &painting->chart->layers[layer].samples;
    const WlChartAxes *axes = &painting->axes;
    if (samples->length > MOST_PLAIN_DOTS ||
        (!wl_chart_layer_is_named(&painting->chart->layers[layer]) &&
         !painting->chart->across_title)) {
        const WlScene scene = {.trace = painting->chart->trace};
        g_auto(WlFrame) frame = {0};
        wl_frame_init(&frame, painting->canvas, &scene, axes->viewport);
        wl_scatter_paint(&frame, samples, &axes->values);
        return;
    }
    double radius =
        painting->chart->across_title && painting->chart->all.count <= FEW_DOTS ? 3.5 : 2.2;
    for (guint32 i = 0; i < samples->length; i++)
        wl_canvas_dot(painting->canvas, wl_viewport_x(&axes->viewport, samples->points[i].time),
                      wl_axis_place(&axes->values, (double)samples->points[i].value), radius,
                      wl_color_fade(ink_of(painting, layer), 0.85));
}

static void paint_bars(const Painting *painting, guint layer)
{
    const WlSeries *samples = &painting->chart->layers[layer].samples;
    const WlChartAxes *axes = &painting->axes;
    double base = wl_axis_place(&axes->values, 0);
    for (guint32 i = 0; i < samples->length; i++) {
        WlBox slot = wl_chart_slot(painting->chart, axes, samples->points[i].time);
        double end = wl_axis_place(&axes->values, (double)samples->points[i].value);
        double width = MIN(slot.width * 0.7, WIDEST_BAR);
        wl_canvas_fill(painting->canvas,
                       (WlBox){slot.x + (slot.width - width) / 2, MIN(base - 1, end), width,
                               MAX(fabs(base - end), 1)},
                       painting->colors[layer]);
    }
}

static void paint_histogram(const Painting *painting, guint layer)
{
    const WlChartAxes *axes = &painting->axes;
    const GArray *bins = painting->chart->layers[layer].bins[axes->scale];
    gboolean is_alone = painting->chart->n_layers == 1;
    for (guint i = 0; i < bins->len; i++) {
        const WlBin *bin = &g_array_index(bins, WlBin, i);
        if (bin->count == 0)
            continue;
        double left = wl_chart_bin_edge(axes, bin->from);
        double width = MAX(wl_chart_bin_edge(axes, bin->to) - left - 1, 2);
        double top = wl_axis_place(&axes->amounts, bin->count);
        wl_canvas_fill(painting->canvas, (WlBox){left, top, width, axes->amounts.start - top},
                       wl_color_fade(painting->colors[layer], is_alone ? 1 : 0.4));
        if (!is_alone)
            wl_canvas_fill(painting->canvas, (WlBox){left, top, width, 2}, ink_of(painting, layer));
    }
}

static void paint_tail(const Painting *painting, guint layer)
{
    const WlChartAxes *axes = &painting->axes;
    const GArray *tail = painting->chart->layers[layer].tail;
    cairo_t *cr = painting->canvas->cr;
    double x = axes->plot.x, y = 0;
    cairo_new_path(cr);
    for (guint i = 0; i < tail->len; i++) {
        const WlTailPoint *point = &g_array_index(tail, WlTailPoint, i);
        y = wl_axis_place(&axes->amounts, point->share);
        cairo_line_to(cr, x, y);
        x = wl_axis_place(&axes->values, (double)point->value);
        cairo_line_to(cr, x, y);
    }
    wl_canvas_set_color(painting->canvas, ink_of(painting, layer));
    cairo_set_line_width(cr, 1.8);
    /* Before and after differ without colour too. */
    gboolean is_before = painting->chart->comparison && layer == 0 && painting->chart->n_layers > 1;
    cairo_set_dash(cr, (const double[]){5, 3}, is_before ? 2 : 0, 0);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
    wl_canvas_dot(painting->canvas, x, y, 3, ink_of(painting, layer));
}

/* `taken` holds where along the axis there is a label already; a line that has no room gets none.
 */
static void paint_level(const Painting *painting, gint64 value, const char *label, WlColor color,
                        GArray *taken)
{
    WlCanvas *canvas = painting->canvas;
    WlBox plot = painting->axes.plot;
    double place = wl_axis_place(&painting->axes.values, (double)value);
    double width = wl_canvas_text_width(canvas, label, WL_TEXT_TINY);
    gboolean across = painting->look.style == WL_CHART_SCATTER;
    WlBox box = across ? (WlBox){plot.x + 4, place - 14, width, 14}
                       : (WlBox){MIN(place - width / 2, plot.x + plot.width - width + 18),
                                 plot.y - 15, width, 14};
    for (guint i = 0; i < taken->len; i++) {
        WlBox other = g_array_index(taken, WlBox, i);
        if (box.x < other.x + other.width + 6 && other.x < box.x + box.width + 6 &&
            fabs(box.y - other.y) < 14)
            return;
    }
    g_array_append_val(taken, box);
    double length = across ? plot.width : plot.height;
    for (int along = 0; along < length; along += 7) {
        double dash = MIN(4, length - along);
        wl_canvas_fill(canvas,
                       across ? (WlBox){plot.x + along, place, dash, 1}
                              : (WlBox){place, plot.y + along, 1, dash},
                       wl_color_fade(color, 0.8));
    }
    wl_canvas_text(canvas, box, label, WL_TEXT_TINY, color);
}

static void paint_levels(const Painting *painting)
{
    const WlTheme *theme = painting->canvas->theme;
    const WlDistribution *all = &painting->chart->all;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(WlBox));
    gint64 threshold = painting->look.threshold;
    if (threshold) {
        g_autofree char *label =
            g_strdup_printf(_("%s above %s"),
                            wl_format_count(wl_chart_count_above(painting->chart, threshold)).text,
                            wl_format_duration_exact(threshold).text);
        paint_level(painting, threshold, label, theme->waiting, taken);
    }
    if (painting->chart->at_least) {
        g_autofree char *label = g_strdup_printf(_("a wait of %s, seen only in part"),
                                                 wl_chart_peak_label(painting->chart).text);
        paint_level(painting, painting->chart->at_least, label, theme->waiting, taken);
    }
    if (painting->chart->comparison)
        return;
    paint_level(painting, all->p50, _("median"), theme->dim_text, taken);
    if (all->count >= 100)
        paint_level(painting, all->p99, _("p99"), theme->dim_text, taken);
    if (all->count >= 1000)
        paint_level(painting, all->p999, _("p99.9"), theme->dim_text, taken);
}

static char *tell_figures(const WlChart *chart, const WlDistribution *of, WlLabel peak)
{
    g_autofree char *samples =
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s sample", "%s samples", of->count),
                        wl_format_count(of->count).text);
    return of->count == 0
               ? g_steal_pointer(&samples)
               : g_strdup_printf(_("%s · median %s · p99 %s · max %s"), samples,
                                 wl_chart_value_label(chart, of->p50, 3).text,
                                 wl_chart_value_label(chart, of->p99, 3).text, peak.text);
}

static void paint_figures(const WlChart *chart, WlCanvas *canvas, WlBox line)
{
    g_autofree char *title = wl_chart_title(chart, canvas->namer);
    double used = wl_canvas_text(canvas, line, title, WL_TEXT_BOLD, canvas->theme->text) + 12;
    g_autofree char *figures = tell_figures(chart, &chart->all, wl_chart_peak_label(chart));
    if (!chart->comparison)
        wl_canvas_text(canvas, (WlBox){line.x + used, line.y, line.width - used, line.height},
                       figures, WL_TEXT_SMALL, canvas->theme->dim_text);
}

static char *name_layer(const WlChart *chart, const WlChartLayer *layer, WlNamer *namer)
{
    if (layer->task != WL_NO_TASK)
        return wl_shown_task_title(namer, wl_trace_task(chart->trace, layer->task));
    if (!chart->comparison)
        return g_strdup(wl_chart_words(chart, namer, layer->label ? layer->label : ""));
    g_autofree char *figures =
        tell_figures(chart, &layer->own, wl_chart_value_label(chart, layer->own.max, 3));
    return g_strdup_printf(_("%s: %s"), layer->label, figures);
}

static void paint_legend(const Painting *painting, WlBox line)
{
    const WlChart *chart = painting->chart;
    WlCanvas *canvas = painting->canvas;
    double right = line.x + line.width;
    for (guint i = 0; i < chart->n_layers; i++) {
        g_autofree char *label = name_layer(chart, &chart->layers[i], canvas->namer);
        double room = (right - line.x) / (chart->n_layers - i);
        wl_canvas_fill_rounded(canvas, (WlBox){line.x, line.y + 4, 10, 10}, 3, painting->colors[i]);
        line.x += 26 + wl_canvas_text(canvas, (WlBox){line.x + 14, line.y, room - 26, line.height},
                                      label, WL_TEXT_SMALL, canvas->theme->text);
    }
}

void wl_chart_paint(const WlChart *chart, WlChartLook look, WlCanvas *canvas, WlBox box)
{
    static void (*const painters[])(const Painting *, guint) = {paint_scatter, paint_histogram,
                                                                paint_tail};
    WlPixelBox outer = wl_canvas_clip(canvas, box);
    WlBox line = {box.x + 10, box.y + 4, box.width - 20, WL_CHART_LINE};
    paint_figures(chart, canvas, line);
    if (chart->n_layers > 0) {
        Painting painting = {chart, look, wl_chart_axes(chart, look, box), canvas, {0}};
        choose_colors(&painting);
        line.y += WL_CHART_LINE;
        if (wl_chart_layer_is_named(chart->layers))
            paint_legend(&painting, line);
        wl_chart_axes_paint(chart, look, &painting.axes, canvas);
        for (guint layer = chart->n_layers; layer-- > 0;)
            (wl_chart_has_bars(chart) ? paint_bars : painters[look.style])(&painting, layer);
        if (!chart->across_title)
            paint_levels(&painting);
    }
    wl_canvas_unclip(canvas, outer);
}
