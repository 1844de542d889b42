/* The pointer in the column of headings: selecting, folding, moving and resizing rows. */
#pragma once

#include "timeline/timeline.h"

void wl_timeline_add_heading_input(WlTimeline *timeline);
/* The row whose lower edge can be dragged at x, y; or NULL. */
const WlPlacedRow *wl_heading_edge_at(const WlLayout *layout, double x, double y);
