/* What the window shows while no trace is open. */
#pragma once

#include <adwaita.h>

#define WL_TYPE_WELCOME (wl_welcome_get_type())
G_DECLARE_FINAL_TYPE(WlWelcome, wl_welcome, WL, WELCOME, AdwBin)

void wl_welcome_set_recent(WlWelcome *self, GStrv paths);
