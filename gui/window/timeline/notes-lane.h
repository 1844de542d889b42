/* The scene's notes in the window: a lane of flags under the ruler. Figures draw their own. */
#pragma once

#include "layout.h"

#define WL_NOTES_LANE_HEIGHT 24.0

void wl_notes_lane_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout);
/* The index of the note at x, y; or -1. */
int wl_notes_lane_find(const WlScene *scene, const WlLayout *layout, double x, double y);
