/* The row of a plot that a user defined. Its id is the definition, as in plots/plot.h. */
#pragma once

#include "row.h"

extern const WlRowClass wl_own_plot_row;
