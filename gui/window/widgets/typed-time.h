/* Times as people type them: with a decimal point or, as the window may show them, a comma. */
#pragma once

#include <gtk/gtk.h>

#include "base/units.h"

/* A copy that the model's parsers and the recorder can read. */
char *wl_with_decimal_point(const char *text);
/* Seconds, or a number with a unit; either may have a sign. */
gboolean wl_parse_signed_time(const char *text, WlTime *time);
/* Two times in seconds, with a dash, a word or just a space between. */
gboolean wl_parse_time_range(const char *text, WlRange *range);
/* An empty entry is 0. What is not a duration with its unit fails, and turns the entry red. */
gboolean wl_duration_entry_read(GtkEditable *entry, WlTime *duration);
