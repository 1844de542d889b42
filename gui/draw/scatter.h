/* A series as points on the time axis. */
#pragma once

#include "axis.h"
#include "frame.h"

/* Widens `least` and `most` to the values of the points in `range`. Returns the highest, or NULL.
 */
const WlPoint *wl_scatter_extend(const WlSeries *series, WlRange range, gint64 *least,
                                 gint64 *most);
/* A dot for each point, in its task's colour; for very many, a cloud with its peaks as dots. */
void wl_scatter_paint(const WlFrame *frame, const WlSeries *series, const WlAxis *axis);
/* Rings a point, and writes `text` beside it inside `box`. */
void wl_scatter_call_out(const WlFrame *frame, const WlPoint *point, const WlAxis *axis, WlBox box,
                         const char *text);
/* The point nearest to the probe if that is nearer than `*distance`, which it then lowers. */
const WlPoint *wl_scatter_nearest(const WlProbe *probe, const WlSeries *series, const WlAxis *axis,
                                  double *distance);
