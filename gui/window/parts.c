#include "parts.h"

void wl_parts_install(WlWindow *window)
{
    wl_record_install(window);
    wl_events_install(window);
    wl_incidents_install(window);
    wl_activity_install(window);
    wl_figures_install(window);
}
