/* All about the selected event: its text, fields, flags in words, and stack. */
#pragma once

#include <adwaita.h>

#include "document.h"

#define WL_TYPE_DETAILS (wl_details_get_type())
G_DECLARE_FINAL_TYPE(WlDetails, wl_details, WL, DETAILS, AdwBin)

GtkWidget *wl_details_new(WlDocument *document);
