/* The key to a figure's rows: what appears in them, and nothing else. */
#pragma once

#include "figures/figure.h"

typedef struct WlLegend WlLegend;

/* Looks at the rows as they would be drawn `width` wide. */
WlLegend *wl_legend_new(const WlFigure *figure, const WlTheme *theme, double width);
void wl_legend_free(WlLegend *legend);

double wl_legend_height(const WlLegend *legend, WlCanvas *canvas, double width);
void wl_legend_paint(const WlLegend *legend, WlCanvas *canvas, WlBox box);
/* The tasks that have rows or show most on the CPUs, one for each name, as WlTask. */
GPtrArray *wl_figure_cast(const WlFigure *figure);
