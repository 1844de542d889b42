/* A line of text with the time under the pointer, and the event there if there is one. */
#pragma once

#include "timeline/timeline.h"

void wl_timeline_add_pointer_line(WlTimeline *timeline, GtkInscription *line);
