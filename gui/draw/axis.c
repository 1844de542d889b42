#include "axis.h"

#include <math.h>

#include "ruler.h"

#define LARGEST 1e18
/* No scheduling latency of interest is shorter than a microsecond. */
#define LEAST_LOG_TIME 1000.0

void wl_axis_fit(WlAxis *axis, gint64 least, gint64 most)
{
    if (axis->is_log) {
        double floor_value = axis->is_time && most > 10 * LEAST_LOG_TIME ? LEAST_LOG_TIME : 1;
        axis->low = pow(10, floor(log10(CLAMP((double)least, floor_value, LARGEST / 10))));
        axis->high = CLAMP((double)most * 1.5, axis->low * 10, LARGEST);
    } else {
        axis->low = CLAMP((double)least * 1.08, -LARGEST, 0);
        axis->high = CLAMP((double)most * 1.08, 1, LARGEST);
    }
}

double wl_axis_place(const WlAxis *axis, double value)
{
    value = CLAMP(value, axis->low, axis->high);
    double share = axis->is_log ? log(value / axis->low) / log(axis->high / axis->low)
                                : (value - axis->low) / (axis->high - axis->low);
    return axis->start + share * axis->length;
}

static WlAxisTick make_tick(const WlAxis *axis, gint64 value)
{
    WlAxisTick tick = {value, wl_axis_place(axis, (double)value), {"0"}};
    if (value != 0 && axis->is_time)
        tick.label = wl_format_duration_exact(value);
    else
        g_snprintf(tick.label.text, sizeof tick.label.text, "%'" G_GINT64_FORMAT, value);
    return tick;
}

guint wl_axis_ticks(const WlAxis *axis, double spacing, WlAxisTick ticks[WL_MAX_AXIS_TICKS])
{
    double room = CLAMP(fabs(axis->length) / spacing, 1, WL_MAX_AXIS_TICKS - 2);
    guint count = 0;
    if (axis->is_log) {
        int first = (int)lround(log10(axis->low)), last = (int)floor(log10(axis->high));
        int stride = (int)ceil(log10(axis->high / axis->low) / room);
        for (int power = last; power >= first; power -= MAX(stride, 1))
            ticks[count++] = make_tick(axis, llround(pow(10, power)));
        return count;
    }
    gint64 step = wl_round_step((gint64)MAX(ceil((axis->high - axis->low) / room), 1));
    for (gint64 value = (gint64)axis->low / step * step; (double)value <= axis->high; value += step)
        ticks[count++] = make_tick(axis, value);
    return count;
}

void wl_axis_paint_left(const WlAxis *axis, WlCanvas *canvas, WlBox box)
{
    WlAxisTick ticks[WL_MAX_AXIS_TICKS];
    guint count = wl_axis_ticks(axis, 18, ticks);
    for (guint i = 0; i < count; i++) {
        wl_canvas_fill(canvas, (WlBox){box.x, ticks[i].place, box.width, 1}, canvas->theme->grid);
        wl_canvas_fill(canvas, (WlBox){box.x - 5, ticks[i].place, 4, 1}, canvas->theme->sleeping);
        wl_canvas_text(canvas, (WlBox){box.x - 108, ticks[i].place - 8, 100, 16},
                       ticks[i].label.text, WL_TEXT_TINY | WL_TEXT_RIGHT, canvas->theme->dim_text);
    }
}
