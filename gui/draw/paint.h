#pragma once

#include "layout.h"

/* Draws the whole timeline, for the window and for figures alike. */
void wl_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout);
