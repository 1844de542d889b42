/* A comparison as tables. Each takes a WlComparison, and has its rows in the same order. */
#pragma once

#include "incidents/table-data.h"

WlTableData *wl_tabulate_changes(gconstpointer comparison, WlJob *job);
WlTableData *wl_tabulate_cycles(gconstpointer comparison, WlJob *job);
WlTableData *wl_tabulate_spans(gconstpointer comparison, WlJob *job);
WlTableData *wl_tabulate_waits(gconstpointer comparison, WlJob *job);
