/* Actions that take events out of the window: to the clipboard, or to a file. */
#pragma once

#include "shell/window.h"

void wl_saving_install(WlWindow *window);
