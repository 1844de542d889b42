#pragma once

#include "frame.h"
#include "layout.h"

void wl_ruler_paint(const WlFrame *frame, const WlLayout *layout);
/* Carries its ticks on across `rows`. */
void wl_ruler_paint_grid(const WlFrame *frame, WlBox rows);
/* The least of 1, 2 and 5 times a power of ten that is not below `least`. */
gint64 wl_round_step(gint64 least);
