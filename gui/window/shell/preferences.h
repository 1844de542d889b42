#pragma once

#include <adwaita.h>

void wl_preferences_open(GtkWindow *parent);
