#pragma once

#include "window.h"

/* Gives the window its "win.record" action. */
void wl_record_install(WlWindow *window);
