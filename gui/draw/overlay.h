/* What lies across the rows: the focus, the selection, marks A and B, and the selected event. */
#pragma once

#include "frame.h"
#include "layout.h"

/* `rows` is the part of the time axis that rows cover. */
void wl_overlay_paint_under(const WlFrame *frame, WlBox rows);
void wl_overlay_paint_over(const WlFrame *frame, const WlLayout *layout, WlBox rows);
