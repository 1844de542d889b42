/* One measure before and after, as two layers. A figure of it tells the whole comparison. */
#pragma once

#include "chart.h"
#include "incidents/comparison.h"

/* Of the row that has this name. */
WlChart *wl_chart_of_comparison(const WlComparison *comparison, WlCompared table, const char *name);
/* Of the measure in which the problem shows. */
WlChart *wl_chart_of_change(const WlComparison *comparison, const WlProblemChange *change);
/* Of what the comparison's title speaks of; NULL if neither trace has anything to plot. */
WlChart *wl_chart_of_main_change(const WlComparison *comparison);
