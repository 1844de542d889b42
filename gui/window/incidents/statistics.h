/* The tables of the Statistics page. */
#pragma once

#include "analysis/stats.h"
#include "document.h"
#include "incidents/table-data.h"

/* A NULL `kind` is the table of tasks' states and latencies. */
WlTableRecipe *wl_statistics_recipe_new(WlDocument *document, const WlStatsKind *kind);
