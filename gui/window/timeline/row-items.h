/* Menu items that add or remove a row of any kind. */
#pragma once

#include <gio/gio.h>

#include "arrange.h"
#include "row-kinds.h"

/* An item for "win.toggle-row" that says which of the two it will do. */
void wl_menu_add_row_toggle(GMenu *menu, const WlScene *scene, WlRowKey key);
void wl_menu_add_labelled_toggle(GMenu *menu, const char *label, WlRowKey key);
