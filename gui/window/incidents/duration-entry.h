#pragma once

#include <gtk/gtk.h>

#include "base/units.h"

/* An empty entry is 0. What is not a duration with its unit fails, and turns the entry red. */
gboolean wl_duration_entry_read(GtkEditable *entry, WlTime *duration);
