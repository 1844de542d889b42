#include "charts/chart-axes.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "ruler.h"

#define LEFT_MARGIN 62.0
#define RIGHT_MARGIN 22.0
#define LABEL_SPACING 76.0
/* Beyond this, an axis of doubles cannot tell neighbouring integers apart. */
#define LARGEST_EXACT 1e15

static void fit_histogram(WlChartAxes *axes, const WlChart *chart)
{
    guint32 most = 1;
    const GArray *bins = NULL;
    for (guint i = 0; i < chart->n_layers; i++) {
        bins = chart->layers[i].bins[axes->scale];
        for (guint b = 0; b < bins->len; b++)
            most = MAX(most, g_array_index(bins, WlBin, b).count);
    }
    if (bins && bins->len > 0 && axes->values.high < LARGEST_EXACT)
        axes->values.high =
            MAX(axes->values.high, (double)g_array_index(bins, WlBin, bins->len - 1).to);
    /* Numbers such as ids or priorities have no zero worth showing. */
    if (bins && chart->of_numbers && axes->scale == WL_SCALE_LINEAR &&
        MAX(-axes->values.low, axes->values.high) < LARGEST_EXACT) {
        axes->values.low = (double)g_array_index(bins, WlBin, 0).from - 1;
        axes->values.high = (double)g_array_index(bins, WlBin, bins->len - 1).to;
        axes->bin_shift = -0.5;
    }
    /* Counts are on a log scale that starts below one, so that a single outlier has a bar. */
    axes->amounts.low = 0.5;
    axes->amounts.high = MAX(most * 1.6, 10);
}

static void fit_tail(WlChartAxes *axes, const WlChart *chart)
{
    guint32 most = 10;
    for (guint i = 0; i < chart->n_layers; i++)
        most = MAX(most, chart->layers[i].samples.length);
    axes->amounts.low = 0.6 / most;
    axes->amounts.high = 1.3;
}

static WlRange view_of_samples(const WlChart *chart)
{
    WlRange view = {WL_TIME_MAX, WL_NO_TIME};
    for (guint i = 0; i < chart->n_layers; i++) {
        const WlSeries *samples = &chart->layers[i].samples;
        view.from = MIN(view.from, samples->points[0].time);
        view.to = MAX(view.to, samples->points[samples->length - 1].time);
    }
    WlTime margin = view.from == view.to && chart->across == WL_ACROSS_TIME
                        ? WL_SECOND
                        : wl_range_length(view) / 32 + 1;
    return (WlRange){view.from - margin, view.to + margin};
}

WlChartAxes wl_chart_axes(const WlChart *chart, WlChartLook look, WlBox box)
{
    double top =
        WL_CHART_LINE * (chart->n_layers && wl_chart_layer_is_named(chart->layers) ? 3 : 2) + 4;
    WlBox plot = {box.x + LEFT_MARGIN, box.y + top, MAX(box.width - LEFT_MARGIN - RIGHT_MARGIN, 1),
                  MAX(box.height - top - WL_CHART_LINE - 6, 1)};
    gboolean is_log = !look.linear || (look.style == WL_CHART_TAIL && !chart->of_numbers);
    is_log &= !chart->of_numbers || (chart->all.min >= 0 && chart->all.max < WL_TIME_MAX);
    WlAxis upward = {.is_log = TRUE, .start = plot.y + plot.height, .length = -plot.height};
    WlChartAxes axes = {
        .plot = plot,
        .values = look.style == WL_CHART_SCATTER ? upward
                                                 : (WlAxis){.start = plot.x, .length = plot.width},
        .amounts = upward,
        .scale = is_log ? WL_SCALE_LOG : WL_SCALE_LINEAR,
    };
    axes.values.is_log = is_log;
    axes.values.is_time = !chart->of_numbers;
    gint64 highest = chart->at_least ? chart->at_least : chart->all.max;
    wl_axis_fit(&axes.values, look.threshold ? MIN(chart->all.min, look.threshold) : chart->all.min,
                MAX(highest, look.threshold));

    WlRange whole = wl_view_whole(chart->trace);
    WlRange view = {MAX(chart->range.from, whole.from), MIN(chart->range.to, whole.to)};
    axes.viewport = (WlViewport){wl_view_clamp(chart->trace, view), plot.x, plot.width};
    if (chart->across_title)
        axes.viewport.view = view_of_samples(chart);
    if (look.style == WL_CHART_HISTOGRAM)
        fit_histogram(&axes, chart);
    else if (look.style == WL_CHART_TAIL)
        fit_tail(&axes, chart);
    return axes;
}

static void paint_tick_below(WlCanvas *canvas, WlBox plot, double x, const char *label)
{
    wl_canvas_fill(canvas, (WlBox){x, plot.y, 1, plot.height}, canvas->theme->grid);
    wl_canvas_fill(canvas, (WlBox){x, plot.y + plot.height, 1, 4}, canvas->theme->sleeping);
    double width = wl_canvas_text_width(canvas, label, WL_TEXT_SMALL);
    if (x + width / 2 <= plot.x + plot.width + RIGHT_MARGIN)
        wl_canvas_text(canvas,
                       (WlBox){x - width / 2, plot.y + plot.height + 4, width, WL_CHART_LINE},
                       label, WL_TEXT_SMALL, canvas->theme->dim_text);
}

