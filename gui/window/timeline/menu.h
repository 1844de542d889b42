#pragma once

#include "timeline/timeline.h"

/* The context menu for what lies at x, y. */
void wl_timeline_show_menu(WlTimeline *timeline, double x, double y);
/* For the selected row, at the cursor. */
void wl_timeline_show_menu_of_selection(WlTimeline *timeline);
