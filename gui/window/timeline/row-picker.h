/* A searchable list of every row that the document's traces offer, for adding and removing them. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_ROW_PICKER (wl_row_picker_get_type())
G_DECLARE_FINAL_TYPE(WlRowPicker, wl_row_picker, WL, ROW_PICKER, GtkPopover)

GtkWidget *wl_row_picker_new(WlDocument *document);
