#include "ruler.h"

#include <glib/gi18n-lib.h>

#define LABEL_SPACING 92.0
/* Beyond this many seconds, whole times are too long to repeat at every tick. */
#define LONG_TIME (100000 * WL_SECOND)

gint64 wl_round_step(gint64 least)
{
    gint64 power = 1;
    while (power <= least / 10)
        power *= 10;
    return least <= power       ? power
           : least <= 2 * power ? 2 * power
           : least <= 5 * power ? 5 * power
                                : 10 * power;
}

static WlTime round_down(WlTime time, WlTime step)
{
    return time - (time % step + step) % step;
}

static int decimals_for(WlTime step)
{
    int decimals = 9;
    for (; decimals > 0 && step % 10 == 0; step /= 10)
        decimals--;
    return decimals;
}

/* Zoomed in, ticks count from a round time that stays put while the view pans. */
static WlTime choose_origin(const WlTrace *trace, WlRange view, WlTime *unit)
{
    for (*unit = 1; *unit < wl_range_length(view) && *unit < WL_SECOND;)
        *unit *= 10;
    if (view.from >= LONG_TIME && wl_range_length(view) > WL_SECOND)
        return round_down(trace->start, WL_SECOND);
    if (view.from < LONG_TIME && *unit == WL_SECOND && wl_range_length(view) > WL_SECOND / 5)
        return WL_NO_TIME;
    return round_down(MAX(view.from, 0), *unit);
}

static WlLabel tick_label(const WlTrace *trace, WlTime time, WlTime origin, WlTime step)
{
    WlLabel label;
    if (trace->timeless)
        g_snprintf(label.text, sizeof label.text, "%+" G_GINT64_FORMAT, time - MAX(origin, 0));
    else if (origin == WL_NO_TIME)
        g_snprintf(label.text, sizeof label.text, "%s s",
                   wl_format_seconds(time, decimals_for(step)).text);
    else if (time == origin)
        g_strlcpy(label.text, "+0", sizeof label.text);
    else
        g_snprintf(label.text, sizeof label.text, "%s%s", time > origin ? "+" : "",
                   wl_format_duration_exact(time - origin).text);
    return label;
}

static gboolean counts_from_mark(const WlScene *scene)
{
    return scene->counts_from_mark && scene->marks[0] != WL_NO_TIME;
}

static void paint_origin(const WlFrame *frame, const WlLayout *layout, WlTime origin, WlTime unit)
{
    WlLabel label = wl_time_label(frame->trace, origin);
    if (counts_from_mark(frame->scene))
        g_strlcpy(label.text, _("From marker A"), sizeof label.text);
    else if (!frame->trace->timeless)
        g_snprintf(label.text, sizeof label.text, "%s s",
                   wl_format_seconds(origin, MAX(decimals_for(unit), 3)).text);
    WlBox box = {layout->bounds.x, layout->ruler.y, layout->ruler.x - layout->bounds.x - 8,
                 layout->ruler.height};
    wl_canvas_text(frame->canvas, box, label.text, WL_TEXT_SMALL | WL_TEXT_BOLD | WL_TEXT_RIGHT,
                   frame->theme->text);
}

static WlTime first_tick(const WlFrame *frame, WlTime *step)
{
    *step = wl_round_step(MAX(wl_viewport_duration(&frame->viewport, LABEL_SPACING), 1));
    WlTime phase = counts_from_mark(frame->scene) ? frame->scene->marks[0] : 0;
    return phase + round_down(frame->viewport.view.from - phase + *step - 1, *step);
}

void wl_ruler_paint_grid(const WlFrame *frame, WlBox rows)
{
    const WlViewport *viewport = &frame->viewport;
    for (WlTime step, time = first_tick(frame, &step); time < viewport->view.to; time += step)
        wl_canvas_fill(frame->canvas,
                       (WlBox){wl_viewport_x(viewport, time), rows.y, 1, rows.height},
                       frame->theme->grid);
}

void wl_ruler_paint(const WlFrame *frame, const WlLayout *layout)
{
    WlCanvas *canvas = frame->canvas;
    const WlViewport *viewport = &frame->viewport;
    WlBox ruler = layout->ruler;
    double bottom = layout->measure.y + layout->measure.height;
    WlTime unit, origin = choose_origin(frame->trace, viewport->view, &unit);
    if (counts_from_mark(frame->scene))
        origin = frame->scene->marks[0];
    if (origin != WL_NO_TIME)
        paint_origin(frame, layout, origin, unit);

    for (WlTime step, time = first_tick(frame, &step); time < viewport->view.to; time += step) {
        double x = wl_viewport_x(viewport, time);
        wl_canvas_fill(canvas, (WlBox){x, ruler.y + 6, 1, bottom - ruler.y - 6},
                       frame->theme->rule);
        WlLabel label = tick_label(frame->trace, time, origin, step);
        double width = wl_canvas_text_width(canvas, label.text, WL_TEXT_SMALL);
        if (x + 5 + width < ruler.x + ruler.width)
            wl_canvas_text(canvas, (WlBox){x + 5, ruler.y, width, ruler.height}, label.text,
                           WL_TEXT_SMALL, frame->theme->dim_text);
    }
}
