#pragma once

#include "window.h"

/* Gives the window its actions for figures, among them "win.export". */
void wl_figures_install(WlWindow *window);
