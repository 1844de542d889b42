/* The body of a figure that shows rows: ruler, dimensions, the window's own rows, and notes. */
#pragma once

#include "figures/figure.h"

/* Where time lies in a body of this place and width. */
WlViewport wl_figure_viewport(const WlFigure *figure, WlCanvas *canvas, double x, double width);
double wl_figure_timeline_height(const WlFigure *figure, WlCanvas *canvas, double width);
/*
 * Rows stretch towards the height of `box`, and are worked out in columns `grain` device pixels
 * wide. Returns the height taken.
 */
double wl_figure_timeline_paint(const WlFigure *figure, WlCanvas *canvas, WlBox box, guint grain);
