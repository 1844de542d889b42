#pragma once

#include "timeline/timeline.h"

/* Gives `owner` the "view" actions, and their keys while the focus is inside it. */
void wl_timeline_add_actions(WlTimeline *timeline, GtkWidget *owner);
void wl_timeline_list_keys(void);
