/* What the context menus of the list and the timeline offer to do with events. */
#pragma once

#include <gio/gio.h>

#include "filter/listing.h"
#include "scene.h"

/* For the list. `event` may be none. */
GMenu *wl_event_menu_new(const WlScene *scene, WlListed event);
/* `row` may be NULL. */
void wl_event_menu_extend_timeline(GMenu *menu, const WlScene *scene, const WlHit *hit,
                                   const WlRow *row);
