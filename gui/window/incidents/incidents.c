#include "parts.h"

void wl_incidents_install(WlWindow *window)
{
}
