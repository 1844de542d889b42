/* The strip above the ruler: the whole trace's load and worst latencies, and where the view is. */
#pragma once

#include "layout.h"

void wl_overview_prepare(const WlTrace *trace);
void wl_overview_paint(WlCanvas *canvas, const WlScene *scene, const WlLayout *layout);
