#pragma once

#include "timeline/timeline.h"

/* Gives `owner` the "view" actions, and their keys while the focus is inside it. The caller owns
 * the group. */
GActionGroup *wl_timeline_add_actions(WlTimeline *timeline, GtkWidget *owner);

void wl_timeline_list_keys(void);
void wl_timeline_fill_view_menu(GMenu *menu);
