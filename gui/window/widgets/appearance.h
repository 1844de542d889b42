/* The desktop's text size and style, in the drawing code's terms. */
#pragma once

#include <adwaita.h>

#include "theme.h"

/* How much larger than usual the desktop wants text, from 1 to 2. */
double wl_text_zoom(GtkWidget *widget);

const WlTheme *wl_current_theme(void);
/* Redraws the widget whenever the desktop goes from light to dark or back. */
void wl_follow_theme(GtkWidget *widget);
GdkRGBA wl_color_to_rgba(WlColor color);
