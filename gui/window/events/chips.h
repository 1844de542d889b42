/* The filters in force, as a strip of chips. It hides itself while there are none. */
#pragma once

#include <adwaita.h>

#include "document.h"

#define WL_TYPE_CHIPS (wl_chips_get_type())
G_DECLARE_FINAL_TYPE(WlChips, wl_chips, WL, CHIPS, AdwBin)

GtkWidget *wl_chips_new(WlDocument *document);
