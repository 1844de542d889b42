/* The scene's notes in the window: a strip of flags under the ruler. Figures draw their own. */
#pragma once

#include "layout.h"

#define WL_NOTES_STRIP_HEIGHT 24.0

void wl_notes_strip_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout);
/* The index of the note at x, y; or -1. */
int wl_notes_strip_find(const WlScene *scene, const WlLayout *layout, double x, double y);
