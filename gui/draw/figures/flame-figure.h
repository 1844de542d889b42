/* A flame graph as a file. The same graph gives the same bytes. Any thread may ask. */
#pragma once

#include "figures/output.h"
#include "totals/flame.h"

/* Of the node `zoomed` and all within it. */
GBytes *wl_flame_encode(const WlFlame *flame, guint32 zoomed, const char *title,
                        const WlTheme *theme, WlFormat format, GError **error);
