#pragma once

#include "timeline/timeline.h"

/* Gives `owner` the "view" actions, and their keys while the focus is inside it. */
void wl_timeline_add_actions(WlTimeline *timeline, GtkWidget *owner);
/* So that the main menu, which lies outside that owner, reaches them too. */
void wl_timeline_lend_actions(WlTimeline *timeline, GtkWidget *window);
void wl_timeline_list_keys(void);
void wl_timeline_fill_view_menu(GMenu *menu);
