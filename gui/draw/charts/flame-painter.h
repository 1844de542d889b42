/* A flame graph that grows downwards, zoomed so that one node fills the width. */
#pragma once

#include "canvas.h"
#include "totals/flame.h"

#define WL_NO_FLAME_NODE G_MAXUINT32

/* Down to the deepest frame that is wide enough to see. */
double wl_flame_height(const WlFlame *flame, guint32 zoomed);
void wl_flame_paint(const WlFlame *flame, guint32 zoomed, WlCanvas *canvas, WlBox box);
guint32 wl_flame_pick(const WlFlame *flame, guint32 zoomed, WlBox box, double x, double y);
