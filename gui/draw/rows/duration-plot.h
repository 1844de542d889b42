/* Durations as a row of points on a log axis, with the worst in view called out. */
#pragma once

#include "frame.h"

#define WL_DURATION_PLOT_HEIGHT 92.0

/* A heading that leaves room for the axis's labels. */
void wl_duration_plot_heading(const WlFrame *frame, WlBox heading, const char *name,
                              const char *detail);
void wl_duration_plot_paint(const WlFrame *frame, const WlSeries *series, WlBox box);
/* The point under the probe, or NULL. Sets the hit's span and task, and adds its length. */
const WlPoint *wl_duration_plot_hit(const WlProbe *probe, const WlSeries *series, WlHit *hit);
