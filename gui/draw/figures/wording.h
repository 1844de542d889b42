/* A figure's own words, for where the user gives none. Each may be empty. */
#pragma once

#include "figures/figure.h"

char *wl_figure_own_title(const WlFigure *figure, WlNamer *namer);
char *wl_figure_own_caption(const WlFigure *figure, WlNamer *namer);
/* It follows the figure's own caption. */
char *wl_figure_own_remedy(const WlFigure *figure, WlNamer *namer);
/* "trace.dat · Linux 6.1.0 · 4 CPUs" */
char *wl_figure_source(const WlFigure *figure, WlNamer *namer);
