/* A popover that makes a filter from a checklist of events, tasks or CPUs. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_PICKER (wl_picker_get_type())
G_DECLARE_FINAL_TYPE(WlPicker, wl_picker, WL, PICKER, GtkPopover)

GtkWidget *wl_picker_new(WlDocument *document);
