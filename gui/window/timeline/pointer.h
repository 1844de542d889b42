#pragma once

#include "timeline/timeline.h"

/* Clicks, drags, the wheel and pinches. */
void wl_timeline_add_pointer_input(WlTimeline *timeline);
