/* The tables of the Statistics page. */
#pragma once

#include "document.h"
#include "incidents/table-data.h"
#include "totals/stats.h"

/* A NULL `kind` is the table of tasks' states and latencies. */
WlTableRecipe *wl_statistics_recipe_new(WlDocument *document, const WlStatsKind *kind);
