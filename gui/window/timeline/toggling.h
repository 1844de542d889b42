/* Adding and removing a row of any kind, and menu items that do so. */
#pragma once

#include <gio/gio.h>

#include "arrange/arrange.h"
#include "document.h"

/* Adds the row if need be, with those that come with it, and selects it. */
void wl_document_show_row(WlDocument *document, WlRowKey key);
/* Adds it, or else removes it. */
void wl_document_toggle_row(WlDocument *document, WlRowKey key);

/* An item for "win.toggle-row" that says which of the two it will do. */
void wl_menu_add_row_toggle(GMenu *menu, const WlScene *scene, WlRowKey key);
void wl_menu_add_labelled_toggle(GMenu *menu, const char *label, WlRowKey key);
