/* A labelled axis of durations or plain numbers, log or linear. */
#pragma once

#include "canvas.h"

typedef struct {
    gboolean is_log;
    gboolean is_time;
    double low, high;
    double start, length; /* On screen, from `low` to `high`; negative for an axis that goes up. */
} WlAxis;

typedef struct {
    gint64 value;
    double place;
    WlLabel label;
} WlAxisTick;

#define WL_MAX_AXIS_TICKS 24

/* Sets `low` and `high` to round values around `least` and `most`. */
void wl_axis_fit(WlAxis *axis, gint64 least, gint64 most);
/* Values beyond the ends lie on them. */
double wl_axis_place(const WlAxis *axis, double value);
/* Returns how many there are, at least `spacing` apart. */
guint wl_axis_ticks(const WlAxis *axis, double spacing, WlAxisTick ticks[WL_MAX_AXIS_TICKS]);
/* For an upward axis: grid lines across `box`, and labels to its left. */
void wl_axis_paint_left(const WlAxis *axis, WlCanvas *canvas, WlBox box);
