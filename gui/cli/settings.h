/* What `info` shows of how a trace was recorded, and of the machine. Both take NULL. */
#pragma once

#include "base/json.h"
#include "store/settings.h"

/* Adds the member "settings", with all of it. */
void wl_settings_print_json(const WlSettings *settings, WlJson *json);
/* Leaves out the kernel's threads and the events that were recorded plainly. */
void wl_settings_print(const WlSettings *settings);