static void paint_times(const WlChartAxes *axes, WlCanvas *canvas)
{
    const WlViewport *viewport = &axes->viewport;
    double spacing =
        wl_canvas_text_width(canvas, wl_format_seconds(viewport->view.to, 6).text, WL_TEXT_SMALL);
    WlTime step = wl_round_step(MAX(wl_viewport_duration(viewport, spacing + 40), 1));
    int decimals = CLAMP(9 - (int)floor(log10((double)step)), 0, 9);
    for (WlTime time = (MAX(viewport->view.from, 0) + step - 1) / step * step;
         time <= viewport->view.to; time += step) {
        g_autofree char *label = g_strdup_printf("%s s", wl_format_seconds(time, decimals).text);
        paint_tick_below(canvas, axes->plot, wl_viewport_x(viewport, time), label);
    }
}

static void paint_across(const WlChart *chart, const WlChartAxes *axes, WlCanvas *canvas)
{
    if (chart->across == WL_ACROSS_TIME) {
        paint_times(axes, canvas);
    } else if (chart->across == WL_ACROSS_NAMES) {
        for (guint i = 0; chart->names[i]; i++) {
            const char *name = wl_chart_words(chart, canvas->namer, chart->names[i]);
            WlBox slot = wl_chart_slot(chart, axes, i);
            double width =
                MIN(wl_canvas_text_width(canvas, name, WL_TEXT_SMALL) + 1, slot.width - 4);
            wl_canvas_text(canvas,
                           (WlBox){slot.x + (slot.width - width) / 2, slot.y + slot.height + 4,
                                   width, WL_CHART_LINE},
                           name, WL_TEXT_SMALL, canvas->theme->dim_text);
        }
    } else if ((double)MAX(-axes->viewport.view.from, axes->viewport.view.to) < LARGEST_EXACT) {
        WlRange view = axes->viewport.view;
        WlAxis axis = {FALSE,
                       chart->across == WL_ACROSS_DURATIONS,
                       (double)view.from,
                       (double)view.to,
                       axes->plot.x,
                       axes->plot.width};
        WlAxisTick ticks[WL_MAX_AXIS_TICKS];
        for (guint i = wl_axis_ticks(&axis, LABEL_SPACING, ticks); i-- > 0;)
            if (ticks[i].value >= view.from)
                paint_tick_below(canvas, axes->plot, ticks[i].place, ticks[i].label.text);
    }
}

static void paint_shares(const WlChartAxes *axes, WlCanvas *canvas)
{
    double last = -G_MAXDOUBLE;
    for (int decade = 0; pow(10, -decade) >= axes->amounts.low; decade++) {
        double y = wl_axis_place(&axes->amounts, pow(10, -decade));
        if (y - last < 15)
            continue;
        last = y;
        g_autofree char *label = g_strdup_printf("%.*f%%", MAX(decade - 2, 0), pow(10, 2 - decade));
        wl_canvas_fill(canvas, (WlBox){axes->plot.x, y, axes->plot.width, 1}, canvas->theme->grid);
        wl_canvas_text(canvas, (WlBox){axes->plot.x - LEFT_MARGIN, y - 8, LEFT_MARGIN - 8, 16},
                       label, WL_TEXT_TINY | WL_TEXT_RIGHT, canvas->theme->dim_text);
    }
}

void wl_chart_axes_paint(const WlChart *chart, WlChartLook look, const WlChartAxes *axes,
                         WlCanvas *canvas)
{
    WlBox plot = axes->plot;
    if (look.style == WL_CHART_SCATTER) {
        paint_across(chart, axes, canvas);
        wl_axis_paint_left(&axes->values, canvas, plot);
    } else {
        WlAxisTick ticks[WL_MAX_AXIS_TICKS];
        double widest = wl_canvas_text_width(
            canvas, wl_chart_value_label(chart, chart->all.max, 1).text, WL_TEXT_SMALL);
        guint count = wl_axis_ticks(&axes->values, MAX(LABEL_SPACING, widest + 24), ticks);
        for (guint i = 0; i < count; i++)
            if ((double)ticks[i].value >= axes->values.low)
                paint_tick_below(canvas, plot, ticks[i].place, ticks[i].label.text);
        if (look.style == WL_CHART_TAIL)
            paint_shares(axes, canvas);
        else
            wl_axis_paint_left(&axes->amounts, canvas, plot);
        wl_canvas_text(canvas,
                       (WlBox){plot.x - LEFT_MARGIN, plot.y - WL_CHART_LINE, LEFT_MARGIN - 8, 16},
                       look.style == WL_CHART_TAIL ? _("Share") : _("Count"),
                       WL_TEXT_TINY | WL_TEXT_RIGHT, canvas->theme->dim_text);
    }
    wl_canvas_fill(canvas, (WlBox){plot.x, plot.y + plot.height, plot.width, 1},
                   canvas->theme->sleeping);
}
