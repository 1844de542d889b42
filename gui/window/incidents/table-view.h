/*
 * A sortable table.
 *
 * Signal: "row-activated" (guint row of the data)
 */
#pragma once

#include <adwaita.h>

#include "incidents/table-data.h"

#define WL_TYPE_TABLE_VIEW (wl_table_view_get_type())
G_DECLARE_FINAL_TYPE(WlTableView, wl_table_view, WL, TABLE_VIEW, AdwBin)

/*
 * Takes `data`, which `recipe` made; that may be NULL unless the table is to be saved. The sort
 * order stays if the columns do.
 */
void wl_table_view_take(WlTableView *self, WlTableData *data, const WlTableRecipe *recipe);
const WlTableData *wl_table_view_data(WlTableView *self);
/* Asks for a file, and writes the table there in the order shown. */
void wl_table_view_save_csv(WlTableView *self);
