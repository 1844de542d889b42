/* The parts of the window, each in a folder of its own. They add their own actions and pages. */
#pragma once

#include "window.h"

void wl_parts_install(WlWindow *window);

void wl_incidents_install(WlWindow *window);
void wl_events_install(WlWindow *window);
void wl_figures_install(WlWindow *window);
void wl_record_install(WlWindow *window);
void wl_activity_install(WlWindow *window);
