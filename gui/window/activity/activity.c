#include "parts.h"

void wl_activity_install(WlWindow *window)
{
}
